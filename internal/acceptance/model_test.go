package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const modelSteps, queriesPerStep = 20, 5

var modelSeeds = flag.Int("models", 3, "how many random histories of a dataset are compared with its source")

// model is what the dataset d should hold as its source changes. The table plain is given the same rows by a scan of the files.
type model struct {
	*changingSource
	generator queries
	// structure is the statement that structures d, and settings restore the session.
	structure, settings string
	structured          bool
	// held are the files whose rows d has, and kept says which of them have gone.
	held     map[int]edition
	kept     map[int]bool
	hasExtra bool
	history  []string
}

func newModel(l *lab, seed uint64) *model {
	g := l.newQueries(seed)
	// These are made while plain has every row, so that they fail on none.
	var predicates []string
	for range 25 {
		predicates = append(predicates, g.predicate())
	}
	g.predicate = func() string { return pick(g.dice, predicates...) }
	s := &changingSource{lab: l, dice: g.dice, pool: l.path(fmt.Sprintf("queries%d.parquet", seed)), files: map[int]edition{}, narrowEditions: 3 + g.IntN(10)}
	s.poolRows = int(l.weft("SELECT count(*) FROM plain")[0][0].(int64))
	if s.location = l.path(path.Dir(s.key(0))); l.bucket != nil {
		s.location = l.bucket.URL + "/" + path.Dir(s.key(0))
	}
	m := &model{changingSource: s, generator: g, kept: map[int]bool{}}
	m.structure = regexp.MustCompile(` FROM '[^']*'`).ReplaceAllString(l.weft("SELECT definition FROM weft_datasets")[0][0].(string), "")
	m.settings = l.weft("SHOW TimeZone")[0][0].(string) + " " + dialectOf(seed)
	l.Cleanup(func() {
		if l.Failed() {
			l.Logf("repeat with -seed %d -models 1\n%s", seed, strings.Join(m.history, "\n"))
		}
	})
	m.writeSlot(0)
	m.held = maps.Clone(m.files)
	l.weft("DROP DATASET d CASCADE")
	l.weft("CREATE DATASET d FROM '%s'", s.location)
	if seed%4 != 3 {
		m.restructure()
	}
	return m
}

func (m *model) note(format string, args ...any) {
	m.history = append(m.history, fmt.Sprintf(format, args...))
}

func (m *model) changeSource() {
	slot, anyFile := anyOf(m.dice, m.files)
	gone, anyKept := anyOf(m.dice, m.kept)
	switch form := m.IntN(12); {
	case form < 2 && anyFile:
		m.note("remove %d", slot)
		m.remove(slot)
	case form == 2 && anyFile:
		m.note("replace %d", slot)
		m.writeSlot(slot)
	case form < 6 && anyKept:
		m.note("bring back %d", gone)
		m.put(gone, m.held[gone])
	case form == 6 && m.IntN(4) == 0:
		m.note("remove all")
		for slot := range m.files {
			m.remove(slot)
		}
	default:
		slot = m.freeSlot()
		m.note("add %d", slot)
		m.writeSlot(slot)
	}
}

func (m *model) version() any { return m.weft("SELECT version FROM weft_datasets")[0][0] }

// takeIn runs a statement that reads the source. keeps says whether the rows of a file that has gone are to stay.
func (m *model) takeIn(statement string, refusesGone bool, keeps func(slot int) bool) (done bool) {
	held, kept := maps.Clone(m.files), map[int]bool{}
	var newlyGone, loses bool
	for slot, e := range m.held {
		switch now, there := m.files[slot]; {
		case e.rows == 0:
		case there:
			loses = loses || now != e
		case keeps(slot):
			held[slot], kept[slot], newlyGone = e, true, newlyGone || !m.kept[slot]
		default:
			loses = true
		}
	}
	before := m.version()
	_, err := m.try(statement)
	m.note("%s: %v", statement, err)
	mustFail := newlyGone && (refusesGone || !m.structured)
	// Whether kept rows share a segment with those that must go is not the model's to know.
	mayFail := loses && len(kept) > 0 && errs.Has(err, errs.WrongState)
	switch {
	case mustFail != (err != nil) && !mayFail:
		m.Fatalf("%s gave %v", statement, err)
	case err != nil && m.version() != before:
		m.Fatalf("%s failed, but made a version", statement)
	case err != nil:
		return false
	}
	if unchanged := maps.Equal(held, m.held) && maps.Equal(kept, m.kept); strings.HasPrefix(statement, "REFRESH") && unchanged != (m.version() == before) {
		m.Fatalf("%s went from version %v to %v", statement, before, m.version())
	}
	m.held, m.kept = held, kept
	for _, e := range held {
		m.hasExtra = m.hasExtra || e.hasExtra && e.rows > 0
	}
	return true
}

func (m *model) refresh() bool {
	missing := pick(m.dice, "error", "drop", "keep", "keep")
	return m.takeIn(fmt.Sprintf("REFRESH DATASET d WITH (missing = %s)", missing), missing == "error", func(int) bool { return missing != "drop" })
}

func (m *model) restructure() {
	if m.takeIn(m.structure, false, func(slot int) bool { return m.kept[slot] }) {
		m.structured = true
	}
}

func (m *model) step() {
	for range pick(m.dice, 0, 1, 1, 1, 2) {
		m.changeSource()
	}
	// With no layouts, a dataset cannot be read while its source is ahead of it.
	for !m.refresh() && !m.structured {
	}
	var statement string
	switch m.IntN(12) {
	case 0, 1:
		statement = "CREATE INDEX IF NOT EXISTS " + pick(m.dice, "by_id ON d (id) INCLUDE (tally)", "by_tally ON d (tally, grade)")
	case 2:
		statement = "DROP INDEX IF EXISTS by_tally"
	case 3, 4:
		statement = "VACUUM DATASET d RETAIN '0 seconds'"
	case 5:
		m.note("restart")
		m.restart()
		zone, dialect, _ := strings.Cut(m.settings, " ")
		m.weft("SET TimeZone = '%s'", zone)
		m.speak(dialect)
	case 6:
		// The definition's columns are sure to be there only while the source has not changed.
		if maps.EqualFunc(m.files, m.held, func(a, b edition) bool { return a == b }) || len(m.kept) > 0 {
			m.restructure()
		}
	}
	if statement != "" {
		m.note("%s", statement)
		m.weft("%s", statement)
	}
	m.compare()
}

func (m *model) scanIntoPlain() {
	m.speak("duckdb")
	m.weft("DROP TABLE IF EXISTS plain CASCADE")
	m.weft("CREATE TABLE plain AS SELECT * FROM d LIMIT 0")
	for _, slot := range slices.Sorted(maps.Keys(m.held)) {
		if e := m.held[slot]; e.rows > 0 {
			m.weft("INSERT INTO plain BY NAME SELECT * FROM read_parquet('%s')", e.copy)
		}
	}
	m.speak(strings.Fields(m.settings)[1])
	m.weft("DROP VIEW IF EXISTS d_view")
	for _, relation := range []string{"d", "plain"} {
		m.weft("CREATE VIEW %s_view AS SELECT *, moment::date AS day FROM %[1]s WHERE grade IS DISTINCT FROM 0", relation)
	}
}

func (m *model) compare() {
	m.scanIntoPlain()
	asked := []query{
		{text: "SELECT * FROM $T ORDER BY id", ordered: true},
		{text: fmt.Sprintf("SELECT id, tally, kind FROM $T WHERE id IN (%d, %d, %d)", m.IntN(m.poolRows), m.IntN(m.poolRows/3), m.IntN(m.poolRows/9))},
		{text: fmt.Sprintf("SELECT id, grade FROM $T WHERE tally = %d", m.IntN(500))},
	}
	if m.hasExtra {
		asked = append(asked, query{text: "SELECT kind, count(extra), min(extra), max(extra), sum(extra::float8) FROM $T GROUP BY kind"},
			query{text: "SELECT count(*), max(id) FROM $T WHERE extra " + pick(m.dice, "IS NULL", "IS NOT NULL", "> 100", "<> 3")})
	}
	for range queriesPerStep {
		asked = append(asked, m.generator.next())
	}
	for i, q := range asked {
		want, err := m.answerOf(q, "plain")
		if err != nil && i > 0 {
			continue
		}
		must.Check(m, err)
		got, err := m.answerOf(q, "d")
		fault := fmt.Sprint(err)
		if err == nil {
			fault = q.difference(got, want)
		}
		if fault != "" {
			m.Fatalf("%s %q\n%s", q.on("d"), q.args, fault)
		}
	}
	const where = "id % 1000 < 700 AND grade < 3"
	got := fmt.Sprint(m.weft("SELECT row_count, null_count, min, max FROM dataset_summary('d', predicate => '%s') WHERE column_name = 'tally'", where))
	if want := fmt.Sprint(m.weft("SELECT count(*), count(*) - count(tally), min(tally)::text, max(tally)::text FROM plain WHERE %s", where)); got != want {
		m.Fatalf("dataset_summary gave %s, not %s", got, want)
	}
}

// For a long run: go test ./internal/acceptance -run ChangingSource -timeout 0 -models 200
func TestADatasetFollowsItsChangingSource(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+uint64(*modelSeeds); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			var bucket *testenv.Bucket
			if seed%5 == 2 {
				bucket = testenv.S3(t)
			}
			m := newModel(openLab(t, bucket, engine.Config{GatherBytes: []int64{inMemory, 100_000}[seed%2]}, nil), seed)
			for range modelSteps {
				m.step()
			}
		})
	}
}
