package settings

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// ValueToSet spells the arguments of a SET as one value.
func ValueToSet(name string, args []*pg.Node) (string, error) {
	if len(args) > 1 && !slices.Contains([]string{"search_path", "datestyle", "temp_tablespaces"}, name) {
		return "", errs.New(errs.InvalidParameter, "SET %s takes only one argument", name)
	}
	values := make([]string, len(args))
	for i, arg := range args {
		if arg.GetAConst() == nil && arg.GetTypeCast().GetArg().GetAConst() == nil {
			return "", errs.New(errs.Syntax, "SET takes no parameters").WithHint("Write the value itself.")
		}
		values[i] = ConstantText(arg)
		if name == "search_path" {
			values[i] = types.SpellName(values[i])
		}
		if interval := arg.GetTypeCast(); interval != nil {
			// SET TIME ZONE INTERVAL '+05:30' counts east, and a bare +05:30 counts west.
			east := strings.TrimPrefix(ConstantText(interval.Arg), "+")
			values[i] = "-" + east
			if west, ok := strings.CutPrefix(east, "-"); ok {
				values[i] = "+" + west
			}
			values[i] = "<" + ConstantText(interval.Arg) + ">" + values[i]
		}
	}
	return strings.Join(values, ", "), nil
}

// ConstantText spells a string or a number.
func ConstantText(n *pg.Node) string {
	c := n.GetAConst()
	if c.GetIval() != nil {
		return strconv.Itoa(int(c.GetIval().Ival))
	}
	return c.GetSval().GetSval() + c.GetFval().GetFval()
}
