package datasets

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
)

// claims lets one statement at a time change a dataset. Between servers, the catalog's commit decides.
type claims struct {
	mu     sync.Mutex
	held   map[manifest.Name]*claim
	closed bool
}

// claim is one statement's hold on a dataset, which passes to its job if it starts one.
type claim struct {
	name manifest.Name
	// ctx ends with the statement, until detach is called, and when the service closes.
	ctx    context.Context
	cancel context.CancelCauseFunc
	detach func() bool
	// jobStarted is closed once jobID is set.
	jobID      int64
	jobStarted chan struct{}
	released   chan struct{}
}

func newClaims() *claims { return &claims{held: map[manifest.Name]*claim{}} }

func inUse(name manifest.Name, jobID int64) error {
	return errs.New(errs.ObjectInUse, "dataset %q is being changed by job %d", name.Name, jobID).
		WithHint("Wait for the job to end in weft_jobs, or stop it with CANCEL JOB %d.", jobID)
}

// claim takes a dataset that no job has, on this server or under Temporal.
func (s *Service) claim(ctx context.Context, name manifest.Name) (*claim, error) {
	c, err := s.claims.take(ctx, name)
	if err != nil || s.remote == nil {
		return c, err
	}
	if _, err := s.checkLedger(c.ctx, name); err != nil {
		defer s.claims.release(c)
		return nil, c.explain(err)
	}
	return c, nil
}

// take waits for another statement to finish, but not for a job, which may run for hours.
func (cs *claims) take(ctx context.Context, name manifest.Name) (*claim, error) {
	for ctx.Err() == nil {
		mine, other, err := cs.try(ctx, name)
		if other == nil {
			return mine, err
		}
		select {
		case <-other.jobStarted:
			return nil, inUse(name, other.jobID)
		case <-other.released:
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

func (cs *claims) try(ctx context.Context, name manifest.Name) (mine, other *claim, err error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.closed {
		return nil, nil, errs.ErrShuttingDown
	}
	if other := cs.held[name]; other != nil {
		return nil, other, nil
	}
	c := &claim{name: name, jobStarted: make(chan struct{}), released: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	c.detach = context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })
	cs.held[name] = c
	return c, nil, nil
}

// awaitRelease waits until the statement that has a dataset now is done with it, or for a pause if none on this server has it.
func (cs *claims) awaitRelease(ctx context.Context, name manifest.Name, pause time.Duration) error {
	cs.mu.Lock()
	holder := cs.held[name]
	cs.mu.Unlock()
	if holder != nil {
		return await(ctx, holder.released)
	}
	return parallel.Pause(ctx, pause)
}

func (cs *claims) release(c *claim) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.detach()
	c.cancel(nil)
	delete(cs.held, c.name)
	close(c.released)
}

func (cs *claims) names() []manifest.Name {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.Collect(maps.Keys(cs.held))
}

// close cancels every holder and waits for it.
func (cs *claims) close() {
	cs.mu.Lock()
	cs.closed = true
	var pending []*claim
	for _, c := range cs.held {
		c.cancel(errs.ErrShuttingDown)
		pending = append(pending, c)
	}
	cs.mu.Unlock()
	for _, c := range pending {
		<-c.released
	}
}

func (c *claim) passTo(jobID int64) {
	c.jobID = jobID
	close(c.jobStarted)
}

// explain prefers the reason why the claim was cancelled to whatever that broke.
func (c *claim) explain(err error) error {
	if err != nil && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}
