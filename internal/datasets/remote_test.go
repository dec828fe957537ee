package datasets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

// A job with nothing to do needs no Temporal, so these servers have none.
const nothingToDo = "STRUCTURE DATASET trips FROM 'lake' PARTITION BY id"

func (f *fixture) clusterServer(name string) *datasets.Service {
	config := f.config
	config.Cluster.Address, config.ServerID = services.ClosedAddress, name
	s := must.Value(datasets.Open(config))
	f.Cleanup(s.Close)
	return s
}

func (f *fixture) doNothing(s *datasets.Service) int64 {
	return must.Value(s.Structure(f.Context(), parse(nothingToDo).(*sql.StructureDataset), datasets.Caller{Statement: nothingToDo, Owner: 10}))
}

func (f *fixture) jobsOf(s *datasets.Service) []datasets.Job {
	must.Succeed(s.RefreshJobs(f.Context()))
	return s.Jobs()
}

func TestServersNumberTheirJobsTogether(t *testing.T) {
	f := newFixture(t)
	f.run(nothingToDo)
	var ids [2][]int64
	var servers sync.WaitGroup
	for i, name := range []string{"first", "second"} {
		s := f.clusterServer(name)
		servers.Go(func() {
			for range 5 {
				ids[i] = append(ids[i], f.doNothing(s))
			}
		})
	}
	servers.Wait()

	var all, own []int64
	for _, job := range f.jobsOf(f.clusterServer("first")) {
		if all = append(all, job.ID); job.Owner == 10 {
			own = append(own, job.ID)
		}
	}
	if want := slices.Sorted(slices.Values(slices.Concat(ids[0], ids[1]))); !slices.Equal(all, want) || all[9] != 10 || !slices.Equal(own, ids[0]) {
		t.Errorf("the ids were %v, and after a restart the first server has %v of %v", ids, own, all)
	}
}

func TestTheLedgerIsBoundedAndSurvivesDamage(t *testing.T) {
	f := newFixture(t)
	f.run(nothingToDo)
	f.doNothing(f.clusterServer("first"))
	record := func(id int, file string) string { return fmt.Sprintf("data/store/jobs/%012d/%s", id, file) }
	ended := string(must.Value(os.ReadFile(record(1, "end.json"))))
	for id := 2; id <= 1000; id++ {
		path, text := record(id, "end.json"), strings.Replace(ended, `"id":1,`, fmt.Sprintf(`"id":%d,`, id), 1)
		if id == 1000 {
			path, text = record(id, "start.json"), "{"
		}
		must.Succeed(os.Mkdir(filepath.Dir(path), 0o777))
		must.Succeed(os.WriteFile(path, []byte(text), 0o666))
	}

	s := f.clusterServer("second")
	id, jobs := f.doNothing(s), f.jobsOf(s)
	if damaged := jobs[len(jobs)-2]; id != 1001 || len(jobs) != 1000 || jobs[0].ID != 2 || !strings.Contains(damaged.Error, record(1000, "start.json")) {
		t.Errorf("after job %d there are %d from %d on, with %+v", id, len(jobs), jobs[0].ID, damaged)
	}
	if left := must.Value(f.config.Store.List(t.Context(), "jobs/000000000001")); len(left) > 0 {
		t.Errorf("the oldest job still has %v", left)
	}
}
