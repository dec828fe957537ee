package acceptance

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/weftdb/weft/internal/types"
)

func TestBloomFiltersFindUniqueValues(t *testing.T) {
	t.Parallel()
	const rows, lookups = 50_000, 40
	l := newLab(t, inMemory)
	source := l.write("source", rows, `i AS id, (hash(i, 1) >> 1)::BIGINT AS other, (hash(i, 2) >> 1)::BIGINT AS serial,
		md5(i::VARCHAR)[:16] AS word, md5(i || 'u')::UUID AS token, hash(i, 3) / 7 AS real8, hash(i, 4)::DECIMAL(30, 2) AS wide, i % 5 AS few`)
	layouts := l.structure(source, []key{{"id"}, {"other"}}, "")

	files, err := filepath.Glob(filepath.Join(filepath.Dir(layouts[0].folder()), "*", "*.blooms.parquet"))
	if err != nil || len(files) != len(layouts[0].files) || filepath.Dir(files[0]) != filepath.Dir(files[len(files)-1]) {
		t.Fatalf("want a file of filters for each partition of one layout, got %v (%v)", files, err)
	}
	filled := l.duck("SELECT max(octet_length(COLUMNS(*))) > 0 FROM '%s/*.blooms.parquet'", filepath.Dir(files[0]))[0]
	if want := []any{false, false, true, true, true, true, true, false}; !reflect.DeepEqual(filled, want) {
		t.Errorf("the columns with filters are %v, want %v", filled, want)
	}

	var others, scanned int64
	for _, column := range []string{"serial", "word", "token", "real8", "wide"} {
		for _, row := range l.duck("SELECT id, %s::VARCHAR FROM '%s' WHERE id %% %d = 7", column, source, rows/lookups) {
			predicate := fmt.Sprintf("%s = '%s'", column, row[1])
			got := l.weft("SELECT row_count, min FROM dataset_summary('d', %s) WHERE column_name = 'id'", types.QuoteText(predicate))
			if want := [][]any{{int64(1), fmt.Sprint(row[0])}}; !reflect.DeepEqual(got, want) {
				t.Errorf("%s finds %v, want %v", predicate, got, want)
			}
			r := l.lastRead()
			others, scanned = others+r.total-1, scanned+r.scanned-1
		}
	}
	if others == 0 || float64(scanned) > 0.05*float64(others) {
		t.Errorf("%d of %d cells without the value were scanned", scanned, others)
	}
}
