package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/testenv/must"
)

// key is a partitioning: one expression, or the axes of a curve. Weft and the judge must both understand them.
type key []string

// layout is what dataset_cells says of one.
type layout struct {
	name  string
	files []string
	// cells has a file, a row group and a number of rows for each.
	cells         [][]any
	first, second key
}

// structure makes the dataset d, with partitionings named k0, k1 and k2.
func (l *lab) structure(source string, keys []key, options string) []*layout {
	l.Helper()
	var written []string
	for i, k := range keys {
		written = append(written, fmt.Sprintf("(%s) AS k%d", strings.Join(k, ", "), i))
	}
	if options != "" {
		options = "WITH (" + options + ")"
	}
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY %s %s", source, strings.Join(written, ", "), options)
	return l.layouts(keys)
}

// layouts are those of d, which has these keys.
func (l *lab) layouts(keys []key) (layouts []*layout) {
	l.Helper()
	named := map[string]key{}
	for i, k := range keys {
		named[fmt.Sprint("k", i)] = k
	}
	for _, row := range l.weft("SELECT layout, file, row_group, row_count FROM dataset_cells('d') ORDER BY layout, partition, row_group") {
		if name := row[0].(string); len(layouts) == 0 || layouts[len(layouts)-1].name != name {
			parts := strings.Split(name, "/")
			layouts = append(layouts, &layout{name: name, first: named[parts[0]], second: named[parts[len(parts)-1]]})
		}
		last := layouts[len(layouts)-1]
		last.files, last.cells = slices.Compact(append(last.files, row[1].(string))), append(last.cells, row[1:])
	}
	if want := []int{1, 2, 6}[len(keys)-1]; len(layouts) != want {
		l.Fatalf("there are %d layouts, want %d", len(layouts), want)
	}
	return layouts
}

func (y *layout) folder() string { return filepath.Dir(y.files[0]) }
func (y *layout) list() string   { return "['" + strings.Join(y.files, "', '") + "']" }

// checkLayouts makes every check that holds for any data.
func (l *lab) checkLayouts(source string, layouts []*layout) {
	l.Helper()
	for _, y := range layouts {
		l.checkRows(source, y)
		l.checkRowGroups(y)
		if len(y.first) == 1 {
			l.checkRanges(y, y.first[0], "0", "file_index")
		}
		if len(y.second) == 1 {
			l.checkRanges(y, y.second[0], "file_index", "file_row_group_number")
		}
	}
}

// checkRows reads the layout's whole folder. It compares text as well, since SQL holds -0 equal to 0.
func (l *lab) checkRows(source string, y *layout) {
	l.Helper()
	if entries, err := os.ReadDir(y.folder()); err != nil || len(entries) != len(y.files) || strings.Contains(strings.TrimPrefix(y.folder(), l.dir), "=") {
		l.Errorf("layout %s has %d partitions, and %s holds %d files (%v)", y.name, len(y.files), y.folder(), len(entries), err)
	}
	want, got := fmt.Sprintf("read_parquet('%s')", source), fmt.Sprintf("read_parquet('%s/*')", y.folder())
	const shape = "SELECT column_name, column_type FROM (DESCRIBE FROM %s)"
	if a, b := l.duck(shape, got), l.duck(shape, want); !reflect.DeepEqual(a, b) {
		l.Fatalf("layout %s has the columns\n%v, want\n%v", y.name, a, b)
	}
	differing := l.duck(`WITH got AS MATERIALIZED (SELECT *, COLUMNS(*)::VARCHAR FROM %s), want AS MATERIALIZED (SELECT *, COLUMNS(*)::VARCHAR FROM %s)
		SELECT side, left(r::VARCHAR, 600) FROM (
			(SELECT 'extra' AS side, r FROM (FROM got EXCEPT ALL FROM want) r LIMIT 2) UNION ALL
			(SELECT 'missing', r FROM (FROM want EXCEPT ALL FROM got) r LIMIT 2))`, got, want)
	if len(differing) > 0 {
		l.Errorf("layout %s differs from the source: %v", y.name, differing)
	}
}

func (l *lab) checkRowGroups(y *layout) {
	l.Helper()
	stored := l.duck(`SELECT * FROM (SELECT DISTINCT file_name, row_group_id, row_group_num_rows FROM parquet_metadata(%s))
		ORDER BY list_position(%[1]s, file_name), row_group_id`, y.list())
	if !reflect.DeepEqual(stored, y.cells) {
		l.Errorf("layout %s has the row groups\n%v, but dataset_cells lists\n%v", y.name, stored, y.cells)
	}
}

// checkRanges checks that, within each whole, the parts' ranges of a key ascend and meet at most at their ends.
func (l *lab) checkRanges(y *layout, expr, whole, part string) {
	l.Helper()
	overlaps := l.duck(`SELECT whole, part FROM (
			SELECT whole, part, min(place) AS low, max(place) AS high
			FROM (SELECT %s AS whole, %s AS part, dense_rank() OVER (ORDER BY %s NULLS LAST) AS place FROM read_parquet(%s)) GROUP BY ALL)
		QUALIFY low < lag(high) OVER (PARTITION BY whole ORDER BY part)`, whole, part, expr, y.list())
	if len(overlaps) > 0 {
		l.Errorf("in layout %s, the ranges of %s overlap at (%s, %s) %v", y.name, expr, whole, part, overlaps)
	}
}

// boxVolume is the mean share of a curve's space, by rank, that the bounds of a group of rows cover.
// It is near 1 for groups that do not follow the curve.
func (l *lab) boxVolume(y *layout, curve key, groupBy string) float64 {
	l.Helper()
	var ranks, sides []string
	for i, axis := range curve {
		ranks = append(ranks, fmt.Sprintf("percent_rank() OVER (ORDER BY %s) AS rank%d", axis, i))
		sides = append(sides, fmt.Sprintf("(max(rank%d) - min(rank%[1]d))", i))
	}
	return l.duck("SELECT avg(volume) FROM (SELECT %s AS volume FROM (SELECT %s, %s FROM read_parquet(%s)) GROUP BY %[2]s)",
		strings.Join(sides, " * "), groupBy, strings.Join(ranks, ", "), y.list())[0][0].(float64)
}

// sizes returns the bytes of each partition.
func (l *lab) sizes(y *layout) (bytes []int64) {
	l.Helper()
	for _, file := range y.files {
		info, err := os.Stat(file)
		must.Check(l, err)
		bytes = append(bytes, info.Size())
	}
	return bytes
}
