package sql_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/sql"
)

func FuzzParseAndPrint(f *testing.F) {
	for _, seed := range []string{
		`STRUCTURE DATASET weft.s."a" FROM 'x' PARTITION BY a AS b, (c, d + 1) WITH (wait = false, n -1)`,
		`CREATE OR REPLACE DATASET d FROM $$é$$; DROP DATASET IF EXISTS d CASCADE; CANCEL JOB 1 -- end`,
		`SELECT '{1,"a\\",NULL}'::int[], x = ANY('{{1},{2}}'), '\x00\001'::bytea, x'1f', 1e3::numeric, interval '1' day, a LIKE b ESCAPE c`,
		`WITH t AS (VALUES (1)) SELECT (a).*, f(n => 1) OVER w, (SELECT), trim(FROM a), a SIMILAR TO b FROM t, (VALUES (1)) v WINDOW w AS ()`,
		`COPY t (a) TO 'x' (FORMAT, a (b, c), d *, e 1.5); INSERT INTO t VALUES (U&'a' UESCAPE '!') RETURNING 1`,
		`CREATE DATASET d AS SELECT 1 AS a; STRUCTURE DATASET d AS (WITH t AS (TABLE u) SELECT * FROM t) PARTITION BY a SUMMARIZE BY (a, b), c`,
		`ALTER USER a PASSWORD 'x' y; CREATE DATASET IF NOT EXISTS "é" FROM E'\'' WITH (format parquet, types = 'a int')`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		statements, err := sql.Parse(text)
		if err != nil && errs.From(err).Position > utf8.RuneCountInString(text)+1 {
			t.Errorf("%v is placed past the end, at %d", err, errs.From(err).Position)
		}
		if moved, movedErr := sql.ParseAt(text, 11); len(moved) != len(statements) || (err == nil) != (movedErr == nil) {
			t.Errorf("elsewhere in a message it gives %d statements and %v", len(moved), movedErr)
		}
		for _, s := range statements {
			if at := string([]rune(text)[s.Position-1:]); !strings.HasPrefix(at, s.Text) || (s.Tree == nil) == (s.Command == nil) {
				t.Errorf("%+v is not what stands at %q", s, at)
			}
			if s.Tree.GetSelectStmt() != nil || s.Tree.GetInsertStmt() != nil || s.Tree.GetCopyStmt() != nil {
				_, err = sql.ToDuck(s.Tree)
			}
		}
		if errs.Has(err, errs.Internal) {
			t.Error(err)
		}
	})
}

// The guards see the tokens and DuckDB sees their spelling, so the one must read as the other.
func FuzzSplitForDuck(f *testing.F) {
	for _, seed := range []string{
		"FROM `a``b`.\"c\" /* /* */ */ x, e'\\'' -- y\r, $t$;$t$ 'a'\n'b'; SELECT x'1f', 1.e, .5e-3, a$$b, ?, $1, $c, 1-/**/-1",
		"WITH RECURSIVE a(x) USING KEY (x) AS (DELETE FROM t USING u RETURNING *), b AS (COPY t TO 'f') PIVOT a ON x; UPDATE t SET a = {b: [1]}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		statements, _ := sql.SplitForDuck(text)
		for _, tokens := range statements {
			for _, r := range tokens.References() {
				if r.Start > r.End || r.End > len(tokens) {
					t.Errorf("%+v lies outside %d tokens", r, len(tokens))
				}
			}
			again, err := ducksql.Split(tokens.Spell())
			if err != nil || len(again) != 1 || !slices.EqualFunc(tokens, again[0], func(a, b ducksql.Token) bool {
				return a.Text == b.Text && (a.Kind == b.Kind || a.Kind == ducksql.Word && b.Kind == ducksql.Quoted)
			}) {
				t.Errorf("%+v is spelled %q, which reads as %+v, %v", tokens, tokens.Spell(), again, err)
			}
		}
	})
}

func TestDepthIsBoundedInDuckDBsDialect(t *testing.T) {
	for _, link := range []string{"(", "[", "{a: ", "1 + ", "NOT ", "a IS NULL ", "f().", "CASE WHEN ", "FROM t UNION ", "lambda x: "} {
		if _, err := sql.SplitForDuck("SELECT " + strings.Repeat(link, 1001)); !errs.Has(err, errs.TooComplex) {
			t.Errorf("a chain of %q gave %v", link, err)
		}
	}
	if _, err := sql.SplitForDuck("SELECT " + strings.Repeat("a.b + 1 AS c, x AND {a: [1]} OR ", 5000)); err != nil {
		t.Error(err)
	}
}
