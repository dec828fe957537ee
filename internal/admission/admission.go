// Package admission keeps queries from failing one another, since all draw on one pool of memory.
package admission

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/parallel"
)

const (
	// leastAtOnce large scans may always run together, so that one long query holds up no other.
	leastAtOnce = 4
	// A scan whose guess is under this part of the memory never waits.
	smallScanShare = 100
	mostRetries    = 2
	retryPause     = 200 * time.Millisecond
)

// Gate makes large scans take turns. A query holds its place only until its first rows are ready,
// so a client that reads slowly holds none.
type Gate struct {
	bytes  int64
	places *semaphore.Weighted
	// running counts the queries that are working towards their first rows, and started all that ever did.
	running, started atomic.Int64
}

// New returns a gate to so many bytes of memory.
func New(bytes int64) *Gate {
	return &Gate{bytes: bytes, places: semaphore.NewWeighted(bytes)}
}

// Run starts a query once there is room for it. If it runs out of memory beside others, they may be
// to blame, so one that is repeatable is tried again.
func (a *Gate) Run(ctx context.Context, guess int64, repeatable bool, start func() error) error {
	if guess >= a.bytes/smallScanShare {
		guess = min(guess, a.bytes/leastAtOnce)
		if a.places.Acquire(ctx, guess) != nil {
			return context.Cause(ctx)
		}
		defer a.places.Release(guess)
	}
	for retries := 0; ; retries++ {
		alone, err := a.attempt(start)
		if alone || !repeatable || retries == mostRetries || !errs.Has(err, errs.OutOfMemory) {
			return err
		}
		if err := parallel.Pause(ctx, retryPause); err != nil {
			return err
		}
	}
}

func (a *Gate) attempt(start func() error) (alone bool, err error) {
	alone, number := a.running.Add(1) == 1, a.started.Add(1)
	defer a.running.Add(-1)
	err = start()
	return alone && a.started.Load() == number, err
}
