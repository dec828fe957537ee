package text

import (
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
)

// mostNativeGroups is as many as DuckDB's functions can refer to.
const mostNativeGroups = 9

// A replacement longer than shortReplacement is left to Go, which checks the size of the result.
const shortReplacement = 32

// nativeSearch is a call in which all but the text is constant, and whose pattern can be spelled for RE2.
type nativeSearch struct {
	search
	call    *def.Call
	spelled string
}

// build reports a mistake in a constant pattern at once.
func (f regexFunction) build(c *def.Call, more []string) (def.Expr, error) {
	values := []any{""}
	for _, arg := range c.Args[1:] {
		if n, constant := arg.Int(); constant {
			values = append(values, n)
		} else if s, constant := arg.Text(); constant {
			values = append(values, s)
		} else {
			return def.Expr{}, nil
		}
	}
	s, err := f.read(more, values)
	// The text is empty here, so any start but the first is past its end.
	if err != nil || f.native == nil || s.from > 0 {
		return def.Expr{}, err
	}
	if spelled, ok := s.RE2(); ok {
		return f.native(&nativeSearch{s, c, spelled}), nil
	}
	return def.Expr{}, nil
}

// sql has the text as $1 and the pattern as $2.
func (s *nativeSearch) sql(template string, more ...def.Expr) def.Expr {
	return s.call.SQL(template, s.call.Result, append([]def.Expr{s.call.Args[0], literal(s.spelled, textType)}, more...)...)
}

func (s *nativeSearch) matches() def.Expr { return s.sql("regexp_matches($1, $2)") }

// extracts reports whether DuckDB can give a group. It gives an empty string for one that is missing, so none may be empty.
func (s *nativeSearch) extracts(group int) bool {
	return s.nth == 1 && group <= min(s.Groups(), mostNativeGroups) && !s.MayBeEmpty(group) && s.AgreesWithRE2()
}

func extraction(group int) string {
	return "nullif(regexp_extract($1, $2, " + strconv.Itoa(group) + "), '')"
}

func (s *nativeSearch) substring() def.Expr {
	if !s.extracts(s.group) {
		return def.Expr{}
	}
	return s.sql(extraction(s.group))
}

func (s *nativeSearch) firstGroup() def.Expr {
	s.group = min(s.Groups(), 1)
	return s.substring()
}

func (s *nativeSearch) groups() def.Expr {
	var extractions []string
	for group := min(s.Groups(), 1); group <= s.Groups(); group++ {
		if !s.extracts(group) {
			return def.Expr{}
		}
		extractions = append(extractions, extraction(group))
	}
	return s.sql("CASE WHEN regexp_matches($1, $2) THEN list_value(" + strings.Join(extractions, ", ") + ") END")
}

func (s *nativeSearch) count() def.Expr {
	if !s.extracts(0) {
		return def.Expr{}
	}
	return s.sql("len(regexp_extract_all($1, $2))::int4")
}

// replace leaves to Go a pattern that may be empty, since RE2 skips an empty match that follows another match.
func (s *nativeSearch) replace() def.Expr {
	if !s.AgreesWithRE2() || s.nth == 0 && s.MayBeEmpty(0) || len(s.replacement) > shortReplacement {
		return def.Expr{}
	}
	rewrite := ""
	for _, p := range s.pieces() {
		if rewrite += strings.ReplaceAll(p.text, `\`, `\\`); p.group >= 0 {
			rewrite += `\` + strconv.Itoa(p.group)
		}
	}
	if s.nth == 0 {
		return s.sql("regexp_replace($1, $2, $3, 'g')", literal(rewrite, textType))
	}
	return s.sql("regexp_replace($1, $2, $3)", literal(rewrite, textType))
}
