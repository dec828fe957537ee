package acceptance

import (
	"flag"
	"fmt"
	"testing"

	"github.com/weftdb/weft/internal/types"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the property tests")
	seeds     = flag.Uint64("seeds", quickSeeds, "how many random datasets the property tests make")
)

// Four seeds give each dialect both ways of structuring.
const quickSeeds, predicatesPerSeed = 4, 20

// world is one seed's rows, both as the dataset d and as the table plain.
type world struct {
	*lab
	dice
	table      randomTable
	predicates predicates
	// places has, for each layout and then each id, the row's partition and row group.
	places map[string][][2]int64
}

// dialectOf gives each dialect both odd and even seeds, which are structured in two ways.
func dialectOf(seed uint64) string { return dialects[seed/2%2] }

func newWorld(l *lab, seed uint64) *world {
	w := &world{lab: l, dice: newDice(seed), places: map[string][][2]int64{}}
	w.table = w.dice.table()
	keys := w.keys(w.table)
	if seed >= grownSeeds {
		w.table = w.withLateColumns(w.table)
	}
	options, zone := fmt.Sprint("row_group_size = ", pick(w.dice, 60, 150, 400, 1100)), w.zone()
	l.Cleanup(func() {
		if l.Failed() {
			l.Logf("repeat with -seed %d -seeds 1\nSELECT %s FROM range(%d) t(i)\nstructured in %s by %q with %s", seed%grownSeeds, w.table.selected, w.table.rows, zone, keys, options)
		}
	})
	l.weft("SET TimeZone = '%s'", zone)
	l.speak(dialectOf(seed))
	source := l.load(w.dice, seed, fmt.Sprint(seed), w.table, func(location string) { l.structure(location, keys, options) })
	for _, y := range l.layouts(keys) {
		for _, row := range l.duck("SELECT file_index::BIGINT, file_row_group_number::BIGINT FROM read_parquet(%s, union_by_name = true) ORDER BY id", y.list()) {
			w.places[y.name] = append(w.places[y.name], [2]int64{row[0].(int64), row[1].(int64)})
		}
	}
	l.copyPlain(source)
	w.predicates = predicates{w.dice, w.table.columns, keys, func(expr string) (string, bool) {
		rows, err := l.try(fmt.Sprintf("SELECT %s::text FROM plain WHERE id = %d", expr, w.IntN(w.table.rows)))
		if err != nil || rows[0][0] == nil {
			return "", false
		}
		return rows[0][0].(string), true
	}}
	return w
}

// selection is a predicate and the rows that a plain scan finds for it.
type selection struct {
	*world
	predicate, quoted string
	rows              [][]any
}

// nextSelection passes over the predicates that a plain scan refuses. Now and then it changes the zone.
func (w *world) nextSelection() selection {
	if w.IntN(8) == 0 {
		w.weft("SET TimeZone = '%s'", w.zone())
	}
	for range 100 {
		predicate := w.predicates.next()
		// In a select list the predicate is computed for every row, with no help from statistics.
		rows, err := w.try(fmt.Sprintf("SELECT *, (%s)::boolean FROM plain", predicate))
		if err != nil {
			continue
		}
		s := selection{world: w, predicate: predicate, quoted: types.QuoteText(predicate)}
		for _, row := range rows {
			if row[len(row)-1] == true {
				s.rows = append(s.rows, row)
			}
		}
		return s
	}
	w.Fatal("a plain scan refuses every predicate")
	return selection{}
}

// ask runs a query, and returns a function that reports what is wrong with its rows.
func (s selection) ask(format string, args ...any) (rows [][]any, wrong func(string, ...any)) {
	s.Helper()
	query := fmt.Sprintf(format, args...)
	wrong = func(format string, args ...any) {
		s.Helper()
		s.Fatalf("in %s: %s\n%s", s.session.Location(), query, fmt.Sprintf(format, args...))
	}
	rows, err := s.try(query)
	if err != nil {
		wrong("%v", err)
	}
	return rows, wrong
}

// checkOthers checks all but the summary, and the slowest only on some turns.
func (s selection) checkOthers(turn int) {
	s.checkEstimate()
	s.checkHistogram()
	s.checkFrequencies()
	s.checkRollup()
	if turn%10 < 2 {
		s.checkPieces([]string{"partition", "cell"}[turn%10])
	}
}

func TestTableFunctionsEqualAPlainScan(t *testing.T) {
	t.Parallel()
	labs := []*lab{newLab(t, inMemory), newLab(t, 100_000)}
	var cases, summarized, skipped, mixed int
	// It takes half as many seeds again for the shares below to settle.
	for seed := *firstSeed; seed < *firstSeed+*seeds*3/2; seed++ {
		labs[seed%2].run(fmt.Sprint("seed ", seed), func(l *lab) {
			w := newWorld(l, seed)
			for i := range predicatesPerSeed {
				s := w.nextSelection()
				s.checkSummary()
				r := l.lastRead()
				cases, summarized, skipped = cases+1, summarized+min(1, int(r.summarized)), skipped+min(1, int(r.total-r.summarized-r.scanned))
				mixed += min(1, int(r.summarized*r.scanned))
				s.checkOthers(i)
			}
		})
	}
	t.Logf("of %d cases, %d used summaries, %d skipped cells, and %d joined summaries with a scan", cases, summarized, skipped, mixed)
	if *seeds >= quickSeeds && min(summarized, skipped, mixed) < cases/5 {
		t.Error("too few cases took the shortcuts that are under test")
	}
}
