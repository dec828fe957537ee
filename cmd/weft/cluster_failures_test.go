package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestClusterSurvivesAKilledExecutorInEachPhase(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	// So little memory makes the scatter several tasks too.
	c.environment = []string{"WEFT_GATHER_BYTES=128kB"}
	address, metric := monitored(t)
	s, conn := c.serve("data", "--http", address)
	var traps []*trap
	for _, end := range phaseEnds {
		traps = append(traps, newTrap(end.request))
	}
	c.setTraps(traps...)
	c.addExecutor()
	id := value[int](t, conn, detached)
	for i, p := range traps {
		victim := c.victimOf(p)
		c.awaitJob(conn, id, "phase", phaseEnds[i].phase)
		eventually(t, "the server has seen the victim", func() bool { return metric("weft_executors")+metric("weft_executors_lost_total") > int64(i) })
		retries := metric("weft_task_retries_total")
		victim.Stop()
		c.await("the executor's child has died with it", p.dropped)
		eventually(t, "the retry is counted", func() bool { return metric("weft_task_retries_total") > retries })
		if i == 0 {
			eventually(t, "the job waits", func() bool { return metric("weft_jobs_waiting") == 1 && metric("weft_executors") == 0 })
		}
		c.addExecutor()
	}
	c.awaitJob(conn, id, "state", "succeeded")
	c.wantWhole(conn, 2, 2)
	contains(t, c.executors[1].Log()+c.executors[2].Log(), "phase=scatter step=run task=0", "phase=scatter step=run task=1")
	eventually(t, "the dead are dropped", func() bool { return value[int](t, conn, "SELECT count(*) FROM weft_executors") == 1 })
	folders, err := os.ReadDir(filepath.Join(c.dir, "scratch", "executors"))
	must.Check(t, err)
	equal(t, len(folders), 1)

	eventually(t, "the metrics are at rest", func() bool {
		return metric("weft_executors") == 1 && metric("weft_jobs_waiting") == 0 && metric("weft_executors_lost_total") >= int64(len(traps))
	})
	c.signal(c.executors[len(traps)], syscall.SIGTERM)
	eventually(t, "the last has left", func() bool { return metric("weft_executors") == 0 })
	log := s.stop(syscall.SIGTERM).stderr
	nameOf := func(e *services.Process) string { return c.awaitLog(e, `"taking tasks" name=(\S+)`)[1] }
	for _, victim := range c.executors[:len(traps)] {
		lastAttempt := regexp.MustCompile(`(?s).*"task started" ([^\n]+)`).FindStringSubmatch(victim.Log())[1]
		contains(t, log, `"executor lost" executor=`+nameOf(victim)+" ", `"task will be retried" `+lastAttempt+" executor="+nameOf(victim)+" ")
	}
	contains(t, log, `"job started" job=1`, `"job goes on" job=1`, `"executor left" executor=`+nameOf(c.executors[len(traps)])+" ")
}

// crashChild kills the process that runs an executor's task.
func (c *testCluster) crashChild(pgrep string, e *services.Process) {
	output, err := exec.Command(pgrep, "-P", strconv.Itoa(e.PID())).Output()
	child, parseErr := strconv.Atoi(strings.TrimSpace(string(output)))
	if err = errors.Join(err, parseErr); err == nil {
		err = syscall.Kill(child, syscall.SIGKILL)
	}
	if err != nil {
		c.t.Errorf("could not kill the child of %d: %v", e.PID(), err)
	}
}

func TestClusterSurvivesCrashesOfATaskButNotForEver(t *testing.T) {
	t.Parallel()
	pgrep := testenv.Program(t, "pgrep")
	c := newCluster(t, testenv.Temporal(t))
	_, conn := c.serve("data")
	address, metric := monitored(t)
	e := c.addExecutor("--http", address)
	var crashesLeft atomic.Int32
	c.bucket.SetRule(func(r *http.Request) services.Fault {
		if r.Method != http.MethodPut || !strings.Contains(r.URL.Path, "/outcomes-0-sample/close") || crashesLeft.Add(-1) < 0 {
			return services.Pass
		}
		c.crashChild(pgrep, e)
		return services.Reset
	})
	crashesLeft.Store(1)
	c.leavesNoTrace(conn, func() {
		equal(t, strings.Count(e.Log(), "died during a task"), 1)
		equal(t, metric("weft_task_crashes_total"), 1)
		crashesLeft.Store(100)
		refused(t, conn, waiting, errs.InsufficientResources, "the executor died 4 times on the same task", "--memory-limit")
		contains(t, e.Log(), "code=53000", "final=false", "final=true")
	})
}

func TestClusterIgnoresAPausedExecutorThatWakesAfterTheJob(t *testing.T) {
	t.Parallel()
	// The executor is paused, while the child that runs its task is held as it sends its first partition.
	for name, finishes := range map[string]bool{"its task finishes": true, "its task is stopped": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, testenv.Temporal(t))
			_, conn := c.serve("data")
			first, next := newTrap("PUT .*/layout-"), newTrap("PUT .*/outcomes-")
			if finishes {
				next = newTrap("GET .*/decisions/")
			}
			c.setTraps(first)
			paused := c.addExecutor()
			id := value[int](t, conn, detached)
			c.signal(c.victimOf(first), syscall.SIGSTOP)
			c.addExecutor()
			c.awaitJob(conn, id, "state", "succeeded")
			c.wantWhole(conn, 2, 2)
			committed := c.keysBelow("data")

			c.setTraps(next)
			first.release()
			equal(t, c.victimOf(next), paused)
			if late := c.keysBelow("data"); len(late) <= len(committed) {
				t.Fatalf("the late attempt wrote nothing: %q", late)
			}
			if finishes {
				next.release()
				eventually(t, "the late attempt has removed its files", func() bool { return len(c.keysBelow("data")) == len(committed) })
			}
			c.signal(paused, syscall.SIGCONT)
			c.awaitLog(paused, `task (done|withdrawn)" job=\d+ phase=gather`)
			equal(t, strings.Join(c.keysBelow("data"), "\n"), strings.Join(committed, "\n"))
			c.wantWhole(conn, 2, 2)
		})
	}
}

func TestClusterJobsOutliveTheirServer(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	s, _ := c.serve("data")
	c.addExecutor()

	// A killed server cannot cancel the job that a statement waits for.
	p := c.trapGather()
	_, result := c.inBackground(s, waiting)
	c.victimOf(p)
	s.stop(syscall.SIGKILL)
	if _, err := result(); err == nil {
		t.Error("the statement outlived its server")
	}
	address, metric := monitored(t)
	s, conn := c.serve("data", "--http", address)
	equal(t, metric("weft_jobs_running"), 1)
	equal(t, value[string](t, conn, "SELECT concat_ws(' ', id, dataset, state, phase, tasks_done > 0, tasks_done < tasks_total, statement) FROM weft_jobs"),
		"1 readings running gather t t "+waiting)
	p.release()
	c.awaitJob(conn, 1, "state", "succeeded")
	equal(t, metric(`weft_job_seconds_count{outcome="succeeded"}`), 1)
	c.wantWhole(conn, 2, 2)

	// This one ends while no server runs.
	p = newTrap(phaseEnds[4].request)
	c.setTraps(p)
	equal(t, value[int](t, conn, "STRUCTURE DATASET readings PARTITION BY sensor WITH (wait = false)"), 2)
	equal(t, s.stop(syscall.SIGTERM).status, 0)
	e := c.victimOf(p)
	p.release()
	c.awaitLog(e, `task done" job=2 phase=commit`)
	_, conn = c.serve("another")
	c.awaitJob(conn, 2, "state", "succeeded")
	c.wantWhole(conn, 3, 1)
	equal(t, value[string](t, conn, "SELECT string_agg(concat_ws(' ', id, phase, tasks_done = tasks_total, finished_at > started_at), ', ' ORDER BY id) FROM weft_jobs"),
		"1 done t t, 2 done t t")
}

func TestClusterSurvivesARestartOfTemporal(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.OwnTemporal(t, true))
	s, conn := c.serve("data")
	c.addExecutor()
	execute(t, conn, "CREATE DATASET other FROM '"+c.source+"'")
	p := c.trapGather()
	_, result := c.inBackground(s, waiting)
	c.victimOf(p)
	equal(t, value[int](t, conn, "STRUCTURE DATASET other PARTITION BY id WITH (wait = false)"), 2)
	c.temporal.Kill()

	// A server starts and answers with no Temporal, and can even cancel a job.
	_, second := c.serve("another")
	equal(t, value[int](t, second, "SELECT count(*) FROM readings"), clusterRows)
	refused(t, second, "STRUCTURE DATASET third FROM '"+c.source+"' PARTITION BY id", errs.ConnectionFailure, "cannot reach Temporal at "+c.temporal.Address)
	refused(t, second, "SELECT * FROM weft_executors", errs.ConnectionFailure, "cannot reach Temporal")
	execute(t, second, "CANCEL JOB 2")
	c.awaitJob(conn, 1, "phase", "waiting for Temporal")

	p.release()
	must.Check(t, c.temporal.Restart(t.Context()))
	notices, err := result()
	must.Check(t, err)
	contains(t, notices, "cannot reach Temporal")
	c.awaitJob(conn, 2, "state", "cancelled")
	c.awaitLog(c.executors[0], `task done" job=2 phase=sample step=abandon`)
	c.wantWhole(conn, 2, 2)
	equal(t, value[int](t, conn, "SELECT version FROM weft_datasets WHERE name = 'other'"), 1)
}

// spoilExecutors leaves the test's and the servers' own requests alone, and counts the faults.
func (c *testCluster) spoilExecutors(rule services.Rule) *atomic.Int64 {
	var faults atomic.Int64
	c.bucket.SetRule(func(r *http.Request) services.Fault {
		if senderOf(r) < 0 {
			return services.Pass
		}
		fault := rule(r)
		if fault != services.Pass {
			faults.Add(1)
		}
		return fault
	})
	return &faults
}

func TestClusterSurvivesAnUnreliableStore(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	c.environment = []string{"WEFT_S3_TIMEOUT=1s"}
	_, conn := c.serve("data")
	c.addExecutor()
	c.addExecutor()
	faults := c.spoilExecutors(services.Every(23,
		services.SlowDown, services.CutBody, services.Stall, services.LoseReply, services.CutBody, services.StallBody, services.Reset))
	execute(t, conn, waiting)
	if c.wantWhole(conn, 2, 2); faults.Load() < 7 {
		t.Errorf("there were only %d faults", faults.Load())
	}
}

func TestClusterRetriesThroughAnOutageOfTheStoreButNotForEver(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	// The pauses between attempts follow the server's heartbeat timeout.
	c.environment = []string{"AWS_MAX_ATTEMPTS=1", "WEFT_HEARTBEAT_TIMEOUT=1s"}
	_, conn := c.serve("data")
	c.environment = c.environment[:1]
	e := c.addExecutor()
	outage := func(rule services.Rule) services.Rule {
		return func(r *http.Request) services.Fault {
			if !strings.Contains(r.URL.Path, "/root-") {
				return services.Pass
			}
			return rule.On(http.MethodPut)(r)
		}
	}
	c.spoilExecutors(outage(services.InTurn(services.SlowDown, services.Reset)))
	c.leavesNoTrace(conn, func() {
		contains(t, e.Log(), "task failed", "final=false")
		c.spoilExecutors(outage(services.Always(services.SlowDown)))
		refused(t, conn, waiting, errs.IOError, "/root-")
		contains(t, e.Log(), "attempt=10")
	})
}
