// Package parallel shares numbered work among goroutines.
package parallel

import (
	"context"
	"runtime/debug"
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
			defer func() {
				if r := recover(); r != nil {
					err = errs.New(errs.Internal, "a step failed unexpectedly: %v", r).WithDetail("%s", debug.Stack())
				}
			}()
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
