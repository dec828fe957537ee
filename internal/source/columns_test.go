package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

func spell(columns []types.Column) string {
	var entries []string
	for _, c := range columns {
		entries = append(entries, c.Name+" "+c.Type.String())
	}
	return strings.Join(entries, ", ")
}

func (l *lake) wantColumns(location, want string) (*manifest.Manifest, []manifest.SourceFile) {
	l.Helper()
	m, files := l.discover(location)
	if got := spell(m.Columns); got != want {
		l.Errorf("%s has the columns %s, want %s", location, got, want)
	}
	return m, files
}

func TestTypesAreWidenedInAnyOrder(t *testing.T) {
	l := newLake(t)
	for n, test := range [][]string{
		{"BIGINT", "INTEGER", "UINTEGER"},
		{"SMALLINT", "TINYINT", "UTINYINT"},
		{"DOUBLE", "INTEGER", "UINTEGER", "FLOAT"},
		{"DECIMAL(20,0)", "BIGINT", "UBIGINT"},
		{"DECIMAL(13,3)", "DECIMAL(4,3)", "DECIMAL(9,1)", "INTEGER"},
		{"TIMESTAMP_NS", "DATE", "TIMESTAMP", "TIMESTAMP_NS"},
		{"VARCHAR", "JSON", "VARCHAR"},
		{"MAP(VARCHAR, BIGINT[])", "MAP(VARCHAR, INTEGER[])", "MAP(VARCHAR, UINTEGER[])"},
	} {
		want, stored := test[0], test[1:]
		for turn := range stored {
			for i, typ := range stored {
				l.put(fmt.Sprintf("%d/%d.parquet", n, (i+turn)%len(stored)), "SELECT NULL::"+typ+" AS a")
			}
			l.wantColumns(fmt.Sprint(n), "a "+want)
		}
	}
}

func TestAConflictNamesBothFilesAndTheColumn(t *testing.T) {
	l := newLake(t)
	l.put("d/0.parquet", "SELECT 1 AS other")
	for _, pair := range [][2]string{
		{"INTEGER", "VARCHAR"}, {"DOUBLE", "BIGINT"}, {"DECIMAL(38,0)", "DECIMAL(2,1)"}, {"DECIMAL(9,2)", "DOUBLE"}, {"BOOLEAN", "INTEGER"},
		{"TIMESTAMP", "TIMESTAMP WITH TIME ZONE"}, {"BLOB", "VARCHAR"}, {"INTEGER[]", "INTEGER"}, {`STRUCT("x" INTEGER)[]`, `STRUCT("x" DATE)[]`},
	} {
		l.put("d/a.parquet", "SELECT NULL::"+pair[0]+" AS zip")
		l.put("d/b.parquet", "SELECT NULL::"+pair[1]+" AS ZIP")
		l.options.Types = nil
		l.wantRefusal(l.path("d"), errs.DatatypeMismatch, fmt.Sprintf(`"zip" is %s in %q but %s in %q`, pair[0], l.path("d/a.parquet"), pair[1], l.path("d/b.parquet")))
		l.options.Types = []types.Column{{Name: "Zip", Type: types.Of(types.Varchar)}}
		l.wantColumns("d", "other INTEGER, zip VARCHAR")
	}
}

func TestHiveKeysAreTextUnlessPlainlyOtherwise(t *testing.T) {
	l := newLake(t)
	data := l.parquet("SELECT 1 AS a")
	for n, test := range [][]string{
		{"BIGINT", "0", "-7", "NULL", ""}, {"DATE", "2025-01-31"}, {"TIMESTAMP", "2025-01-31 10%3A00%3A00.5", "2025-01-31T10:00:00"},
		{"VARCHAR", "1", "01"}, {"VARCHAR", "1e3"}, {"VARCHAR", "0x10"}, {"VARCHAR", "1_000"}, {"VARCHAR", "+1"}, {"VARCHAR", "9223372036854775808"},
		{"VARCHAR", "epoch"}, {"VARCHAR", "2025-02-30"}, {"VARCHAR", "1", "2025-01-31"}, {"VARCHAR", "__HIVE_DEFAULT_PARTITION__"},
	} {
		for _, value := range test[1:] {
			l.write(fmt.Sprintf("%d/k=%s/0", n, value), data)
		}
		l.wantColumns(fmt.Sprint(n), "a INTEGER, k "+test[0])
	}
	l.options.Types = []types.Column{{Name: "k", Type: types.Of(types.Integer)}}
	l.wantColumns("3", "a INTEGER, k INTEGER")
	l.write("3/k=1.5/0", data)
	l.wantRefusal(l.path("3"), errs.InvalidText, "3/k=1.5/0", `"k"`)
}

func TestFootersOfAnotherTypeOrWithoutTheColumn(t *testing.T) {
	l := newLake(t)
	l.put("d/a.parquet", `SELECT 9 AS zip, {b: 1} AS a`)
	l.put("d/b.parquet", `SELECT '9' AS zip, 2 AS "a, b"`)
	l.options.Types = []types.Column{{Name: "zip", Type: types.Of(types.Varchar)}}
	m, files := l.discover("d")
	if zip := must.Value(source.FooterStats(t.Context(), l.conn, nil, m, files, m.Columns[0])); zip[0][0] != nil || zip[1][0] == nil {
		t.Errorf("numbers and text have the bounds %v", zip)
	}
	if added := must.Value(source.FooterStats(t.Context(), l.conn, nil, m, files, m.Columns[2])); added[0][0].Nulls != 1 || added[1][0].Nulls != 0 {
		t.Errorf("a column that one file lacks has %+v and %+v", added[0][0], added[1][0])
	}
}
