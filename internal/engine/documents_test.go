package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

var documentRounds = flag.Int("documents", 12, "how many times to try each expression on random documents and arrays")

// In these expressions each capital word is replaced by a random literal, or by a column that holds it.
var documentExpressions = []string{
	"DAMAGED::json", "DAMAGED::jsonb", "jsonb_pretty(DOC::jsonb)", "json_strip_nulls(DOC::json)", "jsonb_strip_nulls(DOC::jsonb)",
	"DOC::json -> KEY::text", "DOC::json ->> KEY::text", "DOC::jsonb ->> KEY::text", "DOC::json ->> INDEX", "DOC::jsonb -> INDEX",
	"DOC::json::jsonb -> KEY::text ->> KEY::text", "DOC::json #> STEPS::text[]", "DOC::jsonb #>> STEPS::text[]", "DOC::jsonb ? KEY", "DOC::jsonb ?& STEPS::text[]",
	"DOC::jsonb @> SMALL::jsonb", "SMALL::jsonb <@ SMALL::jsonb", "DOC::jsonb < DOC::jsonb", "SMALL::jsonb <= SMALL::jsonb",
	"DOC::jsonb || DOC::jsonb", "DOC::jsonb - KEY::text", "DOC::jsonb - INDEX", "DOC::jsonb #- STEPS::text[]",
	"jsonb_set(DOC::jsonb, STEPS::text[], SMALL::jsonb, INDEX > 0)", "jsonb_insert(DOC::jsonb, STEPS::text[], SMALL::jsonb, INDEX > 0)",
	"json_each(DOC::json)::text", "json_array_elements_text(DOC::json)", "json_build_object(KEY::text, DOC::json)",
	"PATH::jsonpath::text", "jsonb_path_query_array(DOC::jsonb, PATH::jsonpath)", "DOC::jsonb @? PATH::jsonpath",
	"jsonb_path_query_array(DOC::jsonb, PATH::jsonpath, '{}', true)",
	"BRACES::text[]::text", "LIST::int[] @> LIST::int[]", "LIST::numeric[] && LIST::numeric[]", "(LIST::int[])[INDEX:INDEX]",
	"array_positions(LIST::int[], INDEX)", "array_remove(LIST::int[], INDEX) || LIST::int[]",
}

func TestRandomDocumentsAndArraysAgreeWithPostgres(t *testing.T) {
	t.Parallel()
	postgres := emptyDatabase(t, testenv.Postgres(t))
	weft := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	for round := range *documentRounds {
		for i, expression := range documentExpressions {
			statement := documentMaker{rand.New(rand.NewPCG(uint64(round), uint64(i)))}.statement(expression, round%2 == 1)
			if want, got := outcomeOf(t, postgres, statement, false), outcomeOf(t, weft, statement, false); !want.matches(got, false) {
				t.Errorf("round %d: %q\n-- Weft\n%s\n-- PostgreSQL\n%s", round, statement, got, want)
			}
		}
	}
}

func TestLongArrayConstantsAgreeWithPostgres(t *testing.T) {
	t.Parallel()
	postgres := emptyDatabase(t, testenv.Postgres(t))
	weft := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	var evens strings.Builder
	for i := range 100_000 {
		fmt.Fprint(&evens, 2*i, ",")
	}
	for _, last := range []string{"7", "NULL", "seven"} {
		for _, expression := range []string{"x = ANY($1)", "x <> ALL($1)", "x::text = ANY($1)", "x > ANY($1)", "($1::int8[])[x]"} {
			statement := fmt.Sprintf("-- bind {%s%s}\nSELECT x, %s FROM (VALUES (3), (4), (7), (NULL)) t(x)", &evens, last, expression)
			if want, got := outcomeOf(t, postgres, statement, true), outcomeOf(t, weft, statement, true); !want.matches(got, false) {
				t.Errorf("%s, ending in %s:\n-- Weft\n%s\n-- PostgreSQL\n%s", expression, last, got, want)
			}
		}
	}
}

type documentMaker struct{ *rand.Rand }

func (m documentMaker) statement(expression string, inColumns bool) string {
	columns := []string{"1"}
	for _, word := range []struct {
		name string
		make func() string
	}{
		{"DOC", func() string { return m.document(3) }}, {"SMALL", func() string { return m.document(1) }},
		{"DAMAGED", m.damaged}, {"PATH", m.path}, {"KEY", func() string { return m.pick("a", "b", "aa", "é", `"`, "$", "0") }},
		{"STEPS", func() string { return "{" + m.several(3, ",", m.picker("a", "b", "0", "1", "-1", "-5", "7")) + "}" }},
		{"LIST", func() string { return "{" + m.several(4, ",", m.picker("0", "1", "2", "NULL")) + "}" }},
		{"BRACES", func() string { return "{" + m.several(5, "", m.picker("a", ",", " ", `"`, `\`, "null", `"b c"`)) + "}" }},
	} {
		for strings.Contains(expression, word.name) {
			value := types.QuoteText(word.make())
			if inColumns {
				columns, value = append(columns, value), fmt.Sprint("column", len(columns)+1)
			}
			expression = strings.Replace(expression, word.name, value, 1)
		}
	}
	for strings.Contains(expression, "INDEX") {
		expression = strings.Replace(expression, "INDEX", fmt.Sprintf("(%d)", m.IntN(7)-3), 1)
	}
	return fmt.Sprintf("SELECT %s AS result FROM (VALUES (%s)) v", expression, strings.Join(columns, ", "))
}

func (m documentMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m documentMaker) picker(choices ...string) func() string {
	return func() string { return m.pick(choices...) }
}

func (m documentMaker) several(most int, separator string, one func() string) string {
	parts := make([]string, m.IntN(most+1))
	for i := range parts {
		parts[i] = one()
	}
	return strings.Join(parts, separator)
}

func (m documentMaker) document(depth int) string {
	space := m.picker("", "", " ", "\n\t")
	item := func() string { return m.document(depth - 1 - m.IntN(2)) }
	text := m.pick("null", "true", "false", "1", "1.0", "2", "-0", "-1.5", "25e-1", "1E2", `"a"`, `"2"`, `"\u0061]"`, `"\\"`, `"\"}, \n"`)
	if kind := m.IntN(9); depth > 0 && kind < 4 {
		text = "[" + m.several(4, ",", item) + space() + "]"
	} else if depth > 0 && kind < 8 {
		text = "{" + m.several(4, ",", func() string {
			return space() + m.pick(`"a"`, `"a"`, `"b"`, `"\u0062"`, `"aa"`, `"é"`, `"\""`, `"$"`, `"0"`) + space() + ":" + item()
		}) + space() + "}"
	}
	return space() + text + space()
}

func (m documentMaker) damaged() string {
	text := []rune(m.document(2))
	if m.IntN(2) == 0 {
		text[m.IntN(len(text))] = []rune(m.pick(",", "]", "{", `"`, "0", "e", ".", " "))[0]
	}
	return string(text)
}

func (m documentMaker) path() string {
	return m.pick("", "", "strict ") + m.pick(m.steps("$", 2), m.steps("$", 2), m.condition("$", 1), m.steps("$", 0)+m.pick(" + 1", " / 3", " * $[0]"))
}

func (m documentMaker) steps(start string, depth int) string {
	return start + m.several(3, "", func() string {
		if depth > 0 && m.IntN(4) == 0 {
			return " ? (" + m.condition("@", depth-1) + ")"
		}
		return m.pick(".a", ".b", ".*", ".*", "[*]", "[*]", "[0]", "[last, 0 to 1]", ".**", ".**{1 to 2}", ".**{last}", ".size()", ".type()", ".floor()", ".double()")
	})
}

func (m documentMaker) condition(start string, depth int) string {
	test := m.steps(start, depth) + m.pick(" == 1", " != null", " > 1", ` <= "a"`, " == true", ` starts with "a"`, ` like_regex "^[a2]"`, " < $[*]")
	if depth > 0 && m.IntN(3) == 0 {
		return test + m.pick(" && ", " || ") + m.condition(start, depth-1)
	}
	return m.pick(test, test, "!("+test+")", "("+test+") is unknown", "exists("+m.steps(start, depth)+")")
}
