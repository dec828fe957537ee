package executor

import (
	"fmt"
	"math"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/planner"
)

// watchCosts runs a job on S3, and returns what the proxy counted in each phase.
func (r *trial) watchCosts(bucket *testenv.Bucket) map[string]*planner.PhaseCost {
	var mu sync.Mutex
	costs, now, last := map[string]*planner.PhaseCost{}, new(planner.PhaseCost), bucket.Traffic()
	bucket.SetRule(func(request *http.Request) services.Fault {
		mu.Lock()
		defer mu.Unlock()
		if request.Method == http.MethodGet || request.Method == http.MethodHead {
			now.Reads++
		} else {
			now.Writes++
		}
		return services.Pass
	})
	defer bucket.SetRule(nil)
	r.before = func(t job.Task) {
		mu.Lock()
		defer mu.Unlock()
		traffic := bucket.Traffic()
		now.BytesRead += float64(traffic.BytesRead - last.BytesRead)
		now.BytesWritten += float64(traffic.BytesWritten - last.BytesWritten)
		if costs[t.Stage.Phase] == nil {
			costs[t.Stage.Phase] = &planner.PhaseCost{Tasks: t.Stage.Tasks}
		}
		now, last = costs[t.Stage.Phase], traffic
	}
	must.Check(r, r.drive())
	r.before(job.Task{Stage: job.Stage{Phase: committing}})
	return costs
}

func TestAJobOnS3DoesAboutWhatWasForecast(t *testing.T) {
	// The scatter's files stay well under 8 MiB, at which one request becomes four.
	const sourceFiles, fileRows = 3, 120_000
	bucket, r := testenv.S3(t), newTrial(t, "i", "i", 0)
	for f := range sourceFiles {
		path := filepath.Join(t.TempDir(), "rows.parquet")
		r.query(`COPY (SELECT i AS id, (hash(i) %% 100000)::INT AS k, hash(i + 1) %% 10000 / 100 AS fare, i %% 5 AS kind, md5(i::VARCHAR) AS note
			FROM range(%d, %d) t(i)) TO '%s' (ROW_GROUP_SIZE 20480, COMPRESSION zstd)`, f*fileRows, (f+1)*fileRows, path)
		bucket.PutFile(fmt.Sprintf("lake/%d.parquet", f), path)
	}
	for _, gatherBytes := range []int64{0, 4e6} {
		r.prepare(bucket.URL+"/lake", fmt.Sprint(bucket.URL, "/store-", gatherBytes), "id, k", gatherBytes)
		r.draft.Structure.CellRows = 5000
		_, row, err := Measure(t.Context(), r.executor.store, r.draft, r.executor.Setup)
		must.Check(r, err)
		f, err := planner.ForecastStructure(r.draft, row, planner.Fleet{Limits: r.executor.Limits, Executors: 1})
		must.Check(r, err)
		costs := r.watchCosts(bucket)

		near := func(what string, forecast, counted, slack float64) {
			if math.Abs(forecast-counted) > max(counted/4, slack) {
				t.Errorf("with gatherBytes %d, %s: %.0f were forecast, and there were %.0f", gatherBytes, what, forecast, counted)
			}
		}
		if _, scattered := costs[scattering]; len(f.Phases) != len(costs) || scattered != (gatherBytes > 0) {
			t.Fatalf("the forecast is %+v, and the phases were %v", f.Phases, r.phases)
		}
		for _, phase := range f.Phases {
			// A phase that moves little is judged against the size of the job.
			counted, fewBytes, fewRequests := costs[phase.Name], 0.03*f.StoredBytes(), 4.0
			if reads := phase.Name == sampling || phase.Name == f.Phases[1].Name; reads != (phase.Disk > 0) {
				t.Errorf("with gatherBytes %d, the %s is given %.0f bytes of disk", gatherBytes, phase.Name, phase.Disk)
			}
			near(phase.Name+" tasks", float64(phase.Tasks), float64(counted.Tasks), 0)
			near(phase.Name+" bytes read", phase.BytesRead, counted.BytesRead, fewBytes)
			near(phase.Name+" bytes written", phase.BytesWritten, counted.BytesWritten, fewBytes)
			near(phase.Name+" read requests", phase.Reads, counted.Reads, fewRequests)
			near(phase.Name+" write requests", phase.Writes, counted.Writes, fewRequests)
		}
		m := r.committed()
		for _, layout := range m.Segments[0].Layouts {
			near("partitions", f.Partitions, float64(layout.Partitions), 0)
			near("cells", f.Cells, float64(layout.Cells), 0)
			near("bytes of a layout", f.LayoutBytes, float64(layout.Bytes), 0)
		}
		// Slices are given their limit, which they need not reach.
		near("stored bytes", f.StoredBytes()-f.SliceBytes, float64(m.StoredBytes()), 0)
	}
}
