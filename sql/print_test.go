package sql_test

import (
	"fmt"
	"math"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"pgregory.net/rapid"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// What the rules mean is tested by the engine's scripts. These tests are for what SQL cannot reach.

func run(t *testing.T, conn *duck.Conn, query *pg.Node) string {
	t.Helper()
	before := pgtree.Clone(query)
	text, err := sql.ToDuck(query)
	if err != nil {
		t.Fatal(err)
	}
	if !pgtree.Equal(before, query) {
		t.Errorf("printing %s changed its tree", text)
	}
	rows, err := conn.All(t.Context(), text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return fmt.Sprint(rows)
}

func TestBuiltTreesRun(t *testing.T) {
	conn := ducktest.Connect(t)
	value := func(n *pg.Node) *pg.Node { return pgtree.Select([]*pg.Node{pgtree.Target(n, "")}) }
	union := parse(t, "SELECT 1 UNION ALL SELECT 2 ORDER BY 1")[0].Tree
	union.GetSelectStmt().Rarg = pgtree.RawQuery("FROM range(5, 9) LIMIT 1").GetSelectStmt()
	from := pgtree.Subquery(pgtree.RawQuery(`SELECT 'E''\\' AS at`), &pg.Alias{Aliasname: "t"})
	for want, query := range map[string]*pg.Node{
		"[[9]]":                    value(pgtree.Op("*", pgtree.RawExpr("1 + 2"), pgtree.Int(3))),
		"[[7]]":                    pgtree.RawQuery("SELECT 7"),
		"[[1] [5]]":                union,
		`[[E'\\]]`:                 pgtree.Select([]*pg.Node{pgtree.Target(pgtree.Column("t", "at"), "")}, from),
		"[[[1 2]]]":                value(pgtree.Cast(pgtree.Text("[1, 2]"), "UTINYINT[]")),
		"[[-9223372036854775808]]": value(pgtree.Cast(pgtree.Int(math.MinInt64), "BIGINT")),
		"[[false]]":                value(pgtree.And(pgtree.Or(pgtree.Bool(true), pgtree.Null()), nil, pgtree.Not(pgtree.And()))),
	} {
		if got := run(t, conn, query); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryKeywordOfDuckDBCanBeAName(t *testing.T) {
	conn := ducktest.Connect(t)
	keywords, err := conn.All(t.Context(), "SELECT DISTINCT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")
	if err != nil || len(keywords) == 0 {
		t.Fatal(keywords, err)
	}
	for _, row := range keywords {
		text := fmt.Sprintf("SELECT %[1]s, %[1]s.%[1]s FROM (SELECT 1) %[1]s (%[1]s)", types.QuoteName(row[0].(string)))
		if got := run(t, conn, parse(t, text)[0].Tree); got != "[[1 1]]" {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	conn := ducktest.Connect(t)
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune(`'"\E at;-/*$é`+"\n")), 1, 12, -1).Draw(r, "text")
		inner := pgtree.Select([]*pg.Node{pgtree.Target(pgtree.Text(text), text)})
		query := pgtree.Select([]*pg.Node{pgtree.Target(pgtree.Column(text), "")}, pgtree.Subquery(inner, &pg.Alias{Aliasname: "t"}))
		if got := run(t, conn, query); got != "[["+text+"]]" {
			r.Fatalf("got %s", got)
		}
	})
}

// forms has a place for each operand. They need not make sense, only parse.
var forms = []string{
	"%s + %s", "%s - %s", "%s * %s", "%s ^ %s", "%s || %s", "%s = %s", "%s < %s", "- %[2]s", "NOT %[2]s", "%s AND %s", "%s OR %s",
	"%[2]s IS NULL", "%[2]s IS NOT TRUE", "%s IS NOT DISTINCT FROM %s", "%s IN (%s)", "%s = ANY(%s)", "%s IN (SELECT %s)",
	"%s BETWEEN %s AND z", "z BETWEEN %s AND %s", "%s LIKE %s", "%s SIMILAR TO %s", "%s AT TIME ZONE %s", "%[2]s::int",
	`%[2]s COLLATE "C"`, "%s[%s]", "%[2]s.f", "position(%s IN %s)", "CASE WHEN %s THEN %s END",
}

func expression(r *rapid.T, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom([]string{"(a)", "(-1)", "(1.5)", "('s')"}).Draw(r, "leaf")
	}
	return "(" + fmt.Sprintf(rapid.SampledFrom(forms).Draw(r, "form"), expression(r, depth-1), expression(r, depth-1)) + ")"
}

func TestGroupingSurvivesPrinting(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := expression(r, 3)
		tree, err := sql.ParseExpr(text)
		if err != nil {
			r.Fatalf("%s: %v", text, err)
		}
		printed := postgres(t, tree)
		if again, err := sql.ParseExpr(printed); err != nil || !pgtree.Equal(tree, again) {
			r.Fatalf("%s\nwas printed as\n%s\n%v", text, printed, err)
		}
	})
}
