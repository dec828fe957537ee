package exports

import (
	"fmt"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// FinerThanMilliseconds is a condition on an interval, as a format.
const FinerThanMilliseconds = "microsecond(%[1]s) %% 1000 <> 0"

// RefuseIntervals makes a value fail if an interval in it, at any depth, meets a condition.
func RefuseIntervals(value string, t types.Type, condition, message string) string {
	met := anyInterval(value, t, condition)
	if met == "" {
		return value
	}
	// CASE does not take DuckDB's arrays of fixed length.
	failure := types.QuoteText(fmt.Sprintf("[%s] %s", errs.IntervalOverflow, message))
	return fmt.Sprintf("list_extract(list_value(%s), CASE WHEN %s THEN error(%s) ELSE 1 END)", value, met, failure)
}

// anyInterval returns "" for a type that has no intervals.
func anyInterval(value string, t types.Type, condition string) string {
	if t.ID == types.Interval {
		return "(" + fmt.Sprintf(condition, value) + ")"
	}
	var tests []string
	for i, field := range t.Fields {
		member, list := "element", value
		switch t.ID {
		case types.Struct:
			member, list = fmt.Sprintf("struct_extract_at(%s, %d)", value, i+1), ""
		case types.Union:
			member, list = fmt.Sprintf("union_extract(%s, %s)", value, types.QuoteText(field.Name)), ""
		case types.Map:
			list = fmt.Sprintf("%s(%s)", []string{"map_keys", "map_values"}[i], value)
		}
		if test := anyInterval(member, field.Type, condition); test != "" && list == "" {
			tests = append(tests, test)
		} else if test != "" {
			tests = append(tests, fmt.Sprintf("list_contains(list_transform(%s, lambda element: %s), true)", list, test))
		}
	}
	return strings.Join(tests, " OR ")
}
