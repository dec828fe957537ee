package text

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
)

// joins are the functions that put strings together, and take them apart again.
func joins() []def.Function {
	joinOutputs := func(c *def.Call) (def.Expr, error) {
		texts, err := outputs(c, c.Args)
		return compose.Duck(c.Function.Name, textType, texts...), err
	}
	return []def.Function{
		def.Built("||(text, text) text", concatenate),
		def.Built("||(text, anynonarray) text", concatenate),
		def.Built("||(anynonarray, text) text", concatenate),
		def.Built("concat(variadic any) text", joinOutputs),
		def.Built("concat_ws(text, variadic any) text", joinOutputs),
		def.SQL("aggregate string_agg(text, text) text", joinedPairs("concat")).Unless(joinByConstant),
		def.SQL("aggregate string_agg(bytea, bytea) bytea", "unhex("+joinedPairs("hex")+")"),
		def.Go("string_to_table(text, text) setof text", stringToTable).WithNulls(),
		def.Go("string_to_table(text, text, text) setof text", stringToTable).WithNulls(),
	}
}

// concatenate joins constants at once, so that LIKE $1 || '%' has a constant pattern.
func concatenate(c *def.Call) (def.Expr, error) {
	left, err := c.Convert(c.Args[0], textType)
	if err != nil {
		return def.Expr{}, err
	}
	right, err := c.Convert(c.Args[1], textType)
	if err != nil {
		return def.Expr{}, err
	}
	if first, constant := left.Text(); constant {
		if second, constant := right.Text(); constant {
			return literal(first+second, textType), nil
		}
	}
	return c.SQL("$1 || $2", textType, left, right), nil
}

func outputs(c *def.Call, values []def.Expr) (texts []def.Expr, err error) {
	texts = make([]def.Expr, len(values))
	for i, value := range values {
		if texts[i], err = c.Output(value); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func joinByConstant(c *def.Call) (def.Expr, error) {
	separator, constant := c.Args[1].Text()
	if !constant && !c.Args[1].IsNull() {
		return def.Expr{}, nil
	}
	template := "agg.string_agg($1, $2)"
	// PostgreSQL finds distinct values by sorting, and queries have come to rely on that order.
	if c.Clauses.GetAggDistinct() && len(c.Clauses.GetAggOrder()) == 0 {
		template = "agg.string_agg($1, $2 ORDER BY $1)"
	}
	return c.SQL(template, textType, c.Args[0], literal(separator, textType)), nil
}

// joinedPairs puts each value's own separator before it, which DuckDB's string_agg cannot. asText names what makes text of either.
func joinedPairs(asText string) string {
	return strings.ReplaceAll(`list_aggregate(list_transform(agg.list(list_value($1, $2)) FILTER (WHERE $1 IS NOT NULL),
		lambda(pair, i, concat(CASE WHEN i > 1 THEN as_text(list_extract(pair, 2)) END, as_text(list_extract(pair, 1))))), 'string_agg', '')`, "as_text", asText)
}

// stringToTable gives each character if the separator is NULL.
func stringToTable(args []any) (any, error) {
	s, _ := args[0].(string)
	rows := []any{}
	if s == "" {
		return rows, nil
	}
	var fields []string
	if args[1] == nil {
		fields = strings.Split(s, "")
	} else {
		fields = split(s, args[1].(string))
	}
	for _, field := range fields {
		if len(args) > 2 && args[2] == field {
			rows = append(rows, nil)
		} else {
			rows = append(rows, field)
		}
	}
	return rows, nil
}
