package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

var textRounds = flag.Int("text-rounds", 10, "how many times to try each string function with random arguments")

// textCalls have a placeholder for each argument, the first of which is the subject.
var textCalls = []string{
	"substr(:text, :int)", "substr(:text, :int, :int)", "overlay(:text PLACING :short FROM :int FOR :int)", "left(:text, :int)", "right(:text, :int)",
	"lpad(:text, :int, :short)", "rpad(:text, :int, :short)", "lpad(:text, :int)", "repeat(:text, :int)", "strpos(:text, :short)",
	"split_part(:text, :short, :int)", "replace(:text, :short, :short)", "translate(:text, :short, :short)", "starts_with(:text, :short)",
	"btrim(:text, :short)", "ltrim(:text, :short)", "rtrim(:text, :short)", "upper(:text)", "initcap(:text)", "reverse(:text)", ":text::char(3)",
	":text LIKE :like", ":text NOT LIKE :like", ":text ILIKE :like", ":text LIKE :like ESCAPE :short", ":text SIMILAR TO :like",
	":text ~ :regex", ":text !~* :regex", "substring(:text, :regex)", "regexp_match(:text, :regex, :flags)", "regexp_count(:text, :regex)",
	`regexp_replace(:text, :regex, '<\1\&>', :flags)`, `regexp_replace(:text, :regex, :short, 'g')`, "regexp_replace(:text, :regex, '#', :int, :int)",
	"regexp_substr(:text, :regex, :int, :int)", "regexp_instr(:text, :regex, :int, 1, 1, :flags, 1)", "regexp_split_to_array(:text, :regex)",
	"substr(convert_to(:text, 'UTF8'), :int, :int)", "set_bit(convert_to(:text, 'UTF8'), :int, 1)", "substring(:bits::varbit, :int, :int)", ":bits::varbit << :int",
}

// textPieces has for each placeholder the most pieces that a value is made of, and the pieces.
var textPieces = map[string]struct {
	most   int
	pieces string
}{
	":text":  {7, "a a a b b A é 日 \u0301 _ % \\ \n"},
	":short": {2, `a a b é \`},
	":like":  {4, `a a b é % % % _ _ \_ \% \\`},
	":regex": {4, `a b . é ^ $ a* b+ .? .*? \w+ [^a] (a|ab) (b*) (.) (a)? (?:ab|é)+ \m \y \M | (?=a)`},
	":flags": {1, "i g n"},
	":bits":  {9, "0 1"},
}

func randomLiteral(r *rand.Rand, placeholder string) string {
	if placeholder == ":int" {
		return fmt.Sprintf("(%d)", r.IntN(9)-2)
	}
	kind, value := textPieces[placeholder], ""
	pieces := strings.Split(kind.pieces, " ")
	for range r.IntN(kind.most + 1) {
		value += pieces[r.IntN(len(pieces))]
	}
	return types.QuoteText(value)
}

// Constant arguments may take a call to DuckDB's own function, and columns to Go, so each call is tried both ways.
func TestStringFunctionsAgreeOnRandomArguments(t *testing.T) {
	t.Parallel()
	postgres := emptyDatabase(t, testenv.Postgres(t))
	weft := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	r, placeholders := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`:(text|short|int|like|regex|flags|bits)`)
	for _, call := range textCalls {
		for range *textRounds {
			subject := placeholders.FindString(call)
			rows := "(NULL)"
			for range 20 {
				rows += ", (" + randomLiteral(r, subject) + ")"
			}
			onRows, columns := strings.Replace(call, subject, "s", 1), []string{"0"}
			withConstants := placeholders.ReplaceAllStringFunc(onRows, func(placeholder string) string {
				columns = append(columns, randomLiteral(r, placeholder))
				return columns[len(columns)-1]
			})
			used := 1
			withColumns := placeholders.ReplaceAllStringFunc(onRows, func(string) string {
				used++
				return fmt.Sprint("column", used)
			})
			for _, expression := range []string{withConstants, withColumns} {
				query := fmt.Sprintf("SELECT s, %s AS x FROM (VALUES %s) t(s), (VALUES (%s)) u", expression, rows, strings.Join(columns, ", "))
				if want, got := outcomeOf(t, postgres, query, false), outcomeOf(t, weft, query, false); !want.matches(got, false) {
					t.Errorf("%s\n-- Weft\n%s\n-- PostgreSQL\n%s", query, got, want)
				}
			}
		}
	}
}
