package acceptance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestQueriesDuringRefreshSeeOneVersion(t *testing.T) {
	t.Parallel()
	const rounds, fileRows = 6, 500
	l := newLab(t, inMemory)
	must.Check(l, os.Mkdir(l.path("lake"), 0o777))
	// Round r replaces one file and adds another, so that its version has r+1 files and no row of an earlier round in file 0.
	arrive := func(round int) {
		l.write("lake/0", fileRows, fmt.Sprintf("i AS id, 0 AS file, %d AS round", round))
		l.write(fmt.Sprint("lake/", round), fileRows, fmt.Sprintf("i AS id, %d AS file, %[1]d AS round", round))
	}
	arrive(0)
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY id, file", l.path("lake"))
	l.weft("CREATE INDEX ON d (id)")

	reader, refreshed, failure := l.connect(), make(chan struct{}), make(chan error)
	go func() {
		for {
			rows, err := reader.try(`SELECT (SELECT min(round) FROM d WHERE file = 0), (SELECT count(*) FROM d),
				(SELECT count(*) FROM d WHERE id = 7), (SELECT max(round + id % 1) FROM d)`)
			if err == nil {
				round := rows[0][0].(int64)
				if got, want := fmt.Sprint(rows[0]), fmt.Sprint([]int64{round, (round + 1) * fileRows, round + 1, round}); got != want {
					err = fmt.Errorf("a query saw %s, not %s", got, want)
				}
			}
			select {
			case <-refreshed:
			default:
				if err == nil {
					continue
				}
			}
			failure <- err
			return
		}
	}()
	var err error
	for round := 1; round <= rounds && err == nil; round++ {
		arrive(round)
		_, err = l.try("REFRESH DATASET d")
	}
	close(refreshed)
	must.Check(l, errors.Join(err, <-failure))
}

func TestConcurrentInsertsTakeTurns(t *testing.T) {
	t.Parallel()
	const writers, each = 4, 2
	for _, making := range []string{"CREATE DATASET d AS SELECT 0 AS id", "STRUCTURE DATASET d AS (SELECT 0 AS id) PARTITION BY id"} {
		l := newLab(t, inMemory)
		l.weft("%s", making)
		sessions := make([]*lab, writers)
		for i := range sessions {
			sessions[i] = l.connect()
		}
		must.Check(l, parallel.Each(t.Context(), writers, writers*each, func(_ context.Context, lane, i int) error {
			_, err := sessions[lane].try(fmt.Sprintf("INSERT INTO d VALUES (%d)", i+1))
			return err
		}))
		// Nine rows are in a segment of eight and a segment of one.
		got := fmt.Sprint(l.weft("SELECT count(*), count(DISTINCT id), max(id) FROM d"), l.weft("SELECT version FROM weft_datasets"))
		l.weft("SELECT * FROM d")
		if cells := l.lastRead().total; got != "[[9 9 8]] [[9]]" || cells != 2 {
			t.Errorf("after %s: %s, in %d cells", making, got, cells)
		}
	}
}

func TestAMergeReadsALayoutThatIsSound(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	spoil := func(layout string) {
		path := l.weft("SELECT min(file) FROM dataset_cells('d') WHERE layout = '%s'", layout)[0][0].(string)
		data, err := os.ReadFile(path)
		must.Check(l, err)
		data[20] ^= 1
		must.Check(l, errors.Join(os.Remove(path), os.WriteFile(path, data, 0o666)))
	}
	l.weft("STRUCTURE DATASET d AS (SELECT i AS a, -i AS b FROM generate_series(1, 100) i) PARTITION BY a, b")
	spoil("a/b")
	l.weft("INSERT INTO d SELECT i, -i FROM generate_series(101, 200) i")
	if got := fmt.Sprint(l.weft("SELECT count(*) FROM d WHERE a + b = 0")); got != "[[200]]" {
		t.Errorf("the merged segment has %s rows", got)
	}
	spoil("a/b")
	spoil("b/a")
	if _, err := l.try("INSERT INTO d SELECT i, -i FROM generate_series(201, 400) i"); !errs.Has(err, errs.DataCorrupted) {
		t.Errorf("a merge of damaged layouts gave %v", err)
	}
}
