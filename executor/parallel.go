package executor

import (
	"context"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/errs"
)

// inParallel hands the numbers below count, in order, to some lanes, and stops at the first error.
func inParallel(ctx context.Context, lanes, count int, do func(ctx context.Context, lane, item int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for lane := range min(lanes, count) {
		group.Go(func() (err error) {
			// A panic would kill the process, and the task would be retried to no end.
			defer func() {
				if r := recover(); r != nil {
					err = errs.New(errs.Internal, "a task failed unexpectedly: %v", r).WithDetail("%s", debug.Stack())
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
