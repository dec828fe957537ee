package acceptance

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/pgwire"
)

// hintPredicates makes conditions whose constants are values of a dataset, where a wrong bound would show.
type hintPredicates struct {
	*rand.Rand
	columns []string
	values  map[string][]string
}

func (l *lab) hintPredicates(dataset string, seed uint64) hintPredicates {
	p := hintPredicates{Rand: rand.New(rand.NewPCG(seed, 0)), values: map[string][]string{}}
	for _, column := range l.weft("DESCRIBE %s", dataset) {
		name := column[0].(string)
		p.columns = append(p.columns, name)
		for _, row := range l.weft("SELECT %s::VARCHAR FROM %s WHERE %[1]s IS NOT NULL ORDER BY %[1]s, id", name, dataset) {
			p.values[name] = append(p.values[name], fmt.Sprintf("'%s'::%s", row[0], strings.Replace(column[1].(string), "FLOAT", "REAL", 1)))
		}
	}
	return p
}

func (p hintPredicates) next(depth int) string {
	if depth > 0 {
		return fmt.Sprintf([]string{"(%s AND %s)", "(%s OR %s)", "NOT (%s AND %s)", "(NOT %s AND %s)"}[p.IntN(4)], p.next(depth-1), p.next(p.IntN(depth)))
	}
	column := p.columns[p.IntN(len(p.columns))]
	if p.IntN(3) == 0 {
		column = []string{"f16", "f32", "f64", "tiny"}[p.IntN(4)]
	}
	values := p.values[column]
	i := p.IntN(len(values))
	forms := []string{
		"$C = $1", "$C <> $1", "$C < $1", "$C <= $1", "$C > $1", "$C >= $1", "$C BETWEEN $1 AND $2", "$C NOT BETWEEN $1 AND $2",
		"$C IN ($1, $2)", "$C NOT IN ($1, $2)", "$C IN ($1, NULL)", "$C IS NULL", "$C IS NOT NULL", "$C IS DISTINCT FROM $1",
		"$C IS NOT DISTINCT FROM $1", "coalesce($C, $1) = $1", "($C < $1) IS NOT TRUE", "$C::VARCHAR = $1::VARCHAR",
	}
	return "(" + strings.NewReplacer("$C", column, "$1", values[i], "$2", values[min(i+p.IntN(20), len(values)-1)]).Replace(forms[p.IntN(len(forms))]) + ")"
}

func TestArrowHintsChangeNoAnswer(t *testing.T) {
	t.Parallel()
	const seed, trialsPerSeed = 7, 20
	l := newLab(t, inMemory)
	l.pyarrow("arrow_hints.py", "write", l.dir, fmt.Sprint(seed))
	l.speak("duckdb")
	l.weft("CREATE DATASET footer FROM '%s'", l.path("footer.arrow"))
	l.weft("CREATE DATASET messages FROM '%s'", l.path("messages.arrow"))
	l.weft("CREATE TABLE plain AS SELECT * FROM footer")
	l.weft("COPY (SELECT * FROM plain ORDER BY id) TO '%s' (FORMAT arrow, STATS *, BATCH_SIZE 4)", l.path("own.arrow"))
	l.weft("CREATE DATASET own FROM '%s'", l.path("own.arrow"))

	p, datasets := l.hintPredicates("plain", seed), []string{"footer", "messages", "own"}
	const query = "SELECT count(*), sum(id * id) FROM %s WHERE %s"
	for range *seeds * trialsPerSeed {
		predicate := p.next(p.IntN(5) / 2)
		want := fmt.Sprint(l.weft(query, "plain", predicate))
		for _, dataset := range datasets {
			if got := fmt.Sprint(l.weft(query, dataset, predicate)); got != want {
				t.Fatalf("%s WHERE %s: got %s, want %s", dataset, predicate, got, want)
			}
		}
	}

	for _, dataset := range datasets {
		for _, column := range p.columns {
			values := p.values[column]
			l.weft(query, dataset, column+" = "+values[len(values)/4])
			if read := l.lastRead(); read.scanned > read.total/2 {
				t.Errorf("the hints of %s in %s left %d batches of %d", column, dataset, read.scanned, read.total)
			}
		}
	}
}

func TestBadArrowHintsAreIgnoredAloud(t *testing.T) {
	t.Parallel()
	var notices []string
	l := newLabFor(t, inMemory, func(n pgwire.Notice) { notices = append(notices, n.Message) })
	l.pyarrow("arrow_hints.py", "write", l.dir, "1")
	l.weft("COPY (SELECT i AS n FROM generate_series(0, 25, 5) i) TO '%s' (STATS (n), BATCH_SIZE 2)", l.path("own.arrow"))
	l.pyarrow("arrow_hints.py", "reverse", l.path("own.arrow"), l.path("bad_copy.arrow"))
	paths, _ := filepath.Glob(l.path("bad_*.arrow"))
	if len(paths) != 9 {
		t.Fatalf("found %v", paths)
	}
	for _, path := range paths {
		l.weft("CREATE OR REPLACE DATASET bad FROM '%s'", path)
		for _, pruning := range []string{"on", "on", "off"} {
			l.weft("SET weft.pruning = %s", pruning)
			notices = nil
			got := fmt.Sprint(l.weft("SELECT n FROM bad WHERE n = 25 UNION ALL SELECT n FROM bad WHERE n = 15 ORDER BY 1"))
			told := len(notices) == 1 && strings.Contains(notices[0], path) && strings.Contains(notices[0], `column "n"`)
			if got != "[[15] [25]]" || pruning == "on" && !told || pruning == "off" && len(notices) > 0 {
				t.Errorf("%s with pruning %s: got %s and the notices %q", path, pruning, got, notices)
			}
		}
	}
}
