package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// Each line of a file in testdata/shapes is a comment, or "verb: text":
//
//	rows        a select list over i, from 0 to 5999
//	structure   the rest of a STRUCTURE statement, which makes the dataset d and the table plain from those rows
//	run         a statement, once for each of d and plain if it has $T
//	with        the next query's parameters, separated by |
//	fails       a query that both d and plain refuse
//
// Any other verb is how a query must be answered, as howAnswered names it. It must give the same on d as on
// plain, in the same order if it has an ORDER BY. A query is tried in both dialects, unless one comes before its verb.
func TestShapesOfQueries(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/shapes/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no files of shapes")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { newLab(t, inMemory).playShapes(path, dialects) })
	}
	t.Run("rollups after a scatter", func(t *testing.T) { newLab(t, 100_000).playShapes("testdata/shapes/rollups.txt", dialects[:1]) })
}

func (l *lab) playShapes(path string, dialects []string) {
	file, err := os.ReadFile(path)
	must.Check(l, err)
	var source string
	var args []string
	for i, line := range strings.Split(string(file), "\n") {
		verb, text, _ := strings.Cut(line, ": ")
		switch q := (query{text: text, args: args, ordered: strings.Contains(text, "ORDER BY")}); {
		case line == "" || line[0] == '#':
		case verb == "rows":
			source = l.write(fmt.Sprint("line", i), 6000, text)
		case verb == "structure":
			l.weft("STRUCTURE DATASET d FROM '%s' %s", source, text)
			l.copyPlain(source)
		case verb == "run":
			if l.weft("%s", q.on("plain")); q.on("d") != text {
				l.weft("%s", q.on("d"))
			}
		case verb == "with":
			args = strings.Split(text, " | ")
		default:
			spoken := dialects
			if dialect, how, found := strings.Cut(verb, " "); found {
				spoken, verb = []string{dialect}, how
			}
			for _, dialect := range spoken {
				l.speak(dialect)
				if fault := l.faultOfShape(verb, q); fault != "" {
					l.Errorf("%s:%d in %s: %s\n%s", path, i+1, dialect, text, fault)
				}
			}
			l.speak("postgres")
			args = nil
		}
	}
}

var spreadName = regexp.MustCompile("^(var|stddev)")

func (l *lab) faultOfShape(how string, q query) string {
	want, plainErr := l.answerOf(q, "plain")
	got, err := l.answerOf(q, "d")
	if how == "fails" && err != nil && plainErr != nil {
		return ""
	}
	if how == "fails" || err != nil || plainErr != nil {
		return fmt.Sprintf("the error is %v, and that of a plain scan %v", err, plainErr)
	}
	q.rounded = map[int]rounding{}
	for column, field := range want.fields {
		if spread := spreadName.MatchString(field.Name); field.Type.ID == types.Double || spread {
			q.rounded[column] = rounding{spread: spread}
		}
	}
	if fault := q.difference(got, want); fault != "" {
		return fault
	}
	if actual := l.howAnswered(); actual != how {
		return fmt.Sprintf("it was %s, want %s", actual, how)
	}
	return ""
}

func TestAnArrayOfThousandsOfKeysPrunes(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	source := l.write("source", 30_000, "i AS id, i::INT AS small, 'r' || (100000 + i) AS rider")
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY id WITH (row_group_size = 3000)", source)
	l.copyPlain(source)
	for column, form := range map[string]string{"id": "%d", "small": "%d", "rider": "r1%05d"} {
		keys := make([]string, 5000)
		for i := range keys {
			keys[i] = fmt.Sprintf(form, 2*i)
		}
		q := query{text: "SELECT id FROM $T WHERE " + column + " = ANY ($1)", args: []string{"{" + strings.Join(keys, ",") + "}"}}
		if fault := l.faultOfShape("pruned", q); fault != "" {
			t.Errorf("%s\n%s", q.text, fault)
		}
	}
}

func TestARollupOfQuotients(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY id", l.write("source", 4, "i AS id, [1, 100000000][i % 2 + 1]::BIGINT AS size"))
	for dialect, want := range map[string]string{
		// The key is 1 in some rows and 1.0 in others.
		"postgres": "[[1 4 2.00000000000000000000 0.5 2 0.5]]",
		"duckdb":   "[[1 4 2 0.5 3 0.75]]",
	} {
		l.speak(dialect)
		got := l.weft(`SELECT k, row_count, m_sum, m_avg, n_sum::int, n_avg
			FROM dataset_rollup('d', 'round(size / size, (size %% 2)::int) AS k', 'id / 3.0 AS m, id / 2 AS n')`)
		if fmt.Sprint(got) != want {
			t.Errorf("in %s the rollup is %v, want %s", dialect, got, want)
		}
	}
}

// howAnswered names the shortcuts that the last query took, in all its reads together.
func (l *lab) howAnswered() string {
	summarized, skipped := l.lastShortcuts()
	scans := len(l.weft("SELECT 1 FROM weft_last_query WHERE cells_scanned > 0")) > 0
	switch {
	case summarized > 0 && scans:
		return "mixed"
	case summarized > 0:
		return "summarized"
	case !scans:
		return "skipped"
	case skipped > 0:
		return "pruned"
	}
	return "scanned"
}
