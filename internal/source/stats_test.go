package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// wantBounds checks statistics against the rows that a query gives.
func (l *lake) wantBounds(s *summary.Stats, column types.Column, query string) {
	l.Helper()
	rows, nulls := must.Value(l.conn.All(l.Context(), fmt.Sprintf("SELECT %s FROM (%s)", types.QuoteName(column.Name), query))), int64(0)
	for _, row := range rows {
		if row[0] == nil {
			nulls++
		} else if v := ordinal.Encode(column.Type, row[0]); ordinal.Compare(v, s.Min) < 0 || ordinal.Compare(v, s.Max) > 0 {
			l.Fatalf("%s holds %v, which is outside %+v", column.Name, row[0], s)
		}
	}
	if s.Rows != int64(len(rows)) || s.Nulls != nulls {
		l.Errorf("%s has %d rows and %d NULLs, not %+v", column.Name, len(rows), nulls, s)
	}
}

// wantUnknown checks all that the footers say, and in which columns some row group has nothing.
func (l *lake) wantUnknown(location string, want ...string) {
	l.Helper()
	must.Value(l.conn.Exec(l.Context(), "SET TimeZone = 'UTC'"))
	m, files := l.discover(location)
	var unknown []string
	for _, column := range m.Columns {
		for i, groups := range must.Value(source.FooterStats(l.Context(), l.conn, nil, m, files, column)) {
			for group, s := range groups {
				if s == nil {
					unknown = append(unknown, column.Name)
				} else {
					l.wantBounds(s, column, source.ScanSQL(m, files[i:i+1])+" WHERE "+source.InGroups([]int{group}))
				}
			}
		}
	}
	if unknown = slices.Compact(unknown); !slices.Equal(unknown, want) {
		l.Errorf("%s has no statistics for %q, want %q", location, unknown, want)
	}
}

func TestFooterBoundsHoldForEveryType(t *testing.T) {
	l := newLake(t)
	l.put("all.parquet", `SELECT {a: i, b: 'x'} AS nested, i - 3000 AS "it's", (i % 256)::UTINYINT AS tiny, (i::UBIGINT << 51) AS huge,
		(i / 7)::FLOAT AS single, i / 7 - 400 AS wide, CASE i % 2 WHEN 0 THEN '-0.0'::DOUBLE ELSE 0 END AS zero,
		(i / 8 - 300)::DECIMAL(9, 3) AS price, (i / 8 - 300)::DECIMAL(30, 3) AS total, i > 3000 AS flag,
		DATE '0001-01-01' + (300 * i - 9000)::INT AS day, TIME '01:00' + to_seconds(i) AS clock, TIMESTAMP '1969-12-31' + to_minutes(i) AS moment,
		TIMESTAMPTZ '1500-01-01 00:00+00' + to_days(50 * i::INT) AS instant, make_timestamp_ns(i * 1000000007) AS nanos,
		'é' || i AS text, repeat('é', 400) || i AS long, encode('é' || i) AS bytes, md5(i::TEXT)::UUID AS id,
		CASE WHEN i > 3000 THEN i END AS late, to_days(i::INT) AS span FROM range(5000) t(i)`)
	l.wantUnknown("all.parquet", "nested", "long", "span")
}

func TestDoubtfulFootersAreUnknown(t *testing.T) {
	l := newLake(t)
	l.put("nan.parquet", "SELECT unnest(['1', 'NaN', '2']::DOUBLE[]) AS x")
	l.wantUnknown("nan.parquet", "x")
	l.put("mixed/1.parquet", "SELECT 1::BIGINT AS n, 1 AS same")
	l.put("mixed/2.parquet", "SELECT 2 AS SAME, 3::INT AS n")
	l.wantUnknown("mixed")
	l.put("mixed/3.parquet", "SELECT 4::UINTEGER AS n, 5 AS same")
	l.wantUnknown("mixed", "n")

	l.put("changed.parquet", "SELECT 1 AS n")
	m, files := l.discover("changed.parquet")
	l.put("changed.parquet", "SELECT 1 AS n, 2 AS more")
	_, err := source.FooterStats(t.Context(), l.conn, nil, m, files, m.Columns[0])
	l.wantError(err, errs.WrongState, "has changed")
}

func TestFootersOfOtherWriters(t *testing.T) {
	l := newLake(t)
	for name, unknown := range map[string][]string{
		"binary_truncated_min_max": {"binary_full_truncation"},
		"nan_in_stats":             {"x"},
		"single_nan":               nil,
		"float16_zeros_and_nans":   {"x"},
		"fixed_length_decimal":     {"value"},
		"int32_with_null_pages":    nil,
		"int96_from_spark":         {"a"},
	} {
		l.write(name+".parquet", must.Value(os.ReadFile(filepath.Join(testenv.Shared(t, "data/parquet-testing"), name+".parquet"))))
		l.wantUnknown(name+".parquet", unknown...)
	}
}

func TestHiveStatsAreWhatDuckDBReads(t *testing.T) {
	l := newLake(t)
	for key, spellings := range map[string][]string{
		"text":   {"a", "a%20b", "a+b", "100%", "%C3%A9", "it's", "", "NULL", "null", "%4EULL", "__HIVE_DEFAULT_PARTITION__", "x/text=y"},
		"number": {"1", "-20", "NULL", "__HIVE_DEFAULT_PARTITION__"},
		"moment": {"2025-01-01 10%3A00%3A00", "2025-01-02 11:00:00"},
		"day":    {"2025-01-01", "1999-12-31"},
	} {
		for _, spelling := range spellings {
			l.put(fmt.Sprintf("%s/%[1]s=%s/part.parquet", key, spelling), "SELECT 1 AS n FROM range(2)")
		}
		m, files := l.discover(key)
		column := m.Columns[types.Find(m.Columns, key)]
		for i, s := range must.Value(source.HiveStats(t.Context(), l.conn, files, column)) {
			if s == nil || s.Count() > 0 && (s.Nulls > 0 || s.Min != s.Max) {
				t.Fatalf("%s has %+v", files[i].Path, s)
			}
			scan := source.ScanSQL(m, []manifest.SourceFile{files[i]})
			l.wantBounds(s, column, scan)
			l.wantRows("SELECT "+source.HiveSQL(files[i].Path, column), l.rows(fmt.Sprintf("SELECT DISTINCT %s FROM (%s)", key, scan)))
		}
	}
}
