package number

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/testenv/must"
)

// randomFormat is usually one that a person might write, and otherwise any jumble of patterns.
func (r *trial) randomFormat() string {
	some := func(most int, words string) (text string) {
		for range r.IntN(most + 1) {
			text += r.pick(words)
		}
		return text
	}
	if r.IntN(4) == 0 {
		return some(7, `9 9 9 0 0 . , D G FM fm S MI PL SG PR L B C V TH th RN rn EEEE x "a9" \" é`)
	}
	format := some(1, "FM") + some(1, "S MI PL SG L $ B FM") + some(7, "9 9 9 9 0 , G")
	if r.IntN(3) > 0 {
		format += r.pick(". . . D V") + some(5, "9 9 0")
	}
	return format + some(1, "S MI PL SG PR TH th EEEE % L")
}

func goAnswer(name, param string, args ...any) string {
	result, err := definition(name, "", param, "text").Go(args)
	if err != nil {
		return codeOf(err)
	}
	return fmt.Sprint(result)
}

func TestFormatsArePostgres(t *testing.T) {
	ask := judge(t)
	for seed, failures := uint64(0), 0; seed < 5*trials && failures < 20; seed++ {
		r := &trial{Rand: rand.New(rand.NewPCG(seed, 1))}
		format, kind := r.randomFormat(), r.pick("numeric numeric int4 int8 float4 float8")
		// PostgreSQL lets the product of an int4 wrap around.
		if kind == "int4" && strings.Contains(format, "V") {
			kind = "int8"
		}
		text := numeric.MustParse(r.value(r.IntN(7), r.IntN(5))).String()
		if r.IntN(30) == 0 && kind[0] != 'i' {
			text = r.pick("NaN Infinity -Infinity")
		}
		var value any = text
		switch kind {
		case "int4", "int8":
			text, _, _ = strings.Cut(text, ".")
			value = must.Value(strconv.ParseInt(text, 10, 64))
		case "float4":
			value = float32(must.Value(strconv.ParseFloat(text, 32)))
		case "float8":
			value = must.Value(strconv.ParseFloat(text, 64))
		}
		shown := ask("SELECT to_char($1::"+kind+", $2)", text, format)[0]
		if got := goAnswer("to_char", kind, value, format); got != shown {
			failures++
			t.Errorf("to_char(%s::%s, '%s') is %q, not %q", text, kind, format, got, shown)
		}
		if r.IntN(2) == 0 {
			shown = text
		}
		if got, want := goAnswer("to_number", "text", shown, format), ask("SELECT to_number($1, $2)", shown, format)[0]; got != want {
			failures++
			t.Errorf("to_number('%s', '%s') is %q, not %q", shown, format, got, want)
		}
	}
}
