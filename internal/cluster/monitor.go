package cluster

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/parallel"
)

// Monitor logs and counts the comings and goings of this store's executors, and of Temporal, until ctx ends.
func (c *Cluster) Monitor(ctx context.Context) {
	interval := settleBeats * c.config.beat()
	r := &rollCall{logger: c.logger, gauges: metrics.OfCluster(), grace: interval, present: map[string]card{}}
	for ok := true; ok; ok = parallel.Pause(ctx, interval) == nil {
		var all []card
		asked, err := time.Now(), error(nil)
		if r.upSince.IsZero() {
			err = c.Check(ctx)
		}
		if err == nil {
			all, err = c.cards(ctx)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			r.miss(err)
		default:
			r.take(asked, slices.DeleteFunc(all, func(found card) bool { return found.queue() != c.queue() }))
		}
	}
}

// rollCall turns listings of the executors into events.
type rollCall struct {
	logger *slog.Logger
	gauges metrics.Cluster
	// present has the latest card of each executor that has not been reported gone, by its instance.
	present map[string]card
	// upSince is zero unless Temporal answered last time, and down is set if it did not.
	upSince time.Time
	down    bool
	// grace is how long executors get to show themselves to a Temporal that has come back.
	grace time.Duration
}

func (r *rollCall) miss(err error) {
	if !r.down {
		r.logger.Warn("jobs cannot run for now", "error", err)
	}
	r.down, r.upSince = true, time.Time{}
	r.gauges.TemporalUp.Set(0)
}

func (r *rollCall) take(now time.Time, listed []card) {
	if r.down {
		r.logger.Info("Temporal is back")
	}
	if r.down = false; r.upSince.IsZero() {
		r.upSince = now
	}
	for _, latest := range listed {
		switch _, known := r.present[latest.instance]; {
		case known:
			r.present[latest.instance] = latest
		case latest.isLive(now):
			r.present[latest.instance] = latest
			r.logger.Info("executor joined", "executor", latest.Name, "threads", latest.Threads, "memory_bytes", latest.MemoryBytes)
		}
	}
	for instance, last := range r.present {
		switch {
		case last.isFarewell():
			r.logger.Info("executor left", "executor", last.Name, "seen_at", last.SeenAt)
		case !last.isLive(now) && now.Sub(r.upSince) >= r.grace:
			r.gauges.ExecutorsLost.Inc()
			r.logger.Warn("executor lost", "executor", last.Name, "seen_at", last.SeenAt, "tasks_running", last.TasksRunning)
		default:
			continue
		}
		delete(r.present, instance)
	}
	r.gauges.Executors.Set(float64(len(r.present)))
	r.gauges.TemporalUp.Set(1)
}
