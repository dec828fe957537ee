package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/types"
)

// oddNames are awkward to spell, or are used inside Weft or DuckDB. The file's last three are "", "twin" and "TWIN".
var oddNames = []string{
	"two words", `say "hi"`, "it's", "a.b", "織物", "Größe", "select", "*", "$1", `back\slash`, "%s", "new\nline", "1", "a,b", "#1", "d",
	"file_row_number", "file_row_group_number", "filename", "file_index", "rowid", "partition", "row_group", "row_count", "layout", "value",
	"weft_file", "weft_block", "weft_row", "weft_path", "weft_keys", "weft_s", "weft_column_1", "weft_bound", "count", "key", "k0", "c0",
	strings.Repeat("長い名前", 8),
}

// agrees is answersLikePlain for a query of d that is not the same as plain's, and goes on after an error.
func (l *lab) agrees(query, ofPlain string) {
	l.Helper()
	got, err := l.try(query)
	want, plainErr := l.try(ofPlain)
	if err != nil || plainErr != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		l.Errorf("%.300q\ngave %.200s, %v\nwant %.200s, %v", query, fmt.Sprint(got), err, fmt.Sprint(want), plainErr)
	}
}

func (l *lab) queryByName(name string) {
	l.Helper()
	c := types.QuoteName(name)
	for _, query := range []string{
		"SELECT $c, count(*), sum(id), avg($c)::float8 FROM $table WHERE id >= 1234 GROUP BY 1 ORDER BY 1",
		"SELECT id, $c FROM $table WHERE $c = 3 AND id < 900 ORDER BY $c, id LIMIT 3",
		"SELECT t.$c FROM $table t WHERE id = 4321",
	} {
		l.agrees(strings.NewReplacer("$c", c, "$table", "d").Replace(query), strings.NewReplacer("$c", c, "$table", "plain").Replace(query))
	}
}

func (l *lab) callFunctionsByName(name string) {
	l.Helper()
	c := types.QuoteName(name)
	spell := strings.NewReplacer("$c", c, "$name", types.QuoteText(name), "$text", types.QuoteText(c), "$predicate", types.QuoteText(c+" > 2 AND id > 1234"))
	const where = " FROM plain WHERE $c > 2 AND id > 1234"
	for _, pair := range [][2]string{
		{"SELECT row_count, max::bigint FROM dataset_summary('d', predicate => $predicate) WHERE column_name = $name", "SELECT count(*), max($c)" + where},
		{
			"SELECT k, n, high FROM dataset_rollup('d', group_by => $text, measures => $text, predicate => $predicate) r(k, n, known, total, low, high)",
			"SELECT $c, count(*), max($c)" + where + " GROUP BY 1 ORDER BY 1",
		},
		{"SELECT sum(row_count)::bigint FROM dataset_histogram('d', $name, predicate => $predicate)", "SELECT count(*)" + where},
		{"SELECT value, row_count FROM dataset_frequencies('d', $name, predicate => $predicate) ORDER BY 1", "SELECT $c, count(*)" + where + " GROUP BY 1 ORDER BY 1"},
		{"SELECT (SELECT count(*)" + where + ") BETWEEN min_rows AND max_rows FROM dataset_estimate('d', predicate => $predicate)", "SELECT true"},
	} {
		l.agrees(spell.Replace(pair[0]), spell.Replace(pair[1]))
	}
}

func TestOddColumnNamesWorkEverywhere(t *testing.T) {
	withSourcesOnDiskAndS3(t, func(l *lab) {
		l.pyarrow("odd_names.py", slices.Concat([]string{l.dir}, oddNames, []string{"", "twin", "TWIN"})...)
		names := append(slices.Clone(oddNames), fmt.Sprint("C", len(oddNames)+1), "twin", "TWIN_1")
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = types.QuoteName(name)
		}
		const everything = "SELECT * FROM %s WHERE id %% 1000 = 321 ORDER BY id"
		// Each name meets each dialect on the disk or on S3.
		turn := 0
		if l.bucket != nil {
			turn++
		}
		eachName := func(names []string, check func(string)) {
			turn++
			for i, name := range names {
				l.speak(dialects[(i+turn)%2])
				check(name)
			}
			l.agrees(fmt.Sprintf(everything, "d"), fmt.Sprintf(everything, "plain"))
		}
		l.copyPlain(l.path("odd.parquet"))
		l.weft("CREATE DATASET d FROM '%s'", l.publish(l.path("odd.parquet")))
		eachName(names, l.queryByName)
		l.weft("CREATE INDEX by_id ON d (id) INCLUDE (%s)", strings.Join(quoted[16:30], ", "))
		if eachName(names, l.queryByName); l.bucket != nil {
			// From here on, it makes no difference to names where the files lie.
			return
		}
		for some := range slices.Chunk(quoted, 14) {
			half := len(some) / 2
			l.weft("STRUCTURE DATASET d PARTITION BY (%s), (%s) SUMMARIZE BY %s WITH (row_group_size = 500)",
				strings.Join(some[:half], ", "), strings.Join(some[half:], ", "), strings.Join(some, ", "))
			l.weft("%s", l.weft("SELECT definition FROM weft_datasets")[0][0])
			l.agrees("SELECT sum(row_count)::bigint, bool_and(bounds IS NOT NULL) FROM dataset_cells('d')", "SELECT 2 * count(*), true FROM plain")
			l.weft("CREATE INDEX odd ON d (%s)", strings.Join(some[:4], ", "))
			l.agrees("SELECT count(*) FROM (SELECT * FROM dataset_index('odd')) i", "SELECT count(*) FROM plain")
			own := names[slices.Index(quoted, some[0]):][:len(some)]
			eachName(own, l.queryByName)
			eachName(own, l.callFunctionsByName)
			l.weft("DROP INDEX odd")
		}
		for _, dialect := range dialects {
			l.speak(dialect)
			l.agrees("SELECT count(*) FROM (SELECT * FROM dataset_index('by_id')) i", "SELECT count(*) FROM plain")
			l.agrees("SELECT count(*) FROM (SELECT * FROM dataset_rollup('d')) r", "SELECT 1")
			l.agrees("SELECT sum(row_count)::bigint FROM dataset_summary('d', level => 'cell') WHERE column_name = 'partition'", "SELECT 2 * count(*) FROM plain")
			for _, copied := range []string{"AS SELECT * FROM d", "parquet", "arrow"} {
				if !strings.HasPrefix(copied, "AS") {
					path := l.path(dialect + "." + copied)
					l.weft("COPY (SELECT * FROM d) TO '%s' (FORMAT %s)", path, copied)
					copied = "FROM " + types.QuoteText(path)
				}
				l.weft("CREATE OR REPLACE DATASET copied %s", copied)
				l.agrees(fmt.Sprintf(everything, "copied"), fmt.Sprintf(everything, "plain"))
				l.agrees("SELECT column_name FROM dataset_summary('copied')", "SELECT column_name FROM dataset_summary('d')")
			}
		}
		l.weft("CREATE OR REPLACE DATASET d FROM '%s'", l.publish(l.path("odd.arrow")))
		eachName(names, l.queryByName)
	})
}
