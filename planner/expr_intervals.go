package planner

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

const (
	secondsPerDay = 86400
	// longestReach is more than any timestamp can be moved by.
	longestReach = 1 << 45
)

// fixedPart leaves out months, which are not monotonic: 30 January at 23:00 plus a month is after the 31st at 01:00 plus a month.
var fixedPart = regexp.MustCompile(`^\s*[-+]?(\d{1,10}(?:\.\d+)?)\s*(week|day|hour|minute|second|millisecond|microsecond|)s?\s*`)

var unitSeconds = map[string]float64{"week": 7 * secondsPerDay, "day": secondsPerDay, "hour": 3600, "minute": 60, "second": 1, "millisecond": 1e-3, "microsecond": 1e-6}

// mostSeconds bounds the length of a literal interval, or a multiple of one, that has no months. For anything else it is negative.
func mostSeconds(n *pg.Node) (seconds float64) {
	if e := n.GetAExpr(); e != nil && e.Kind == pg.A_Expr_Kind_AEXPR_OP && pgtree.LastName(e.Name) == "*" {
		for _, sides := range [][2]*pg.Node{{e.Lexpr, e.Rexpr}, {e.Rexpr, e.Lexpr}} {
			if times, length := sides[0].GetAConst().GetIval(), mostSeconds(sides[1]); times != nil && length >= 0 {
				return math.Abs(float64(times.Ival)) * length
			}
		}
	}
	cast := n.GetTypeCast()
	if cast == nil || pgtree.LastName(cast.TypeName.Names) != "interval" {
		return -1
	}
	// PostgreSQL marks the field of INTERVAL '1' DAY with a bit; those of months and years are below 8.
	fields, text := cast.TypeName.Typmods, strings.ToLower(textLiteral(cast.Arg))
	bareNumbers := len(fields) == 1 && fields[0].GetAConst().GetIval().GetIval()&7 == 0
	for {
		part := fixedPart.FindStringSubmatch(text)
		if part == nil || part[2] == "" && !bareNumbers {
			return -1
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		if seconds += count * unitSeconds[part[2]]; part[2] == "" {
			seconds += count * secondsPerDay
		}
		if text = text[len(part[0]):]; text == "" {
			return seconds
		}
	}
}

// reachOf bounds how far an expression's intervals move a column's time, with room for a change of the clocks on the way.
func reachOf(expr *pg.Node) (seconds int64) {
	pgtree.Walk(expr, func(n *pg.Node) bool {
		length := max(mostSeconds(n.GetAExpr().GetLexpr()), mostSeconds(n.GetAExpr().GetRexpr()))
		if step, call := timeStepOf(n); step.moves {
			length = mostSeconds(call.Args[1])
		}
		if length >= 0 && pgtree.Contains[*pg.Node_ColumnRef](n) {
			seconds += int64(min(length, longestReach)) + 2*3600
		}
		return true
	})
	return seconds
}
