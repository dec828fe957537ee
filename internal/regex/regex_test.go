package regex

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
)

var (
	patterns = flag.Int("patterns", 2000, "how many random patterns to try")
	seed     = flag.Uint64("seed", 1, "the seed of the random patterns")
)

type generator struct{ *rand.Rand }

func (g generator) pick(words string) string {
	choices := strings.Split(words, " ")
	return strings.ReplaceAll(choices[g.IntN(len(choices))], "␣", " ")
}

func (g generator) row(most int, words string) (s string) {
	for range g.IntN(most + 1) {
		s += g.pick(words)
	}
	return s
}

func (g generator) texts() []string {
	texts := make([]string, 12)
	for i := range texts {
		texts[i] = g.row(8, "a a a a b b b c A é ␣ \n 1 -")
	}
	return texts
}

func (g generator) pattern(depth int) (s string) {
	for range g.IntN(3) + g.IntN(2) {
		switch n := g.IntN(20); {
		case n < 2:
			s += g.pick(`^ $ \m \M \y \Y \A \Z`)
			continue
		case n < 3 && depth > 0:
			s += g.pick(`(?= (?! (?<= (?<!`) + g.pattern(depth-1) + ")"
			continue
		case n < 10 && depth > 0:
			s += g.pick(`( ( (?:`) + g.pattern(depth-1) + ")"
		case n == 10 && strings.Contains(s, "("):
			s += g.pick(`\1 \1 \2`)
		default:
			s += g.pick(`a a a b b c . . [ab] [^a] \w \W \s é A [[:upper:]]`)
		}
		if g.IntN(2) == 0 {
			s += g.pick(`* * + + ? ? *? +? ?? {2} {1} {0} {1,2} {0,2}? {2,} {1,1}? {2}? {1,1}`)
		}
	}
	if g.IntN(5) == 0 {
		s += "|" + g.pattern(depth-1)
	}
	return s
}

// next is a well-formed pattern, or else a jumble of syntax.
func (g generator) next() string {
	if g.IntN(4) == 0 {
		return g.pick(`   (?x) (?i) ***: ***= [ [^`) +
			g.row(6, `a b c 1 0 é - - [ ] ] ^ $ ( ) ( ) { } , {1 * + ? | \ \ \d \W \x61 \141 \u0061 \n ␣ # : = . [:alpha:] [.a.] [=a=] (?# (?: [[:<:]]`)
	}
	return g.pick(`      (?i) (?n) (?p) (?w)`) + g.pattern(2)
}

// allMatches shows the whole and the groups of each match.
func allMatches(t *testing.T, re *Regex, text string) (shown string) {
	var groups []string
	copied := 0
	if err := re.Each(text, 0, true, func(match []Span) bool {
		shown, copied = shown+text[copied:match[0].Begin]+"<"+match[0].In(text)+">", match[0].End
		for _, at := range match[min(re.Groups(), 1):] {
			if groups = append(groups, at.In(text)); !at.Found() {
				groups[len(groups)-1] = "∅"
			}
		}
		return true
	}); err != nil {
		t.Fatal(err)
	}
	return shown + text[copied:] + "/" + strings.Join(groups, ",")
}

func TestRandomPatternsMatchAsInPostgres(t *testing.T) {
	conn, err := pgx.Connect(t.Context(), testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	const query = `SELECT array_agg(regexp_replace(t, $1, '<\&>', 'g') || '/' ||
		coalesce((SELECT string_agg(array_to_string(m, ',', '∅'), ',') FROM regexp_matches(t, $1, 'g') m), '')) FROM unnest($2::text[] COLLATE "C") t`
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	for range *patterns {
		pattern, texts := g.next(), g.texts()
		var want []string
		theirs := conn.QueryRow(t.Context(), query, pattern, texts).Scan(&want)
		re, ours := Compile(pattern, Options{})
		if refusal, ok := errors.AsType[*pgconn.PgError](theirs); ok && errs.Has(ours, refusal.Code) || errs.Has(ours, errs.FeatureNotSupported) {
			continue
		}
		if theirs != nil || ours != nil {
			t.Errorf("%q: PostgreSQL says %v, and Weft %v", pattern, theirs, ours)
			continue
		}
		for i, text := range texts {
			if got := allMatches(t, re, text); got != want[i] {
				t.Errorf("%q in %q: got %q, want %q", pattern, text, got, want[i])
				break
			}
		}
	}
}

// Go's regexp has RE2's syntax and its rule for choosing a match.
func TestRE2AgreesWhereItIsSaidTo(t *testing.T) {
	g, agreeing := generator{rand.New(rand.NewPCG(*seed, 1))}, 0
	for range *patterns {
		pattern := g.next()
		re, err := Compile(pattern, Options{})
		if err != nil {
			continue
		}
		spelled, ok := re.RE2()
		if !ok {
			continue
		}
		other := regexp.MustCompile(spelled)
		for _, text := range g.texts() {
			var got []int
			if err := re.Each(text, 0, true, func(match []Span) bool {
				for _, at := range match {
					got = append(got, at.Begin, at.End)
				}
				return false
			}); err != nil {
				t.Fatal(err)
			}
			want := other.FindStringSubmatchIndex(text)
			if (got == nil) != (want == nil) || re.AgreesWithRE2() && !slices.Equal(got, want) {
				t.Fatalf("%q in %q: %v, but RE2 finds %v", pattern, text, got, want)
			}
		}
		if re.AgreesWithRE2() {
			agreeing++
		}
	}
	if agreeing < *patterns/10 {
		t.Errorf("only %d patterns are left to RE2", agreeing)
	}
}

func TestCostlyPatternsAreRefused(t *testing.T) {
	doubling := "(a)"
	for group := 1; group < 40; group++ {
		doubling += fmt.Sprintf(`(\%d\%[1]d)`, group)
	}
	for _, pattern := range []string{`(((a{255}){255}){255}){255}`, strings.Repeat("(", 10_000), strings.Repeat("(a)", 30_000), doubling} {
		if _, err := Compile(pattern, Options{}); !errs.Has(err, errs.InvalidRegex) {
			t.Errorf("%.30s: %v", pattern, err)
		}
	}
	re, err := Compile(`^(a*)(a*)(a*)(a*)\1\2\3\4$`, Options{})
	if err == nil {
		err = re.Each(strings.Repeat("a", 501), 0, false, func([]Span) bool { return true })
	}
	if !errs.Has(err, errs.LimitExceeded) {
		t.Errorf("an endless search gave %v", err)
	}
}

func TestNestedRepetitionStaysWithinTheBound(t *testing.T) {
	text := strings.Repeat("a", 100_000)
	for pattern, want := range map[string]string{`(a+)+b`: text + "/", `^(a|aa)*$`: "<" + text + ">/aa"} {
		re, err := Compile(pattern, Options{})
		if err != nil || allMatches(t, re, text) != want {
			t.Errorf("%s gave another answer, or %v", pattern, err)
		}
	}
}
