package cluster

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
)

// Runner runs a job.Task in JSON, and answers with a job.Stage in JSON. Once ctx ends it must stop writing, and return.
// Only a job.Abandon is run beside another task.
type Runner func(ctx context.Context, task []byte, progress func(fraction float64)) ([]byte, error)

// member is this process as an executor.
type member struct {
	*Cluster
	self    Executor
	run     Runner
	running atomic.Int32
	// streak counts the attempts that have failed since one went well.
	streak atomic.Int32
	// turn is for stepInTurn.
	turn chan struct{}
}

// Work takes tasks, one at a time, until ctx ends. It then hands back the one that it has.
func (c *Cluster) Work(ctx context.Context, self Executor, run Runner) error {
	if err := c.Check(ctx); err != nil {
		return err
	}
	if err := c.checkWritable(ctx); err != nil {
		return errs.New(errs.From(err).Code, "an executor must be able to write to the store: %w", err).WithHint("%s", errs.From(err).Hint)
	}
	// The SDK would otherwise read and hash the whole program.
	worker.SetBinaryChecksum(fmt.Sprint("weft-v", job.Protocol))
	m := &member{Cluster: c, self: self, run: run, turn: make(chan struct{}, 1)}
	ctx, leave := context.WithCancel(ctx)
	var duties sync.WaitGroup
	defer duties.Wait()
	defer leave()
	queues := []string{c.queue(), c.queue() + abandonSuffix}
	if self.GPUs > 0 {
		queues = append(queues, c.queue()+gpuSuffix)
	}
	fatal := make(chan error, len(queues))
	for _, queue := range queues {
		w := m.newWorker(queue, func(err error) { fatal <- err; leave() })
		if err := w.Start(); err != nil {
			return c.explain(err)
		}
		duties.Go(func() {
			<-ctx.Done()
			w.Stop()
		})
	}
	// Only now can the executor wait out an absence of Temporal, and only now may a job be planned for it.
	m.stayListed(ctx)
	select {
	case err := <-fatal:
		return c.explain(err)
	default:
		return nil
	}
}

func (m *member) newWorker(queue string, onFatal func(error)) worker.Worker {
	w := worker.New(m.client, queue, worker.Options{
		Identity: m.self.Name,
		// The SDK polls only while it has a free slot, so no task waits here while another executor is idle.
		MaxConcurrentActivityExecutionSize: 1,
		MaxConcurrentActivityTaskPollers:   1,
		DisableEagerActivities:             true,
		DisableWorkflowWorker:              queue != m.queue(),
		StickyScheduleToStartTimeout:       max(time.Second, m.config.HeartbeatTimeout/4),
		// A task may leave this process little of the machine, which the SDK would take for a deadlock.
		DeadlockDetectionTimeout: time.Minute,
		WorkerStopTimeout:        callTimeout,
		OnFatalError:             onFatal,
	})
	if queue == m.queue() {
		registerWorkflows(w)
	}
	step := m.step
	if m.self.GPUs > 0 && queue != m.queue()+abandonSuffix {
		step = m.stepInTurn
	}
	w.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: stepActivity})
	return w
}

func registerWorkflows(r workflowRegistry) {
	r.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: jobWorkflow})
	r.RegisterWorkflowWithOptions(runLane, workflow.RegisterOptions{Name: laneWorkflow})
}

// workflowRegistry is a worker, or Temporal's test environment.
type workflowRegistry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}
