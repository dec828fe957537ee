// Package parallel shares numbered work among goroutines.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/errs"
)

// Each hands the numbers below count, in order, to some lanes, and stops at the first error.
func Each(ctx context.Context, lanes, count int, do func(ctx context.Context, lane, item int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for lane := range min(lanes, count) {
		group.Go(func() (err error) {
			// The caller's own recovery does not reach this goroutine, and a panic would kill the process.
			defer errs.Recover(&err, "a step")
			for item := int(next.Add(1)) - 1; item < count && err == nil; item = int(next.Add(1)) - 1 {
				if err = ctx.Err(); err == nil {
					err = do(ctx, lane, item)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// InOrder fetches a batch of things at a time, and uses them one by one.
func InOrder[T any](ctx context.Context, batch, count int, fetch func(context.Context, int) (T, error), use func(int, T) error) error {
	for first := 0; first < count; first += batch {
		fetched, err := Map(ctx, batch, min(batch, count-first), func(ctx context.Context, i int) (T, error) { return fetch(ctx, first+i) })
		for i := 0; i < len(fetched) && err == nil; i++ {
			err = use(first+i, fetched[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Map is Each for work that has a result.
func Map[T any](ctx context.Context, lanes, count int, fetch func(context.Context, int) (T, error)) ([]T, error) {
	fetched := make([]T, count)
	return fetched, Each(ctx, lanes, count, func(ctx context.Context, _, i int) (err error) {
		fetched[i], err = fetch(ctx, i)
		return err
	})
}
