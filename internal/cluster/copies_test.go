package cluster

import (
	"context"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
)

func TestACopyOfAStoreNeitherCancelsNorClaimsTheOriginalsJob(t *testing.T) {
	t.Parallel()
	original, work := newFixture(t), &tally{script: script{1}}
	copied, r := open(t, original.config), original.submit(work.stage(0))

	stop, cancel := context.WithCancel(t.Context())
	cancel()
	if ended := copied.follow(stop, r); !ended.Cancelled {
		t.Errorf("the copy's job ended with %v", ended.Error)
	}

	original.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) { return work.take(t, task), nil })
	if ended := original.follow(t.Context(), r); ended.Error != nil {
		t.Errorf("the original's job ended with %v", ended.Error)
	}
	wantError(t, copied.follow(t.Context(), r).Error, errs.WrongState, "job 1 was running when this store was copied")
}
