package engine

import (
	"cmp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

const planColumn = "QUERY PLAN"

// explain shows DuckDB's plan for the translated statement.
func (x *execution) explain(e *pg.ExplainStmt) (pgwire.Result, error) {
	if verb, _ := verbOf(e.Query); verb == "" {
		return nil, errs.New(errs.FeatureNotSupported, "EXPLAIN takes only SELECT, INSERT, UPDATE, DELETE and MERGE").
			WithHint("Explain the query by itself.")
	}
	options, format, err := explainOptions(e.Options)
	if err != nil {
		return nil, err
	}
	text, err := x.translate(e.Query)
	if err != nil {
		return nil, err
	}
	plans, err := x.conn.All(x.ctx, "EXPLAIN ("+options+") "+text)
	if err != nil {
		return nil, err
	}
	result := &ready{fields: textFields(planColumn), tag: "EXPLAIN"}
	for _, row := range plans {
		plan, _ := row[len(row)-1].(string)
		if format == "json" {
			result.rows = append(result.rows, []any{plan})
			continue
		}
		for line := range strings.Lines(plan) {
			result.rows = append(result.rows, []any{strings.TrimRight(line, " \n")})
		}
	}
	return result, nil
}

func explainOptions(options []*pg.Node) (duckOptions, format string, err error) {
	format = "text"
	for _, n := range options {
		option := n.GetDefElem()
		value := strings.ToLower(option.Arg.GetString_().GetSval())
		if number := option.Arg.GetInteger(); number != nil {
			value = strconv.Itoa(int(number.Ival))
		}
		switch option.Defname {
		case "analyze":
			on, ok := parseBool(cmp.Or(value, "on"))
			if !ok {
				return "", "", errs.New(errs.Syntax, "analyze requires a Boolean value")
			}
			if duckOptions = ""; on {
				duckOptions = "ANALYZE, "
			}
		case "format":
			if format = value; format != "text" && format != "json" {
				return "", "", errs.New(errs.InvalidParameter, "unrecognized value for EXPLAIN option \"format\": %q", value).
					WithHint("Use text or json.")
			}
		case "verbose", "costs", "buffers", "timing", "summary", "settings", "wal":
		default:
			return "", "", errs.New(errs.Syntax, "unrecognized EXPLAIN option %q", option.Defname).
				WithHint("Use ANALYZE or FORMAT.")
		}
	}
	return duckOptions + "FORMAT " + format, format, nil
}
