package bench

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/pgwire"
)

type countingStore struct {
	store.Store
	reads *atomic.Int64
}

func (s countingStore) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	s.reads.Add(1)
	return s.Store.ReadAt(ctx, key, into, offset)
}

// readsAfterSelect counts the reads that LIMIT, EXPLAIN and dataset_estimate add to those of two queries of one window.
func readsAfterSelect(t *testing.T, partitions int) int64 {
	b, dir := &bench{Options: Options{Partitions: partitions}, scratch: t.TempDir()}, t.TempDir()
	from := must.Checked(b.generateStore(t.Context(), dir))(t)
	var reads atomic.Int64
	e := must.Checked(engine.Open(engine.Config{Data: t.TempDir(), Store: dir, Threads: 1, MemoryBytes: 1e9,
		WrapStore: func(s store.Store) store.Store { return countingStore{s, &reads} }}))(t)
	session := must.Checked(e.Connect(t.Context(), pgwire.Client{}))(t)
	defer func() { must.Check(t, errors.Join(session.Close(), e.Close())) }()
	run := func(text string) {
		result := must.Checked(session.Execute(t.Context(), must.Checked(session.Parse(t.Context(), text))(t)[0], nil))(t)
		for _, err := result.Next(); !errors.Is(err, io.EOF); _, err = result.Next() {
			must.Check(t, err)
		}
		must.Check(t, result.Close())
	}

	window := inWindow(from)
	queries := []string{"SELECT sum(amount) FROM events WHERE " + window, "SELECT id FROM events WHERE " + window}
	for _, query := range queries {
		run(query)
	}
	if reads.Swap(0) == 0 {
		t.Fatal("the queries' reads were not counted")
	}
	for _, query := range append(queries, queries[1]+" LIMIT 3", queries[1]+" ORDER BY at DESC LIMIT 3") {
		run(query)
		run("EXPLAIN " + query)
	}
	run("SELECT * FROM dataset_estimate('events', predicate => $$" + window + "$$)")
	return reads.Load()
}

func TestPlanningAWindowReadsNoMoreOfALargerIndex(t *testing.T) {
	t.Parallel()
	if few, many := readsAfterSelect(t, 3000), readsAfterSelect(t, 9000); many > few {
		t.Errorf("it took %d reads among 3,000 partitions, and %d among 9,000", few, many)
	}
}
