package addon

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/plughost"
	"github.com/weftdb/weft/internal/plugwire"
	"github.com/weftdb/weft/internal/types"
)

// passable are the types that PostgreSQL, DuckDB and Arrow all have.
var passable = []types.ID{
	types.Boolean, types.SmallInt, types.Integer, types.BigInt, types.Float, types.Double, types.Varchar, types.Blob,
	types.Date, types.Time, types.Timestamp, types.TimestampTZ,
}

// function is one of a plugin's.
type function struct {
	plugwire.Function
	plugin *plughost.Plugin
	params []types.Type
	result types.Type
	takes  *arrow.Schema
	gives  arrow.DataType
}

func (s Set) functions() (all []*function, err error) {
	for _, p := range s.Plugins {
		for _, offered := range p.Functions {
			f := &function{Function: offered, plugin: p}
			if err := f.readSignature(); err != nil {
				return nil, errs.New(errs.InvalidDefinition, "plugin %q cannot add the function %q: %v", p.Name, f.Name, err)
			}
			all = append(all, f)
		}
	}
	return all, nil
}

func (f *function) readSignature() error {
	fields, err := f.Fields()
	if err != nil {
		return err
	}
	if len(fields) < 2 {
		return fmt.Errorf("it has no parameter")
	}
	held := make([]types.Type, len(fields))
	for i, field := range fields {
		at := slices.IndexFunc(passable, func(id types.ID) bool { return arrow.TypeEqual(arrowvec.Written(id), field.Type) })
		if at < 0 {
			return fmt.Errorf("the Arrow type %s is not one that a function may have", field.Type)
		}
		held[i] = types.Of(passable[at])
	}
	f.result, f.params, f.gives, f.takes = held[0], held[1:], fields[0].Type, arrow.NewSchema(fields[1:], nil)
	return nil
}

// Overloads are the plugins' functions as lowering needs them, by name.
func (s Set) Overloads() (map[string][]*def.Function, error) {
	functions, err := s.functions()
	overloads := map[string][]*def.Function{}
	for _, f := range functions {
		overload := &def.Function{Name: f.Name, Result: pgtypes.Name(f.result), Build: f.lower}
		for _, param := range f.params {
			overload.Params = append(overload.Params, def.Param{Type: pgtypes.Name(param)})
		}
		overloads[f.Name] = append(overloads[f.Name], overload)
	}
	return overloads, err
}

// lower gives a whole number or a text one spelling, be it a literal or a parameter, so that the call matches a key.
func (f *function) lower(call *def.Call) (def.Expr, error) {
	args := make([]*pg.Node, len(call.Args))
	for i, arg := range call.Args {
		number, whole := arg.Int()
		text, isText := arg.Text()
		switch param := f.params[i]; {
		case whole && (param.ID == types.Integer || param.ID == types.BigInt) && number > math.MinInt32 && number <= math.MaxInt32:
			args[i] = pgtree.Int(number)
		case isText && param.ID == types.Varchar && arg.Type.ID == types.Varchar && len(arg.Type.Modifiers) == 0:
			args[i] = pgtree.Text(text)
		default:
			args[i] = def.Held(arg, param).Node
		}
	}
	return def.Expr{Node: pgtree.Call(f.Name, args...), Type: f.result}, nil
}

// run shows the plugin only the rows that have no NULL.
func (f *function) run(ctx context.Context, args *duck.Chunk, out *duck.Output) error {
	batch, next := arrowvec.NewBuilder(f.takes), 0
	for start, end := range wholeRows(args) {
		setNull(out, next, start)
		if err := batch.Append(args, start, end); err != nil {
			return err
		}
		next = end
	}
	setNull(out, next, args.Len)
	rows := batch.Rows()
	if rows == 0 {
		return nil
	}
	return f.plugin.Call(ctx, f.Method, []arrow.RecordBatch{batch.Take()}, func(reply []arrow.RecordBatch) error {
		if len(reply) != 1 || reply[0].NumCols() != 1 {
			return f.misbehaved("something other than one column")
		}
		column, taken := reply[0].Column(0), 0
		if !arrow.TypeEqual(column.DataType(), f.gives) {
			return f.misbehaved("the type %s in place of %s", column.DataType(), f.gives)
		}
		if column.Len() != rows {
			return f.misbehaved("%d values for %d rows", column.Len(), rows)
		}
		for start, end := range wholeRows(args) {
			if err := arrowvec.Put(out, start, column, taken, end-start); err != nil {
				return f.misbehaved("an array in which %v", err)
			}
			taken += end - start
		}
		return nil
	})
}

func (f *function) misbehaved(format string, args ...any) error {
	return errs.New(errs.ExternalInvocation, "the function %s of plugin %q returned %s", f.Name, f.plugin.Name, fmt.Sprintf(format, args...)).
		WithHint("This is a bug in the plugin.")
}

func setNull(out *duck.Output, start, end int) {
	for row := start; row < end; row++ {
		out.SetNull(row)
	}
}

// wholeRows gives the start and end of each run of rows that have no NULL.
func wholeRows(chunk *duck.Chunk) iter.Seq2[int, int] {
	nullable := slices.DeleteFunc(slices.Clone(chunk.Vectors), func(v duck.Vector) bool { return !v.MayHaveNulls() })
	isWhole := func(row int) bool {
		for i := range nullable {
			if nullable[i].IsNull(row) {
				return false
			}
		}
		return true
	}
	return func(yield func(int, int) bool) {
		for start := 0; start < chunk.Len; {
			end := start
			for end < chunk.Len && isWhole(end) {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}
