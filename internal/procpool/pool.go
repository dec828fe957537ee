// Package procpool runs tasks in an executor process, so that one that crashes takes no connection
// with it. Tasks and results are opaque bytes.
package procpool

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/metrics"
)

const (
	maxRetries = 3
	// restartDelay keeps a child that cannot live from using up a core.
	restartDelay = 250 * time.Millisecond
)

// Config describes the executor.
type Config struct {
	Threads     int
	MemoryBytes int64
	// Setup goes to the function that was given to ServeIfChild, before a child's first task.
	Setup []byte
	// Lock, if set, is a locked file that each child holds open, so the lock lasts until the last of them has ended.
	Lock   *os.File
	Logger *slog.Logger
}

// Executor is a row of weft_executors.
type Executor struct {
	Name         string
	PID          int
	Threads      int
	MemoryBytes  int64
	TasksRunning int
	SeenAt       time.Time
}

// Pool keeps one child process, which runs one task at a time with all the threads.
type Pool struct {
	config     Config
	executable string
	// turn is held while a task runs. Go hands it on in the order of asking.
	turn chan struct{}

	mu     sync.Mutex
	child  *child
	closed bool
}

// Start starts this program again as an executor, without waiting for it. See ServeIfChild.
func Start(config Config) (*Pool, error) {
	if !childrenServe.Load() {
		return nil, errs.New(errs.Internal, "this program cannot start executors, since it has not called ServeIfChild")
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, errs.New(errs.SystemError, "could not find the program to start executors from: %w", err)
	}
	config.Threads = cmp.Or(config.Threads, runtime.NumCPU())
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	p := &Pool{config: config, executable: executable, turn: make(chan struct{}, 1)}
	go p.warm()
	return p, nil
}

// Run waits for its turn and runs a task, again in a new process if that one dies. The task's own
// error is returned as it is. If ctx ends, the process is gone by the time Run returns, so nothing
// more is written. Progress, which may be nil, is called on Run's goroutine.
func (p *Pool) Run(ctx context.Context, task []byte, progress func(fraction float64)) ([]byte, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for retries := 0; ctx.Err() == nil; retries++ {
		c, err := p.liveChild()
		if err != nil {
			return nil, err
		}
		outcome, err := c.run(ctx, p.config.Setup, task, progress)
		// After a bug, such as a panic or a fatal error in DuckDB, the process cannot be trusted.
		if err != nil || ctx.Err() != nil || outcome.failure != nil && outcome.failure.Code == errs.Internal {
			c.stop()
		}
		switch {
		case err == nil && outcome.failure == nil:
			return outcome.result, nil
		case ctx.Err() != nil:
		case err == nil:
			return nil, outcome.failure
		default:
			metrics.TaskCrashes.Inc()
			p.config.Logger.Warn("an executor died during a task", "pid", c.Cmd.Process.Pid, "status", c.Cmd.ProcessState.String(), "stderr", c.stderr.String())
			if retries == maxRetries {
				return nil, keptDying(c)
			}
		}
	}
	return nil, context.Cause(ctx)
}

func keptDying(last *child) error {
	return errs.New(errs.InsufficientResources, "the executor died %d times on the same task, last with %s", maxRetries+1, last.Cmd.ProcessState).
		WithDetail("%s", last.stderr.String()).
		WithHint("The system may have killed it for lack of memory. Lower --memory-limit or --threads, or choose a smaller partition_size.")
}

// Executors lists the child, unless it cannot be started.
func (p *Pool) Executors() []Executor {
	c, err := p.liveChild()
	if err != nil {
		return nil
	}
	pid := c.Cmd.Process.Pid
	return []Executor{{
		Name: fmt.Sprintf("local-%d", pid), PID: pid, Threads: p.config.Threads, MemoryBytes: p.config.MemoryBytes,
		TasksRunning: len(p.turn), SeenAt: time.Now(),
	}}
}

// Close ends the child, and fails any task that is running or waiting.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.child != nil {
		p.child.stop()
	}
}

// liveChild returns the child, which it replaces first if it has died.
func (p *Pool) liveChild() (*child, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errs.ErrShuttingDown
	}
	if p.child != nil && p.child.alive() {
		return p.child, nil
	}
	var err error
	for range 1 + maxRetries {
		if p.child, err = startChild(p.executable, p.config); err == nil {
			go p.replaceWhenDead(p.child)
			return p.child, nil
		}
	}
	return nil, errs.New(errs.SystemError, "could not start an executor from %q", p.executable).WithDetail("%v", err)
}

func (p *Pool) replaceWhenDead(c *child) {
	<-c.exited
	c.stop()
	time.Sleep(restartDelay)
	p.warm()
}

// warm has a child ready for the next task. If that fails, the task tries again.
func (p *Pool) warm() {
	if _, err := p.liveChild(); errs.Has(err, errs.SystemError) {
		p.config.Logger.Warn("an executor could not be started", "error", err, "cause", errs.From(err).Detail)
	}
}
