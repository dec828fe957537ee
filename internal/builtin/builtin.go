// Package builtin is the catalog of the functions, operators and casts that have PostgreSQL's meaning.
package builtin

import (
	"errors"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/builtin/array"
	"github.com/weftdb/weft/internal/builtin/datetime"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/general"
	"github.com/weftdb/weft/internal/builtin/json"
	"github.com/weftdb/weft/internal/builtin/number"
	"github.com/weftdb/weft/internal/builtin/text"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// All lists every overload.
var All = sync.OnceValue(func() []def.Function {
	return slices.Concat(general.Functions(), number.Functions(), datetime.Functions(), text.Functions(), json.Functions(), array.Functions(), pgcatalog.Functions())
})

var byName = sync.OnceValue(func() map[string][]*def.Function {
	index := map[string][]*def.Function{}
	for i := range All() {
		f := &All()[i]
		index[f.Name] = append(index[f.Name], f)
	}
	return index
})

// Named returns the overloads of a function or an operator.
func Named(name string) []*def.Function { return byName()[name] }

// Register adds to a DuckDB instance the functions that are written in Go.
func Register(db *duck.DB) error {
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := errors.Join(number.Register(conn), json.Register(conn)); err != nil {
		return err
	}
	for _, f := range All() {
		if f.Go != nil {
			if err := conn.RegisterScalar(scalarOf(f)); err != nil {
				return err
			}
		}
	}
	return nil
}

// scalarOf passes a variadic list as one list, and the zone last.
func scalarOf(f def.Function) duck.Scalar {
	s := duck.Scalar{Name: f.DuckName(), Result: f.ResultType(), Volatile: f.Volatile, TakesNulls: f.TakesNulls, Row: f.Go}
	for _, p := range f.Params {
		s.Params = append(s.Params, def.Type(p.Type))
	}
	if last := len(s.Params) - 1; f.Variadic {
		s.Params[last] = pgtypes.ArrayOf(s.Params[last])
	}
	if f.GivesSet {
		s.Result = pgtypes.ArrayOf(s.Result)
	}
	if f.TakesZone {
		s.Params = append(s.Params, types.Of(types.Varchar))
		s.Row = func(args []any) (_ any, err error) {
			if args[len(args)-1], err = def.ZoneNamed(args[len(args)-1].(string)); err != nil {
				return nil, err
			}
			return f.Go(args)
		}
	}
	return s
}
