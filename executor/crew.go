package executor

import (
	"context"
	"sync/atomic"

	"github.com/weftdb/weft/internal/parallel"
)

// crew is the workers that write one partition at a time.
type crew struct {
	own []*worker
	// idle has those of the crews that have no partition left to start. Without their help, a task's last partition would have one thread.
	idle chan *worker
}

func (c crew) retire() {
	for _, w := range c.own {
		c.idle <- w
	}
}

// eachField shares a partition's fields among the crew, and any workers that are or become idle.
func (c crew) eachField(ctx context.Context, fields int, do func(w *worker, field int) error) error {
	var taken atomic.Int64
	allTaken, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	return parallel.Each(ctx, cap(c.idle), cap(c.idle), func(ctx context.Context, _, lane int) (err error) {
		defer stopWaiting()
		var w *worker
		if lane < len(c.own) {
			w = c.own[lane]
		} else {
			select {
			case w = <-c.idle:
				defer func() { c.idle <- w }()
				w.shareMeasures(c.own[0])
			case <-allTaken.Done():
				return nil
			}
		}
		for field := int(taken.Add(1) - 1); field < fields && err == nil; field = int(taken.Add(1) - 1) {
			if err = context.Cause(ctx); err == nil {
				err = do(w, field)
			}
		}
		return err
	})
}
