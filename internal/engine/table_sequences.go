package engine

import (
	"fmt"
	"math"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

var largestOf = map[string]int64{"int2": math.MaxInt16, "int4": math.MaxInt32, "int8": math.MaxInt64}

// sequenceDefinition assumes the usual options of a sequence that has no definition.
func sequenceDefinition(r *relation) *definition {
	d := &definition{}
	if r != nil {
		d = decodeDefinition(r.comment)
	}
	if d.Sequence == nil {
		d.Sequence, _ = sequenceOf("int8", nil)
	}
	return d
}

func sequenceOf(typeName string, options []*pg.Node) (*pgcatalog.Sequence, error) {
	q, given := &pgcatalog.Sequence{Type: typeName}, map[string]int64{}
	for _, n := range options {
		switch option := n.GetDefElem(); option.Defname {
		case "as":
			q.Type = pgtree.LastName(option.Arg.GetTypeName().GetNames())
		case "cycle":
			q.Cycle = option.Arg.GetBoolean().GetBoolval()
		case "increment", "start", "minvalue", "maxvalue", "cache":
			if whole := option.Arg.GetInteger(); whole != nil {
				given[option.Defname] = int64(whole.Ival)
			} else if option.Arg != nil {
				digits := option.Arg.GetFloat().GetFval()
				value, err := strconv.ParseInt(digits, 10, 64)
				if given[option.Defname] = value; err != nil {
					return nil, errs.New(errs.InvalidText, "invalid input syntax for type bigint: %q", digits)
				}
			}
		default:
			return nil, notInTables("a sequence with OWNED BY, RESTART or SEQUENCE NAME")
		}
	}
	or := func(option string, usual int64) int64 {
		if value, ok := given[option]; ok {
			return value
		}
		return usual
	}
	largest := largestOf[q.Type]
	if q.Increment = or("increment", 1); q.Increment > 0 {
		q.Min, q.Max = or("minvalue", 1), or("maxvalue", largest)
		q.Start = or("start", q.Min)
	} else {
		q.Min, q.Max = or("minvalue", -largest-1), or("maxvalue", -1)
		q.Start = or("start", q.Max)
	}
	switch {
	case largest == 0:
		return nil, errs.New(errs.InvalidParameter, "a sequence or an identity must be smallint, integer, or bigint")
	case q.Increment == 0 || q.Min >= q.Max || q.Start < q.Min || q.Start > q.Max || q.Max > largest || q.Min < -largest-1:
		return nil, errs.New(errs.InvalidParameter, "a sequence needs an INCREMENT that is not zero, and a START between a MINVALUE and a MAXVALUE of its type")
	}
	return q, nil
}

func (x *execution) buildSequence(name manifest.Name, q *pgcatalog.Sequence) error {
	r := placed(name, kindSequence)
	text := fmt.Sprintf("%s INCREMENT BY %d MINVALUE %d MAXVALUE %d START %d", creation(r), q.Increment, q.Min, q.Max, q.Start)
	if q.Cycle {
		text += " CYCLE"
	}
	if err := x.define(text); err != nil {
		return err
	}
	return x.keep(r, &definition{Sequence: q})
}

func (x *execution) createSequence(c *pg.CreateSeqStmt) (pgwire.Result, error) {
	return x.changeCatalog("CREATE SEQUENCE", func() error {
		q, err := sequenceOf("int8", c.Options)
		if err != nil {
			return err
		}
		r, err := x.claimAs(kindSequence, c.Sequence, c.IfNotExists)
		if r == nil {
			return err
		}
		return x.buildSequence(r.name, q)
	})
}

// ownSequence makes the sequence of a serial or identity column.
func (t *draft) ownSequence(c *pgcatalog.Column, options []*pg.Node) error {
	q, err := sequenceOf(pgtypes.Name(c.Type), options)
	if err != nil {
		return err
	}
	c.NotNull, c.Sequence = true, t.chooseName([]string{c.Name}, "seq")
	return t.buildSequence(t.beside(c.Sequence), q)
}

func nextValueText(sequence manifest.Name) string {
	return "nextval(" + types.QuoteText(spellRelation(sequence)) + "::regclass)"
}

// callOnSequence hands nextval or setval to DuckDB's function of that name.
func (x *execution) callOnSequence(call *def.Call) (def.Expr, error) {
	name := call.Function.Name
	oid, constant := call.Args[0].Int()
	if call.Args[0].IsNull() {
		return pgcatalog.Constant(nil, call.Result), nil
	}
	if !constant {
		return def.Expr{}, errs.New(errs.FeatureNotSupported, "%s needs a constant for the name of its sequence", name)
	}
	snapshot, err := x.catalogSession().Snapshot()
	if err != nil {
		return def.Expr{}, err
	}
	listed := snapshot.RelationAt(oid)
	if listed == nil {
		return def.Expr{}, errs.New(errs.UndefinedTable, "no relation has the OID %d", oid)
	}
	r, err := x.need(&pg.RangeVar{Schemaname: listed.Schema, Relname: listed.Name.Name})
	if err != nil || r.kind != kindSequence {
		return def.Expr{}, errs.New(errs.WrongObjectType, "%q is not a sequence", listed.Name.Name)
	}
	x.writes, x.writesStored = true, x.writesStored || r.name.Schema != tempSchema
	args := []*pg.Node{pgtree.Text(r.duckName())}
	for _, arg := range call.Args[1:] {
		args = append(args, arg.Node)
	}
	return def.Expr{Node: pgtree.Call(name, args...), Type: call.Result}, nil
}
