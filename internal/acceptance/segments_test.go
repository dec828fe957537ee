package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// grownSeeds and those above make their dataset by REFRESH, in several segments whose columns differ.
const grownSeeds = 1 << 20

// narrower are the types that the oldest files have for some columns.
var narrower = map[string]string{"id": "SMALLINT", "grade": "TINYINT", "tally": "USMALLINT", "amount": "DECIMAL(5, 2)"}

// withLateColumns adds two at the end, which the oldest files lack.
func (d dice) withLateColumns(t randomTable) randomTable {
	for _, name := range []string{"late", "later"} {
		c := pick(d, columnKinds...)
		c.name = name
		t.columns, t.selected = append(t.columns, c), t.selected+", "+d.column(c, t.rows)
	}
	return t
}

// load calls structure with the location of a table's rows, or grows d to have them. It returns a file of them.
func (l *lab) load(d dice, seed uint64, name string, t randomTable, structure func(location string)) (source string) {
	if seed >= grownSeeds {
		return l.grow(name, t, d.IntN(2) == 0, structure)
	}
	source = l.write(name, t.rows, t.selected)
	structure(l.publish(source))
	return source
}

// grow calls structure with the location of about half of a table's rows, and then adds ever fewer to d, so that none are
// merged. It returns a file of all the rows, as the dataset has them in the end.
func (l *lab) grow(name string, t randomTable, inOrder bool, structure func(location string)) (source string) {
	all, folder := l.write(name+"-all", t.rows, t.selected), l.path(name)
	must.Check(l, os.Mkdir(folder, 0o777))
	place := fmt.Sprintf("id * 64 // %d", t.rows)
	if !inOrder {
		place = "hash(id) % 64"
	}
	ends, location := []int{0, 36, 53, 60, 63, 64}, folder
	for step := range len(ends) - 1 {
		var selected []string
		for _, c := range t.columns[:len(t.columns)-max(0, 2-step/2)] {
			if narrow := narrower[c.name]; narrow != "" && step < 3 {
				selected = append(selected, fmt.Sprintf("%s::%s AS %[1]s", c.name, narrow))
			} else {
				selected = append(selected, c.name)
			}
		}
		file := filepath.Join(folder, fmt.Sprint(step, ".parquet"))
		l.duck("COPY (SELECT %s FROM '%s' WHERE %s >= %d AND %[3]s < %[5]d) TO '%s'", strings.Join(selected, ", "), all, place, ends[step], ends[step+1], file)
		if l.bucket != nil {
			l.bucket.PutFile(name+"/"+filepath.Base(file), file)
			location = l.bucket.URL + "/" + name
		}
		if step == 0 {
			structure(location)
		} else {
			l.weft("REFRESH DATASET d")
		}
	}
	l.duck("COPY (SELECT * FROM read_parquet('%s/*', union_by_name = true) ORDER BY id) TO '%s'", folder, all)
	return all
}

// segmentsOf counts the commits whose files the dataset's layouts are in.
func (l *lab) segmentsOf(dataset string) int {
	var commits []string
	for _, row := range l.weft("SELECT DISTINCT file FROM dataset_cells('%s') ORDER BY 1", dataset) {
		commit, _, _ := strings.Cut(row[0].(string), "/layout-")
		commits = append(commits, commit)
	}
	return len(slices.Compact(commits))
}

// For a long run: go test ./internal/acceptance -run OverSegments -v -timeout 0 -seeds 400
func TestQueriesOverSegmentsEqualAPlainScan(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	l.createKinds()
	var did shortcuts
	most := 0
	for seed := grownSeeds + *firstSeed; seed < grownSeeds+*firstSeed+(*seeds+1)/2; seed++ {
		l.run(fmt.Sprint(seed), func(l *lab) {
			l.compareRandomQueries(seed, queriesPerSeed/2, &did)
			most = max(most, l.segmentsOf("d"))
		})
	}
	if compared := did.compared.Load(); *seeds >= quickSeeds && (most < 5 || min(did.summarized.Load(), did.pruned.Load()) < compared/6) {
		t.Errorf("with at most %d segments, %d of %d queries used summaries and %d skipped cells", most, did.summarized.Load(), compared, did.pruned.Load())
	}
}

func TestTableFunctionsOverSegmentsEqualAPlainScan(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	for seed := grownSeeds + *firstSeed; seed < grownSeeds+*firstSeed+(*seeds+1)/2; seed++ {
		l.run(fmt.Sprint(seed), func(l *lab) {
			w := newWorld(l, seed)
			for i := range predicatesPerSeed / 2 {
				s := w.nextSelection()
				s.checkSummary()
				s.checkOthers(i)
			}
		})
	}
}

// checkGrowth makes five segments of trips, the oldest of which lack a column and have narrower ones.
func checkGrowth(l *lab) {
	trips := randomTable{rows: 30_000, selected: `i AS id, TIMESTAMP '2025-01-01' + i * INTERVAL 10 MINUTE AS seen, (hash(i) % 100000) / 1000 AS x,
		(hash(i, 2) % 4)::INT AS grade, (hash(i, 3) % 500)::INT AS tally, md5(i::VARCHAR) AS note, i % 7 AS late, 'n' || i AS later`}
	for name := range strings.FieldsSeq("id seen x grade tally note late later") {
		trips.columns = append(trips.columns, columnKind{name: name})
	}
	l.copyPlain(l.grow("trips", trips, true, func(location string) {
		l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY seen, floor(x / 10) AS band SUMMARIZE BY grade WITH (row_group_size = 500, time_grain = month)", location)
		l.weft("CREATE INDEX by_id ON d (id) INCLUDE (tally)")
		l.weft("CREATE INDEX by_note ON d (note)")
	}))
	l.weft("CREATE INDEX by_later ON d (later) INCLUDE (late)")
	if count := l.segmentsOf("d"); count != 5 {
		l.Fatalf("there are %d segments", count)
	}
	for _, c := range []struct {
		query     string
		mostCells int64
	}{
		{"SELECT count(*), count(late), sum(late), min(later), max(id), sum(tally) FROM %s", 0},
		{"SELECT date_trunc('month', seen), grade, count(*), sum(late), max(tally) FROM %s GROUP BY 1, 2 ORDER BY 1, 2", 0},
		{"SELECT late, count(*) FROM %s GROUP BY 1 ORDER BY 1", 0},
		{"SELECT floor(x / 10), count(*) FROM %s GROUP BY 1 ORDER BY 1", 0},
		{"SELECT count(*), sum(tally) FROM %s WHERE later IS NULL", 0},
		{"SELECT max(note) FROM %s WHERE later || 'x' <> note AND later >= ''", 2},
		{"SELECT * FROM %s ORDER BY seen DESC LIMIT 3", 20},
		{"SELECT count(*) FROM (SELECT * FROM %s WHERE late IS NOT NULL LIMIT 10) AS t", 1},
		{"SELECT * FROM %s WHERE id IN (5, 20000, 29999, 70000) ORDER BY id", 3},
		{"SELECT id, tally FROM %s WHERE id BETWEEN 16870 AND 16880 ORDER BY id", 0},
		{"SELECT * FROM %s WHERE note IN (md5('7'), md5('29000')) ORDER BY id", 2},
		{"SELECT later, late FROM %s WHERE later LIKE 'n2999_' ORDER BY 1", 0},
	} {
		got := l.weft(c.query, "d")
		if read, want := l.lastRead(), l.weft(c.query, "plain"); fmt.Sprint(got) != fmt.Sprint(want) || read.scanned > c.mostCells {
			l.Errorf("%s\ngave %v for %v, and read %+v", c.query, got, want, read)
		}
	}
	for query, want := range map[string]string{
		"SELECT count(*), count(DISTINCT id), count(DISTINCT (file, block, block_row)) FROM dataset_index('by_id')":     "[[30000 30000 30000]]",
		"SELECT count(DISTINCT (layout, partition, row_group)) = count(*), sum(row_count)::int FROM dataset_cells('d')": "[[true 60000]]",
	} {
		if got := fmt.Sprint(l.weft("%s", query)); got != want {
			l.Errorf("%s\ngave %s, want %s", query, got, want)
		}
	}
}

func TestOldSegmentsKeepTheirShortcutsAsColumnsDrift(t *testing.T) {
	t.Parallel()
	t.Run("local", func(t *testing.T) { checkGrowth(newLab(t, inMemory)) })
	t.Run("S3", func(t *testing.T) { checkGrowth(openLab(t, testenv.S3(t), engine.Config{}, nil)) })
}
