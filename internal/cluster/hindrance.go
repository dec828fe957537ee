package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/metrics"
)

// The phases of a job that cannot go on for now.
const (
	awaitingExecutors = "waiting for executors"
	awaitingTemporal  = "waiting for Temporal"
)

func (f *follower) countExecutors(ctx context.Context) {
	if f.hindrance == "" && time.Since(f.countedAt) < f.config.beat() {
		return
	}
	f.countedAt = time.Now()
	switch serving, _, err := f.roster(ctx, f.record.Queue); {
	case err != nil:
	case len(serving) == 0 && f.foreign:
		f.hinder(awaitingExecutors, fmt.Sprintf("job %d was started on the store at another location, where no executor is running; CANCEL JOB frees its dataset", f.record.ID))
	case len(serving) == 0:
		f.hinder(awaitingExecutors, fmt.Sprintf("no executor is running; job %d goes on when one starts", f.record.ID))
	default:
		if f.announced {
			f.logger.Info("job goes on", "job", f.record.ID, "waited", time.Since(f.since).Round(time.Second))
		}
		f.unhinder()
	}
}

// hinder tells the user of a hindrance once it has lasted.
func (f *follower) hinder(phase, notice string) {
	if f.hindrance != phase {
		f.unhinder()
		f.hindrance, f.since = phase, time.Now()
	}
	if !f.announced && time.Since(f.since) >= settleBeats*f.config.beat() {
		f.announced = true
		metrics.OfCluster().JobsWaiting.Inc()
		f.Notice(notice)
	}
}

func (f *follower) unhinder() {
	if f.announced {
		metrics.OfCluster().JobsWaiting.Dec()
	}
	f.hindrance, f.announced = "", false
}
