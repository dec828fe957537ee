package acceptance

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/types"
)

func TestEveryTypeSurvives(t *testing.T) {
	t.Parallel()
	var selected []string
	for i, expr := range []string{
		"i % 2 = 0", "(i % 256 - 128)::TINYINT", "(i * 21 - 32768)::SMALLINT", "[-2147483648, 2147483647, i][i % 3 + 1]::INT",
		"[-9223372036854775808, 9223372036854775807, i][i % 3 + 1]::BIGINT", "(i % 256)::UTINYINT", "(65535 - i)::USMALLINT",
		"(hash(i) >> 32)::UINTEGER", "hash(i)", "(i / 10 - 99)::DECIMAL(4, 1)", "(i / 7 - 99)::DECIMAL(9, 3)", "(i / 7 - 99)::DECIMAL(18, 9)",
		"(i / 7 - 99)::DECIMAL(19, 9)", "([-1, 1][i % 2 + 1] * (99999999999999999999999999999999999999 - i))::DECIMAL(38, 0)",
		"['-0.0', '0', 'nan', '-nan', 'inf', '-inf', '5e-324', '1.7976931348623157e308', i::VARCHAR][i % 9 + 1]::DOUBLE",
		"['-0.0', '0', 'nan', '-nan', 'inf', '-inf', '1e-45', '3.4e38', i::VARCHAR][i % 9 + 1]::FLOAT",
		"['-0.0', '0'][i % 2 + 1]::DOUBLE", "(hash(i)::DOUBLE - 9e18) * 1e289", "i * 5e-324",
		"['infinity', '-infinity', '0001-01-01 (BC)', (DATE '1965-01-01' + i::INT)::VARCHAR][i % 4 + 1]::DATE",
		"['infinity', '-infinity', '290000-01-01', (TIMESTAMP '1969-12-31' + to_minutes(i))::VARCHAR][i % 4 + 1]::TIMESTAMP",
		"to_timestamp(i * 1000.5)", "make_timestamp_ns(i * 1000000007 - 5000000000)", "to_timestamp(i)::TIMESTAMP::TIMESTAMP_MS", "to_timestamp(i)::TIMESTAMP::TIMESTAMP_S",
		"TIME '00:00' + to_microseconds(i * 34560001)", "[TIME '24:00']", "('01:02:03.' || (100000000 + i))::TIME_NS",
		"((TIME '00:00' + to_seconds(i * 29)) || ['+00', '+05:45', '-08'][i % 3 + 1])::TIMETZ",
		"to_months((i % 30)::INT) + to_days((i % 45)::INT) + to_milliseconds(i * 70001)", "md5(i::VARCHAR)::UUID",
		"['', ' ', 'é😀', chr(0) || 'a', repeat('long ', CASE WHEN i % 500 = 4 THEN 50000 ELSE 60 END) || i][i % 5 + 1]",
		"unhex(md5(i::VARCHAR)[:2 * (i % 5)])", "json_object('a', i % 9)", "('POINT(' || i || ' 1)')::GEOMETRY", "['a', 'b'][i % 2 + 1]::ENUM('b', 'a')",
		"NULL", "NULL::VARCHAR", "[i, i + 1]::INT[2]",
		"[CASE WHEN (i + j) % 4 > 0 THEN [CASE WHEN k <> 1 THEN i + k END FOR k IN range((i + j) % 5)] END FOR j IN range(i % 4)]",
		"{'a': nullif(i % 3, 0), 'b': CASE WHEN i % 5 > 0 THEN {'c': nullif(i % 2, 0)::VARCHAR, 'd': [i % 2 = 0, NULL][:i % 3]} END}",
		"map_from_entries([('k' || j, CASE WHEN (i + j) % 3 > 0 THEN {'l': [-0.0::DOUBLE, NULL, j][:i % 4]} END) FOR j IN range(i % 3)])",
		"[{'u': md5(i::VARCHAR)::UUID, 'w': -i::DECIMAL(30, 2), 'n': to_days(i::INT), 'f': i::FLOAT, 'b': hash(i), 't': to_timestamp(i)}, NULL]", "[NULL]", "[]::INT[]",
	} {
		selected = append(selected, fmt.Sprintf("CASE WHEN hash(i, %d) %% 7 > 0 THEN %s END AS c%[1]d", i, expr))
	}
	eachMode(t, 1_000_000, func(l *lab) {
		source := l.write("source", 2500, "i AS id, hash(i) % 1000 AS shuffled, "+strings.Join(selected, ", "))
		l.checkLayouts(source, l.structure(source, []key{{"shuffled"}}, "row_group_size = 200"))
		l.checkSummaryCounts(source)
		l.checkCharts(source)
		// Large cells have too many values to list, and other encodings.
		l.checkRows(source, l.structure(source, []key{{"shuffled"}}, "")[0])
		l.checkSummaryCounts(source)
		l.checkCharts(source)
	})
}

func TestGeometryKeepsItsCoordinateSystem(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	source := l.path("source.parquet")
	l.duck("COPY (SELECT i, ('POINT(' || i || ' 1)')::GEOMETRY('OGC:CRS84') AS place FROM range(10) t(i)) TO '%s'", source)
	l.checkLayouts(source, l.structure(source, []key{{"i"}}, ""))
}

func TestTypesThatOnlyOtherWritersMake(t *testing.T) {
	t.Parallel()
	python, l := testenv.Python(t, "pyarrow"), newLab(t, inMemory)
	source := l.path("source.parquet")
	if output, err := exec.CommandContext(t.Context(), python, "testdata/write_types.py", source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	l.checkLayouts(source, l.structure(source, []key{{"nothing"}, {"instant_ns"}}, "row_group_size = 100"))
	l.checkSummaryCounts(source)
	l.checkCharts(source)
}

func TestFilesOfTheParquetProject(t *testing.T) {
	t.Parallel()
	sources, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data/parquet-testing"), "*.parquet"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("found %d files: %v", len(sources), err)
	}
	l := newLab(t, inMemory)
	for _, source := range sources {
		l.run(filepath.Base(source), func(l *lab) {
			k := "1"
			if flat := l.duck(`SELECT column_name FROM (DESCRIBE FROM '%s') WHERE column_type !~ '(MAP|STRUCT).*|.*\[\]'`, source); len(flat) > 0 {
				k = types.QuoteName(flat[0][0].(string))
			}
			l.checkLayouts(source, l.structure(source, []key{{k}}, "row_group_size = 3"))
			l.checkSummaryCounts(source)
		})
	}
}

func TestSourcesOfNoRowsAndOfOne(t *testing.T) {
	t.Parallel()
	eachMode(t, 1, func(l *lab) {
		one := l.write("one", 1, keyColumns)
		l.checkLayouts(one, l.structure(one, []key{{"ts"}, {"x", "word"}, {"token"}}, ""))
		l.checkSummaryCounts(one)

		none := l.write("none", 0, keyColumns)
		l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY ts, (x, word)", none)
		l.checkSummaryCounts(none)
		got := l.weft(`SELECT (SELECT count(*) FROM d), (SELECT count(*) FROM dataset_cells('d')), (SELECT max_rows FROM dataset_estimate('d', 'x > 0')),
			(SELECT count(*) FROM dataset_histogram('d', 'x')), (SELECT count(*) FROM dataset_frequencies('d', 'x')), (SELECT row_count FROM dataset_rollup('d')),
			(SELECT count(*) FROM dataset_summary('d', level => 'cell'))`)
		if fmt.Sprint(got) != "[[0 0 0 0 0 0 0]]" {
			l.Errorf("an empty dataset gives the counts %v", got)
		}
	})
}

func TestOddColumnNames(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	for n, names := range [][]string{
		{"file_row_group_number", "file_row_number", "filename", "file_index"},
		{"weft_sum_text", "weft_row", "value", "row_count", "sum", "d"},
		{"Mixed Case", `quo"te`, "it's", "a.b", "select", "é😀", "100%", "a/b+c", "*", "$1"},
	} {
		l.run(names[0], func(l *lab) {
			var selected []string
			for i, name := range names {
				selected = append(selected, fmt.Sprintf("(i * %d) %% 1000 AS %s", 2*i+1, types.QuoteName(name)))
			}
			source := l.write(fmt.Sprint(n), 9000, strings.Join(selected, ", "))
			a, b := types.QuoteName(names[0]), types.QuoteName(names[1])
			for _, y := range l.structure(source, []key{{a}, {b}}, "row_group_size = 300") {
				l.checkRows(source, y)
			}
			predicate := fmt.Sprintf("%s BETWEEN 333 AND 777 AND %s > 123", a, b)
			for _, name := range names {
				want := l.duck("SELECT count(*), sum(%s)::BIGINT FROM '%s' WHERE %s", types.QuoteName(name), source, predicate)
				p, text := types.QuoteText(predicate), types.QuoteText(name)
				for _, query := range []string{
					fmt.Sprintf("SELECT count(*), sum(%s)::bigint FROM d WHERE %s", types.QuoteName(name), predicate),
					fmt.Sprintf("SELECT row_count, sum::bigint FROM dataset_summary('d', %s) WHERE column_name = %s", p, text),
					fmt.Sprintf("SELECT sum(row_count)::bigint, sum(row_count * value)::bigint FROM dataset_frequencies('d', %s, 1000, %s)", text, p),
					fmt.Sprintf("SELECT row_count, m_sum::bigint FROM dataset_rollup('d', NULL, %s, %s)", types.QuoteText(types.QuoteName(name)+" AS m"), p),
				} {
					if got, err := l.try(query); err != nil || !reflect.DeepEqual(got, want) {
						l.Errorf("%s\ngave %v (%v), want %v", query, got, err, want)
					}
				}
			}
		})
	}
}
