package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
// plain, in the same order if it has an ORDER BY.
func TestShapesOfQueries(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/shapes/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no files of shapes")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { newLab(t, inMemory).playShapes(path) })
	}
	t.Run("rollups after a scatter", func(t *testing.T) { newLab(t, 100_000).playShapes("testdata/shapes/rollups.txt") })
}

func (l *lab) playShapes(path string) {
	file, err := os.ReadFile(path)
	l.check(err)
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
			l.weft("DROP TABLE IF EXISTS plain")
			l.weft("CREATE TABLE plain AS SELECT * FROM read_parquet('%s')", source)
		case verb == "run":
			if l.weft("%s", q.on("plain")); q.on("d") != text {
				l.weft("%s", q.on("d"))
			}
		case verb == "with":
			args = strings.Split(text, " | ")
		default:
			if fault := l.faultOfShape(verb, q); fault != "" {
				l.Errorf("%s:%d: %s\n%s", path, i+1, text, fault)
			}
			args = nil
		}
	}
}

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
		if field.Type.ID == types.Double {
			q.rounded[column] = rounding{}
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
