package source_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// wantSameAsDuckDB compares with a plain read, then checks that any one file, or none, keeps the types.
func (l *lake) wantSameAsDuckDB(location, glob string) (*manifest.Manifest, []manifest.SourceFile) {
	l.Helper()
	m, files := l.discover(location)
	plain := "FROM read_parquet('" + glob + "')"
	const asText = "SELECT t::VARCHAR FROM (%s) t ORDER BY 1"
	l.wantRows(fmt.Sprintf(asText, source.ScanSQL(m, files)), l.rows(fmt.Sprintf(asText, plain)))

	queries := []string{plain, source.ScanSQL(m, nil)}
	for _, file := range files {
		queries = append(queries, source.ScanSQL(m, []manifest.SourceFile{file}))
		l.wantRows("SELECT count(*) FROM ("+source.ScanSQL(m, []manifest.SourceFile{file})+")", fmt.Sprintf("[[%d]]", file.Rows()))
	}
	for _, query := range queries {
		if got := must.Value(l.conn.Describe(l.Context(), query)).Columns; !reflect.DeepEqual(got, m.Columns) {
			l.Errorf("%s\nhas the columns %v, want %v", query, got, m.Columns)
		}
	}
	return m, files
}

func TestHiveKeysKeepTheirTypesInAnySubset(t *testing.T) {
	l := newLake(t)
	for _, folder := range []string{
		"n=1/day=2025-01-01/s=7/A=1", "n=__HIVE_DEFAULT_PARTITION__/day=NULL/s=a%20b/A=2", "n=3/s=007/day=2025-01-03/A=3",
	} {
		l.put("top=x/d/"+folder+"/no=key=here/f=1.parquet", `SELECT 'overridden' AS a, 1 AS "it's ""b"""`)
	}
	m, files := l.wantSameAsDuckDB("top=x/d", l.path("top=x/d/**/*.parquet"))
	if got := fmt.Sprint(m.Source.HiveKeys); got != "[A day n s top]" {
		t.Errorf("the keys are %s", got)
	}
	plan := l.rows("EXPLAIN FROM (" + source.ScanSQL(m, files) + `) WHERE n = 3 AND "it's ""b""" = 1`)
	if !strings.Contains(plan, "Scanning Files: 1/3") || strings.Count(plan, "Filters:") != 2 {
		t.Errorf("filters are not pushed down:\n%s", plan)
	}
}

func TestFilesMayDifferWhereNothingIsLost(t *testing.T) {
	l := newLake(t)
	l.put("d/a.parquet", "SELECT 5000000000 AS n, 1.125 AS d, {x: 5000000000, y: [0.1::DOUBLE]} AS s, MAP {'k': 1} AS m")
	l.put("d/b.parquet", "SELECT {y: [0.5::FLOAT], x: 2} AS s, 2.5 AS D, 7 AS n, MAP {'k': 1::TINYINT} AS m")
	m, files := l.wantSameAsDuckDB("d", l.path("d/*.parquet"))
	files[0], files[1] = files[1], files[0]
	l.wantRows("SELECT n FROM ("+source.ScanSQL(m, files)+") WHERE n > 6 AND d < 2.501 ORDER BY n", "[[7] [5000000000]]")
}

func TestFilesWithNoRows(t *testing.T) {
	l := newLake(t)
	l.put("d/a.parquet", "SELECT 1 AS other WHERE false")
	l.wantSameAsDuckDB("d", l.path("d/*.parquet"))
	l.put("d/b.parquet", "SELECT 'x' AS a")
	m, files := l.wantSameAsDuckDB("d", l.path("d/b.parquet"))
	l.wantRows(source.ScanSQL(m, files[:1]), "[]")
}

func TestRowGroups(t *testing.T) {
	l := newLake(t)
	l.put("k=1/a.parquet", "SELECT i, 1 AS filename FROM range(5000) t(i)")
	m, files := l.discover("k=1")
	if got := fmt.Sprint(files[0].RowGroups); got != "[2048 2048 904]" || !source.Splittable(m.Columns) {
		t.Errorf("the row groups are %s", got)
	}
	l.wantRows("SELECT count(*), min(i), max(i) FROM ("+source.ScanSQL(m, files)+" WHERE "+source.InGroups([]int{1, 2})+")", "[[2952 2048 4999]]")

	l.put("b.parquet", `SELECT 5 AS "File_Row_Group_Number"`)
	if m, _ := l.wantSameAsDuckDB("b.parquet", l.path("b.parquet")); source.Splittable(m.Columns) {
		t.Error("a column that hides the row group's number went unnoticed")
	}
}

func TestEveryTypeIsPinned(t *testing.T) {
	l := newLake(t)
	l.put("a.parquet", `SELECT COLUMNS(lambda c: c NOT SIMILAR TO 'bit|union|empty.*'), '{}'::JSON AS j, 1::VARIANT AS v FROM test_all_types()`)
	l.wantSameAsDuckDB("a.parquet", l.path("a.parquet"))
}

func TestColumnsThatOnlyArrowWrites(t *testing.T) {
	python := testenv.Python(t, "pyarrow")
	l := newLake(t)
	const script = `
import sys, pyarrow as pa, pyarrow.parquet as pq
names = ["a", "A", sys.argv[2], "nothing", "empty", "a"]
for name, first in (("a", ["x"]), ("b", pa.nulls(1))):
    pq.write_table(pa.table([first, [2], [3], pa.nulls(1), [[]], [4]], names=names), f"{sys.argv[1]}/{name}.parquet")`
	for _, name := range []string{"named", ""} {
		if output, err := exec.CommandContext(t.Context(), python, "-c", script, l.dir, name).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		l.wantSameAsDuckDB(l.dir, l.path("*.parquet"))
	}
}

func TestOtherWritersFiles(t *testing.T) {
	dir := testenv.Shared(t, "data/parquet-testing")
	l := newLake(t)
	for _, path := range must.Value(filepath.Glob(dir + "/*.parquet")) {
		l.wantSameAsDuckDB(path, path)
	}
	for _, name := range []string{"nan_in_stats", "single_nan", "float16_zeros_and_nans"} {
		m, files := l.discover(dir + "/" + name + ".parquet")
		scan := "(" + source.ScanSQL(m, files) + ") t(x)"
		l.wantRows("SELECT count(*) FROM "+scan+" WHERE x > 1e9", l.rows("SELECT count(*) FILTER (x::VARCHAR ILIKE '%nan') FROM "+scan))
	}
}
