package datetime

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// literal spells a value so that DuckDB and the planner read it alike in any zone.
func literal(value any, t types.Type) def.Expr {
	if v, isSpan := value.(types.Span); isSpan {
		return def.Literal(spellInterval(v), t)
	}
	text := string(pgvalue.AppendText(nil, t, value, nil))
	if before, isBC := strings.CutSuffix(text, " BC"); isBC {
		date, clock, _ := strings.Cut(before, " ")
		text = strings.TrimSpace(date + " (BC) " + clock)
	}
	return def.Literal(text, t)
}

// spellInterval gives each part its own sign.
func spellInterval(v types.Span) string {
	counts := [...]int64{int64(v.Months), int64(v.Days), v.Micros / pgtime.Hour, v.Micros / pgtime.Minute % 60, v.Micros / pgtime.Second % 60, v.Micros % pgtime.Second}
	var parts []string
	for i, unit := range [...]string{"month", "day", "hour", "minute", "second", "microsecond"} {
		switch counts[i] {
		case 0:
		case 1, -1:
			parts = append(parts, fmt.Sprint(counts[i], " ", unit))
		default:
			parts = append(parts, fmt.Sprint(counts[i], " ", unit, "s"))
		}
	}
	if parts == nil {
		return "0 seconds"
	}
	return strings.Join(parts, " ")
}

// constant returns the value of a literal of this package's types, or of a number or a text.
func constant(e def.Expr, t types.Type) (value any, known bool) {
	text, isText := e.Text()
	switch {
	case t.ID == types.Double:
		f, err := strconv.ParseFloat(e.Spelling(), 64)
		return f, err == nil
	case t.IsInteger():
		return e.Int()
	case !isText:
		return nil, false
	case t.ID == types.Varchar:
		return text, true
	}
	value, err := parsers[t.ID](text, time.UTC)
	return value, err == nil && (t.ID != types.TimestampTZ || strings.HasSuffix(text, "+00") || strings.HasSuffix(text, "infinity"))
}

func constantSpan(e def.Expr) (types.Span, bool) {
	value, known := constant(e, intervalType)
	v, _ := value.(types.Span)
	return v, known
}

// folding computes a Go function at once if its arguments are literals, so that the planner sees one too.
func folding(f def.Function) def.Function {
	return f.Unless(func(c *def.Call) (def.Expr, error) {
		var args []any
		for i, p := range f.Params {
			value, known := constant(c.Args[i], def.Type(p.Type))
			if !known {
				return def.Expr{}, nil
			}
			args = append(args, value)
		}
		value, err := f.Go(args)
		if err != nil {
			// The error is raised only if the value is wanted.
			return def.Expr{}, nil
		}
		return literal(value, c.Result), nil
	})
}
