package datasets_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

var errOutage = errs.New(errs.IOError, "the store is out")

// outage is a store, one of whose folders the server cannot use while it is on. Executors still can.
type outage struct {
	store.Store
	folder string
	on     atomic.Bool
}

func (o *outage) install(config *datasets.Config) { o.Store, config.Store = config.Store, o }

func (o *outage) hits(key string) bool { return o.on.Load() && strings.HasPrefix(key, o.folder) }

func (o *outage) Get(ctx context.Context, key string) ([]byte, error) {
	if o.hits(key) {
		return nil, errOutage
	}
	return o.Store.Get(ctx, key)
}

func (o *outage) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if o.hits(key) {
		return errOutage
	}
	return o.Store.PutIfAbsent(ctx, key, data)
}

func TestAJobThatCommittedIsNotReportedAsFailed(t *testing.T) {
	out := &outage{folder: "catalog"}
	f := newFixture(t, out.install)
	_, err := f.Structure(t.Context(), parse(nothingToDo).(*sql.StructureDataset), datasets.Caller{Progress: func(string, float64) { out.on.Store(true) }})
	f.wantError(err, errs.IOError, "job 1 has committed")
	out.on.Store(false)
	must.Succeed(f.Poll(t.Context()))
	if f.lastJob().State != datasets.Succeeded || f.trips().Rows() != sourceRows {
		t.Errorf("the job is %+v", f.lastJob())
	}
}

func TestACancelThatNeitherTemporalNorTheStoreTookIsAnError(t *testing.T) {
	out := &outage{folder: "decisions"}
	f := newFixture(t, out.install)
	f.config.Cluster.HeartbeatTimeout = time.Second
	running := cluster.Record{Format: 1, ID: 1, StartedAt: time.Now(), First: job.Stage{Target: job.Target{ID: "dataset", Commit: "commit"}}}
	must.Succeed(out.PutIfAbsent(t.Context(), "jobs/000000000001/start.json", must.Value(json.Marshal(running))))
	s := f.clusterServer("first")

	out.on.Store(true)
	f.wantError(s.CancelJob(t.Context(), "1"), errs.QueryCanceled, "may yet commit")
	out.on.Store(false)
	must.Succeed(s.CancelJob(t.Context(), "1"))
	if got := f.jobsOf(f.clusterServer("second"))[0]; got.State != datasets.Cancelled || strings.Contains(got.Error, "may yet") {
		t.Errorf("the job is %+v", got)
	}
}
