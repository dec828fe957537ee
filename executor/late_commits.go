package executor

import (
	"context"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

const (
	// A file that is being committed may hold its last part in memory. These bound such bytes, and the number of files, for each thread.
	committingBytes, mostCommitting = 32 << 20, 16
)

// commits makes files durable while their writer goes on to its next, so that no core waits for the disk or the network.
type commits struct {
	to      store.Store
	ctx     context.Context
	cancel  context.CancelFunc
	running *errgroup.Group
	room    *semaphore.Weighted
}

func newCommits(ctx context.Context, to store.Store, limits planner.Limits) *commits {
	// Many threads with little memory share less.
	room := min(committingBytes*int64(limits.Threads), max(committingBytes, limits.WritingBytes()/2))
	c := &commits{to: to, room: semaphore.NewWeighted(room)}
	ctx, c.cancel = context.WithCancel(ctx)
	c.running, c.ctx = errgroup.WithContext(ctx)
	return c
}

// create is attempt.create, but the file is there only once wait has succeeded.
func (c *commits) create(key string, write func(store.Writer) (store.Ref, error)) (store.Ref, error) {
	out, err := c.to.Create(c.ctx, key)
	if err != nil {
		return store.Ref{}, c.explain(err)
	}
	late := &lateWriter{Writer: out, commits: c}
	defer late.Abort()
	ref, err := write(late)
	return ref, c.explain(err)
}

// explain prefers the commit that failed to whatever that cancelled.
func (c *commits) explain(err error) error {
	if err != nil && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}

func (c *commits) wait() error { return c.running.Wait() }

// abort returns once nothing is being written.
func (c *commits) abort() {
	c.cancel()
	_ = c.wait()
}

// lateWriter's Commit only starts the commit.
type lateWriter struct {
	store.Writer
	commits    *commits
	handedOver bool
}

func (w *lateWriter) Commit() (store.Ref, error) {
	c, ref := w.commits, w.Written()
	share := min(max(ref.Size, committingBytes/mostCommitting), committingBytes)
	if err := c.room.Acquire(c.ctx, share); err != nil {
		return store.Ref{}, err
	}
	w.handedOver = true
	c.running.Go(func() error {
		defer c.room.Release(share)
		defer w.Writer.Abort()
		_, err := w.Writer.Commit()
		return err
	})
	return ref, nil
}

func (w *lateWriter) Abort() {
	if !w.handedOver {
		w.Writer.Abort()
	}
}
