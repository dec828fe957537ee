package datetime

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/types"
)

// The usual values are the years that every kind of timestamp holds. Beyond them lie those that
// DuckDB treats otherwise: infinities, which it makes NULL, and years BC, which it counts from 0.
const (
	usualTimes  = "'1678-01-01' AND '2262-01-01'"
	usualEpochs = "-9000000000 AND 9000000000"
)

// unusual names a Go function for the values that a guard keeps from DuckDB. By that name the
// planner knows the guard, and takes it for its usual branch.
func unusual(f def.Function) def.Function {
	f.Name, f.Build = "unusual_"+f.Name, nil
	return f
}

// guarded fills in the template usual, whose $1 is the call's one argument that is not text, and
// whose further arguments are extra. Where $1 is unusual, exact takes the call instead.
func guarded(c *def.Call, exact *def.Function, usual string, result types.Type, extra ...def.Expr) def.Expr {
	subject := slices.IndexFunc(exact.Params, func(p def.Param) bool { return p.Type != "text" })
	args, bounds := append([]def.Expr{c.Args[subject]}, extra...), usualTimes
	var passed []string
	for i, p := range exact.Params {
		if i == subject {
			passed = append(passed, "$1::"+p.Type)
		} else {
			args = append(args, c.Args[i])
			passed = append(passed, fmt.Sprint("$", len(args)))
		}
	}
	if exact.TakesZone {
		passed = append(passed, "zone")
	}
	if args[0].Type.IsFloat() {
		bounds = usualEpochs
	}
	template := fmt.Sprintf("CASE WHEN $1 NOT BETWEEN %s THEN %s(%s) ELSE %s END", bounds, exact.DuckName(), strings.Join(passed, ", "), usual)
	return c.SQL(template, result, args...)
}
