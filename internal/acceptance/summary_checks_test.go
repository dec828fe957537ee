package acceptance

import (
	"fmt"
	"reflect"

	"github.com/weftdb/weft/internal/types"
)

// checkSummaryCounts compares what every type's summary has with the source.
func (l *lab) checkSummaryCounts(source string) {
	l.Helper()
	counts := l.duck("SELECT count(*), count(COLUMNS(*)) FROM read_parquet('%s')", source)[0]
	got := l.weft("SELECT column_name, row_count, row_count - null_count FROM dataset_summary('d')")
	if len(got) != len(counts)-1 {
		l.Fatalf("%d columns are summarized, want %d", len(got), len(counts)-1)
	}
	for i, row := range got {
		if row[1] != counts[0] || row[2] != counts[i+1] {
			l.Errorf("the summary has %v, want %v rows and %v values", row, counts[0], counts[i+1])
		}
	}
}

// checkCharts tries the functions of one column on each column, whatever its type.
func (l *lab) checkCharts(source string) {
	l.Helper()
	for _, row := range l.weft("SELECT column_name, p50 IS NOT NULL, distinct_count FROM dataset_summary('d')") {
		name, quoted := row[0].(string), types.QuoteName(row[0].(string))
		counts := l.duck("SELECT count(%s), count(DISTINCT %[1]s) FROM '%s'", quoted, source)[0]
		if got, want := row[2].(int64), counts[1].(int64); got < want-want/20 || got > want+want/20 {
			l.Errorf("%s has %d distinct values, not %d", name, want, got)
		}
		queries := map[string][]any{
			fmt.Sprintf("SELECT coalesce(sum(row_count), 0)::bigint, count(*) FROM dataset_frequencies('d', '%s', 5000)", name): counts,
			fmt.Sprintf("SELECT m_count FROM dataset_rollup('d', measures => '%s AS m')", quoted):                               counts[:1],
		}
		if row[1] == true {
			queries[fmt.Sprintf(`SELECT sum(row_count)::bigint, count(*) FILTER (WHERE row_count <> (
				SELECT count(*) FROM d WHERE d.%s >= lower AND (d.%[1]s < upper OR lower = upper AND d.%[1]s = upper)))
				FROM dataset_histogram('d', '%s')`, quoted, name)] = []any{counts[0], int64(0)}
		}
		for query, want := range queries {
			if got, err := l.try(query); err != nil || !reflect.DeepEqual(got[0], want) {
				l.Errorf("%s\ngave %v (%v), want %v", query, got, err, want)
			}
		}
	}
}
