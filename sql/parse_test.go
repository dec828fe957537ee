package sql_test

import (
	"reflect"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/sql"
)

func parse(t *testing.T, text string) []sql.Statement {
	t.Helper()
	statements, err := sql.Parse(text)
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return statements
}

func postgres(t *testing.T, n *pg.Node) string {
	t.Helper()
	text, err := sql.ToPostgres(n)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestParseSplitsAMessage(t *testing.T) {
	const message = "/* é; */ SELECT ';', $x$;$x$ -- ;\n;; drop dataset \"a;\"; SELECT U&'é' ; -- end"
	var texts []string
	for _, s := range parse(t, message) {
		texts = append(texts, s.Text)
		if at := string([]rune(message)[s.Position-1:]); !strings.HasPrefix(at, s.Text) {
			t.Errorf("%q is placed at %q", s.Text, at)
		}
	}
	if want := []string{"SELECT ';', $x$;$x$", `drop dataset "a;"`, "SELECT U&'é'"}; !reflect.DeepEqual(texts, want) {
		t.Errorf("got %q", texts)
	}
}

func TestParseCommands(t *testing.T) {
	for text, want := range map[string]sql.Command{
		`CREATE OR REPLACE DATASET Weft.S."A""b" FROM E'it\'s'`: &sql.CreateDataset{
			Name: manifest.Name{Schema: "s", Name: `A"b`}, OrReplace: true, Location: "it's"},
		`create dataset if not exists data from $$a b$$ with (Format = Parquet, n -1_0, on)`: &sql.CreateDataset{
			Name: manifest.Name{Name: "data"}, IfNotExists: true, Location: "a b",
			Options: []sql.Option{{"format", "parquet", 54}, {"n", "-10", 72}, {"on", "true", 80}}},
		`DROP DATASET IF EXISTS s.order CASCADE`: &sql.DropDataset{Name: manifest.Name{Schema: "s", Name: "order"}, IfExists: true, Cascade: true},
		`DROP DATASET if RESTRICT`:               &sql.DropDataset{Name: manifest.Name{Name: "if"}},
		`CANCEL JOB 12`:                          &sql.CancelJob{ID: "12"},
		`CANCEL JOB '12'`:                        &sql.CancelJob{ID: "12"},
	} {
		if got := parse(t, text)[0].Command; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}

func TestParseKeys(t *testing.T) {
	const text = `STRUCTURE DATASET é PARTITION BY (a+b)*2, (a), (lat, f(lon, 1)) AS Place, CAST(t AS date) AS "Day",
		t::timestamp with time zone, summarize, ROW(a, b) WITH (wait = false)`
	statement := parse(t, text)[0].Command.(*sql.StructureDataset)
	var got []string
	for _, key := range statement.PartitionBy {
		var exprs []string
		for _, expr := range key.Exprs {
			exprs = append(exprs, postgres(t, expr))
		}
		got = append(got, strings.Join(exprs, " | ")+"="+key.Alias)
	}
	want := []string{"(a + b) * 2=", "a=", "lat | f(lon, 1)=place", "t::date=Day", "t::timestamp with time zone=", "summarize=", "ROW(a, b)="}
	if !reflect.DeepEqual(got, want) || len(statement.Options) != 1 {
		t.Errorf("got %q and %v", got, statement.Options)
	}
	place := statement.PartitionBy[2]
	if at := string([]rune(text)[sql.Position(place, place.Exprs[1])-1:]); !strings.HasPrefix(at, "f(lon") {
		t.Errorf("f is placed at %q", at)
	}
}

func TestParseTheQueryOfADataset(t *testing.T) {
	const query = "SELECT ')', (1) FROM é"
	s := parse(t, "SELECT 1; STRUCTURE DATASET é AS ("+query+" -- )\n) PARTITION BY a")[1]
	got := s.Command.(*sql.StructureDataset).Query
	if at := s.PositionAt(got.Tree.GetSelectStmt().FromClause[0].GetRangeVar().Location); got.Text != query || at != 56 {
		t.Errorf("got %q, with its table at %d", got.Text, at)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range []struct {
		text, code string
		position   int
	}{
		{"SELECT 'é'; SELECT 1 1", errs.Syntax, 22},
		{"SELECT 'é'; STRUCTURE DATASET d PARTITION BY é é", errs.Syntax, 48},
		{"SELECT 'é\x00'", errs.InvalidEncoding, 10},
		{"SELECT '\uFFFD\xff'", errs.InvalidEncoding, 10},
		{"DROP DATASET " + strings.Repeat("a", 64), errs.NameTooLong, 14},
		{"DROP DATASET other.public.d", errs.FeatureNotSupported, 14},
		{"DROP DATASET a, b", errs.Syntax, 15},
		{"CREATE DATASET FROM 'x'", errs.Syntax, 16},
		{"CREATE DATASET d AS", errs.Syntax, 20},
		{"CREATE DATASET é AS SELECT é é é", errs.Syntax, 32},
		{"CREATE DATASET d AS DELETE FROM t", errs.Syntax, 21},
		{"STRUCTURE DATASET d AS SELECT 1 PARTITION BY a", errs.Syntax, 24},
		{"STRUCTURE DATASET d AS (SELECT (1) PARTITION BY a", errs.Syntax, 46},
		{"STRUCTURE DATASET d PARTITION BY $1", errs.UndefinedParameter, 34},
		{"STRUCTURE DATASET d PARTITION BY a,", errs.Syntax, 36},
		{"VACUUM DATASET d RETAIN 7", errs.Syntax, 25},
		{"EXPLAIN ANALYZE STRUCTURE DATASET d PARTITION BY a", errs.Syntax, 9},
	} {
		_, err := sql.Parse(c.text)
		if !errs.Has(err, c.code) || errs.From(err).Position != c.position {
			t.Errorf("%q gave %#v", c.text, err)
		}
	}
}

func TestDepthIsBoundedBeforeParsing(t *testing.T) {
	const n = 30_000
	for _, link := range []string{
		"+1", "::int", " IS NULL", " BETWEEN 1 AND 2 IS NULL", "+t.and", "+t.or", "+t.case", " UNION SELECT 1, 2", `+CASE WHEN t.end THEN 1 END`, " AT TIME ZONE 'UTC'",
	} {
		if _, err := sql.Parse("SELECT 1" + strings.Repeat(link, n)); !errs.Has(err, errs.TooComplex) {
			t.Errorf("a chain of %q gave %v", link, err)
		}
	}
	layers := strings.Repeat("(", 100) + "1" + strings.Repeat(strings.Repeat("+1", 300)+")", 100)
	for _, text := range []string{layers, strings.Repeat("(", n), strings.Repeat("NOT ", n), strings.Repeat("CASE WHEN ", n), "1 FROM a" + strings.Repeat(" JOIN b ON x AND y", n)} {
		if _, err := sql.Parse("SELECT " + text); !errs.Has(err, errs.TooComplex) {
			t.Errorf("%.40s gave %v", text, err)
		}
	}
}

func TestLongFlatStatementsPass(t *testing.T) {
	for _, text := range []string{
		"SELECT 1" + strings.Repeat(", -1", 3000),
		"SELECT true" + strings.Repeat(" OR a BETWEEN 1 AND 2 AND b = 3", 3000),
		"SELECT CASE" + strings.Repeat(" WHEN a = 1 THEN 2", 3000) + " END",
		"SELECT 1" + strings.Repeat("+1", 900),
		"SELECT " + strings.Repeat("(SELECT ", 450) + "1" + strings.Repeat(")", 450),
	} {
		if _, err := sql.ToDuck(parse(t, text)[0].Tree); err != nil {
			t.Errorf("%.40s: %v", text, err)
		}
	}
}

func TestStringsHoldOnlyExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"a ORDER BY b":                   `"ORDER", at character 3 of the string`,
		"a UNION SELECT b":               `"UNION", at character 3`,
		"a IS DISTINCT FROM b FROM t":    `"FROM", at character 22`,
		"a; DROP TABLE t":                `";", at character 2`,
		"a) OR (b":                       `")", at character 2`,
		"é > $1":                         "$1 cannot be used here, at character 5",
		"a, b":                           `",", at character 2`,
		"a b":                            `"b", at character 3`,
		"a AS b":                         `"AS", at character 3`,
		"DISTINCT a":                     `"DISTINCT", at character 1`,
		"ALL a":                          `"ALL", at character 1`,
		"a INTO t":                       `"INTO", at character 3`,
		"t.*":                            `"*" is not an expression`,
		" -- nothing":                    "the string is empty",
		"a >":                            "end of input, at character 4",
		"1" + strings.Repeat("+1", 2000): "nested more than",
	} {
		if _, err := sql.ParseExpr(text); err == nil || !strings.Contains(err.Error(), want) || errs.From(err).Position != 0 {
			t.Errorf("%.40q gave %v", text, err)
		}
	}
	if expr, err := sql.ParseExpr("a IN (SELECT b FROM t ORDER BY 1) -- why"); err != nil || expr.GetSubLink() == nil {
		t.Errorf("a subquery gave %v, %v", expr, err)
	}
	list, err := sql.ParseList(`f(a, b) AS "X", c d, e`)
	if err != nil || len(list) != 3 || list[0].Alias != "X" || list[1].Alias != "d" || postgres(t, list[2].Expr) != "e" {
		t.Errorf("a list gave %v, %v", list, err)
	}
}

func TestParseName(t *testing.T) {
	if name, err := sql.ParseName(` Lake."My Data" `); err != nil || name != (manifest.Name{Schema: "lake", Name: "My Data"}) {
		t.Errorf("got %v, %v", name, err)
	}
	for _, text := range []string{"", "a b", "a;", `"a`, "a.b.c"} {
		if _, err := sql.ParseName(text); !errs.Has(err, errs.InvalidName) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
