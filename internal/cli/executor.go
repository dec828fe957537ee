package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"time"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/procpool"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/version"
)

const tidyTimeout = time.Minute

// Executor takes tasks from Temporal until SIGINT or SIGTERM.
func Executor(ctx context.Context, config engine.Config, httpAddress string, streams Streams) (err error) {
	if config.Cluster.Address == "" || config.Store == "" {
		return errs.New(errs.InvalidParameter, "an executor needs --temporal and --store").WithHint("Give it the same ones as the server.")
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	w := &worker{logger: streams.startLog(slog.LevelInfo)}
	addons, err := addon.Open(config.Addons, nil, w.logger)
	if err != nil {
		return err
	}
	defer addons.Close()
	if w.store, err = store.Open(ctx, config.Store); err != nil {
		return err
	}
	joined, err := cluster.Open(ctx, config.Cluster, w.store, w.logger)
	if err != nil {
		return err
	}
	defer joined.Close()
	self, err := describeSelf(config)
	if err != nil {
		return err
	}
	self.GPUs = addons.Plugins.GPUs()
	if w.scratch, err = newScratch(config.Data); err != nil {
		return err
	}
	defer closeInto(w.scratch, &err)

	limits := executor.Limits{Threads: self.Threads, MemoryBytes: self.MemoryBytes, GatherBytes: config.GatherBytes}
	setup := executor.Setup{Store: w.store.Locate(""), TempDir: w.scratch.Name(), Limits: limits, Addons: addons}
	w.pool, err = procpool.Start(procpool.Config{Threads: self.Threads, MemoryBytes: self.MemoryBytes, Setup: setup.Encode(), Logger: w.logger})
	if err != nil {
		return err
	}
	defer w.pool.Close()
	stopHTTP, err := metrics.Serve(httpAddress, w.logger, func(probe context.Context) error { return cmp.Or(ctx.Err(), joined.Check(probe)) })
	if err != nil {
		return err
	}
	defer stopHTTP()
	w.logger.Info("started", "version", version.Weft())
	return joined.Work(ctx, self, w.run)
}

func describeSelf(config engine.Config) (self cluster.Executor, err error) {
	host, _ := os.Hostname()
	self.Name = fmt.Sprintf("%s-%d", cmp.Or(host, "executor"), os.Getpid())
	self.Threads = cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
	if self.MemoryBytes = config.MemoryBytes; self.MemoryBytes == 0 {
		self.MemoryBytes, err = engine.DefaultMemoryBytes()
	}
	return self, err
}

// worker runs tasks in a child process, so that a crash costs only the task.
type worker struct {
	store   store.Store
	pool    *procpool.Pool
	scratch scratch
	logger  *slog.Logger
}

func (w *worker) run(ctx context.Context, encoded []byte, progress func(float64)) ([]byte, error) {
	var task job.Task
	if err := json.Unmarshal(encoded, &task); err != nil {
		return nil, err
	}
	if task.Step == job.Abandon {
		// The child may be busy with another job.
		last, err := executor.Abandon(ctx, w.store, task.Stage)
		if err != nil {
			return nil, err
		}
		return json.Marshal(last)
	}
	answer, err := w.pool.Run(ctx, encoded, progress)
	// A child that was killed, even one whose task then went well, has left its files.
	left := w.scratch.empty()
	if err != nil && ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
		defer cancel()
		left = cmp.Or(left, executor.Tidy(ctx, w.store, task.Stage))
	}
	if left != nil {
		w.logger.Warn("could not remove a task's files", "error", left)
	}
	return answer, err
}
