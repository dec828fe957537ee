package acceptance

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/types"
)

const queriesPerSeed, quickQueries = 150, 600

var queryCount = flag.Int("queries", quickQueries, "how many random queries are compared with a plain scan")

// dashboardTable is a random table with what dashboards use: a time, two keys of few values, and two numbers with no NULL.
func (d dice) dashboardTable() randomTable {
	t := d.table()
	times := slices.DeleteFunc(slices.Clone(columnKinds), func(c columnKind) bool { return c.family != calendar })
	moment := pick(d, append(times, times[1:]...)...)
	moment.name = "moment"
	for _, c := range []columnKind{
		{"kind", types.Of(types.Varchar), text, []string{"['a', 'b', 'c', 'A'][n % 7 % 4 + 1]", "['a', 'b', 'c'][n // 34000 + 1]"}, []string{"", "a "}},
		{"grade", types.Of(types.Integer), number, []string{"n % 7 % 4", "n // 25000"}, []string{"-1"}},
		moment,
	} {
		t.columns, t.selected = append(t.columns, c), t.selected+", "+d.column(c, t.rows)
	}
	t.columns = append(t.columns, columnKind{name: "amount", typ: types.DecimalOf(9, 2), family: number}, columnKind{name: "tally", typ: types.Of(types.Integer), family: number})
	t.selected += ", ((hash(i, 1) % 10000) / 100 - 10)::DECIMAL(9, 2) AS amount, (hash(i, 2) % 500)::INT AS tally"
	return t
}

// structureAtRandom makes d and plain, and returns their table, the keys and the expressions of SUMMARIZE BY.
func (l *lab) structureAtRandom(d dice, seed uint64, t randomTable) (_ randomTable, keys []key, entries []string) {
	keys = d.keys(t)
	options := fmt.Sprint("row_group_size = ", pick(d, 60, 150, 400))
	if byTime := func(k key) bool { return strings.Contains(strings.Join(k, ""), "moment") }; d.IntN(6) > 0 {
		keys = slices.DeleteFunc(keys, byTime)
		keys = append([]key{{"moment"}}, keys[:min(len(keys), pick(d, 0, 1, 1, 1, 2))]...)
		options += pick(d, "", "", ", time_grain = hour", ", time_grain = day", ", time_grain = week", ", time_grain = month") + pick(d, "", "", ", time_zone = '"+d.zone()+"'")
	}
	var written []string
	for i, k := range keys {
		written = append(written, fmt.Sprintf("(%s) AS k%d", strings.Join(k, ", "), i))
	}
	summarize := pick(d, "", "kind", "kind, grade", "kind, grade", "(kind, grade)", "(kind, grade)", "(kind, grade)", "kind, grade % 2 AS odd", "upper(kind) AS loud, grade")
	if summarize != "" {
		entries = strings.Split(strings.NewReplacer(" AS odd", "", " AS loud", "", "(kind, grade)", "kind, grade").Replace(summarize), ", ")
		summarize = " SUMMARIZE BY " + summarize
	}
	name, zone := fmt.Sprint("queries", seed), d.zone()
	if seed >= grownSeeds {
		t = d.withLateColumns(t)
	}
	clauses := fmt.Sprintf("PARTITION BY %s%s WITH (%s)", strings.Join(written, ", "), summarize, options)
	l.Cleanup(func() {
		if l.Failed() {
			l.Logf("repeat with -seed %d -queries %d\nSELECT %s FROM range(%d) t(i)\nin %s: %s", seed%grownSeeds, queriesPerSeed, t.selected, t.rows, zone, clauses)
		}
	})
	l.weft("SET TimeZone = '%s'", zone)
	l.speak(dialectOf(seed))
	l.weft("DROP DATASET IF EXISTS d CASCADE")
	l.copyPlain(l.load(d, seed, name, t, func(location string) { l.weft("STRUCTURE DATASET d FROM '%s' %s", location, clauses) }))
	for _, relation := range []string{"d", "plain"} {
		l.weft("CREATE VIEW %s_view AS SELECT *, moment::date AS day FROM %[1]s WHERE grade IS DISTINCT FROM 0", relation)
	}
	return t, keys, entries
}

// newQueries makes one seed's dataset, and a generator that now and then changes the connection's zone.
func (l *lab) newQueries(seed uint64) queries {
	d := newDice(seed)
	t := d.dashboardTable()
	t, keys, entries := l.structureAtRandom(d, seed, t)
	g := queries{dice: d, columns: t.columns, entries: entries, largest: map[string]float64{}}
	for _, c := range t.columns {
		if c.family == number {
			g.largest[c.name] = l.weft("SELECT coalesce(max(abs(%s::float8)) FILTER (WHERE isfinite(%[1]s::float8)), 0) + 1 FROM plain", c.name)[0][0].(float64)
		}
	}
	moments := append(l.weft("SELECT moment::timestamp::text FROM plain WHERE isfinite(moment) AND id %% 20 = 0 ORDER BY id"), []any{"2024-01-01 00:00:00"})
	g.moment = func() string { return pick(d, moments...)[0].(string) }

	p := predicates{d, t.columns, keys, func(expr string) (string, bool) {
		rows, err := l.try(fmt.Sprintf("SELECT %s::text FROM plain WHERE id = %d", expr, d.IntN(t.rows)))
		if err != nil || rows[0][0] == nil {
			return "", false
		}
		return rows[0][0].(string), true
	}}
	// Making a predicate takes several queries, so each is used a few times.
	var made []string
	g.predicate = func() string {
		for fresh := len(made) == 0 || d.IntN(8) == 0; fresh; {
			next := p.next()
			// The padded row keeps DuckDB from deciding IS NULL by the table's statistics, which would hide an overflow.
			const padded = "(SELECT plain.* FROM plain FULL JOIN (SELECT 1 AS one) AS pad ON false) AS plain"
			if _, err := l.try(fmt.Sprintf("SELECT (list((%s)::boolean))[1] FROM %s", next, padded)); err == nil {
				made, fresh = append(made, next), false
			}
		}
		return pick(d, made[max(0, len(made)-8):]...)
	}
	return g
}

// shortcuts counts queries by what they did.
type shortcuts struct{ compared, refused, summarized, pruned atomic.Int64 }

func (l *lab) compareRandomQueries(seed uint64, count int, did *shortcuts) {
	g := l.newQueries(seed)
	for compared, refused := 0, 0; compared < count; {
		if compared > queriesPerSeed/2 && g.IntN(20) == 0 {
			l.weft("SET TimeZone = '%s'", g.zone())
		}
		q := g.next()
		want, err := l.answerOf(q, "plain")
		if err != nil {
			did.refused.Add(1)
			if refused++; refused > count {
				l.Fatalf("a plain scan refuses most queries, such as %s\n%v", q.on("plain"), err)
			}
			continue
		}
		got, err := l.answerOf(q, "d")
		fault := fmt.Sprint(err)
		if err == nil {
			fault = q.difference(got, want)
		}
		if fault != "" {
			l.Errorf("seed %d, in %s: %s %q\n%s", seed, l.session.Location(), q.on("d"), q.args, fault)
		}
		summarized, skipped := l.lastShortcuts()
		compared++
		did.compared.Add(1)
		did.summarized.Add(min(1, summarized))
		did.pruned.Add(min(1, skipped))
	}
}

// lastShortcuts counts the cells that the last query summarized and skipped.
func (l *lab) lastShortcuts() (summarized, skipped int64) {
	for _, row := range l.weft("SELECT cells_summarized, cells_total - cells_summarized - cells_scanned FROM weft_last_query") {
		summarized, skipped = summarized+row[0].(int64), skipped+row[1].(int64)
	}
	return summarized, skipped
}

func (l *lab) createKinds() {
	l.weft("CREATE TABLE kinds (name text, label text, weight int)")
	l.weft("INSERT INTO kinds VALUES ('a', 'x', 1), ('a', 'y', 2), ('b', 'x', 2), ('b', 'x', 2), (NULL, 'z', 3), ('c', NULL, NULL), ('none', 'z', 9)")
}

// For a long run: go test ./internal/acceptance -run PlainSQL -v -timeout 0 -queries 100000
func TestPlainSQLEqualsAPlainScan(t *testing.T) {
	t.Parallel()
	var did shortcuts
	// Half of the datasets are structured through a scatter. The group returns once both halves have run.
	t.Run("seeds", func(t *testing.T) {
		for half, gatherBytes := range []int64{inMemory, 100_000} {
			t.Run([]string{"even", "odd"}[half], func(t *testing.T) {
				t.Parallel()
				l := newLab(t, gatherBytes)
				l.createKinds()
				for seed, left := *firstSeed, *queryCount; left > 0; seed, left = seed+1, left-queriesPerSeed {
					if int(seed%2) == half {
						l.run(fmt.Sprint(seed), func(l *lab) { l.compareRandomQueries(seed, min(left, queriesPerSeed), &did) })
					}
				}
			})
		}
	})
	compared, summarized, pruned := did.compared.Load(), did.summarized.Load(), did.pruned.Load()
	t.Logf("of %d queries, %d used summaries and %d skipped cells; %d more were passed over since a plain scan refuses them", compared, summarized, pruned, did.refused.Load())
	if compared >= quickQueries && min(summarized, pruned) < compared/5 {
		t.Error("too few queries took the shortcuts that are under test")
	}
}
