package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestClusterSharesAJobAmongItsOwnExecutors(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	s, conn := c.serve("data")
	stray := c.addExecutor("--store", c.bucket.URL+"/another")
	refused(t, conn, waiting, errs.WrongState, "no executor is running", "has another store", "weft executor --temporal "+c.temporal.Address)
	refused(t, conn, "STRUCTURE DATASET few AS (SELECT 1 AS a) PARTITION BY a", errs.WrongState, "no executor is running")
	equal(t, fmt.Sprint(c.keysBelow("data"), c.keysBelow("jobs")), "[] []")

	// While one is held, the other goes on.
	first, second := c.addExecutor("--memory-limit", "600MB", "--store", c.store+"/"), c.addExecutor("--http", "127.0.0.1:0", "--log-format", "json", "--threads", "2")
	p := c.trapGather()
	_, result := c.inBackground(s, waiting)
	idle := map[*services.Process]*services.Process{first: second, second: first}[c.victimOf(p)]
	c.awaitLog(idle, "task done.*gather")
	eventually(t, "one task is running", func() bool { return value[int](t, conn, "SELECT sum(tasks_running) FROM weft_executors") == 1 })
	host, _ := os.Hostname()
	equal(t, value[string](t, conn, `SELECT string_agg(concat_ws(' ', name, remote, threads, memory_bytes, gpus, seen_at > now() - interval '1 minute'), ', '
		ORDER BY threads) FROM weft_executors`), fmt.Sprintf("%s-%d t 1 600000000 0 t, %[1]s-%[3]d t 2 500000000 0 t", host, first.PID(), second.PID()))
	p.release()
	notices, err := result()
	must.Check(t, err)
	contains(t, notices, "gather: ")
	c.wantWhole(conn, 2, 2)

	execute(t, conn, waiting)
	execute(t, conn, "STRUCTURE DATASET few AS (SELECT * FROM readings WHERE id < 100) PARTITION BY id")
	equal(t, value[int](t, conn, "SELECT sum(id) FROM few"), 4950)
	execute(t, conn, "CREATE INDEX by_sensor ON few (sensor)")
	equal(t, value[int](t, conn, "SELECT count(*) FROM dataset_index('by_sensor')"), 100)
	equal(t, value[string](t, conn, "SELECT string_agg(concat_ws(' ', id, state, tasks_total > 0), ', ' ORDER BY id) FROM weft_jobs"), "1 succeeded t, 2 succeeded f, 3 succeeded t, 4 succeeded t")
	equal(t, strings.Contains(stray.Log(), "job="), false)

	for line := range strings.Lines(second.Log()) {
		equal(t, json.Valid([]byte(line)), true)
	}
	address := c.awaitLog(second, `"http":"(.*?)"`)[1]
	for page, wanted := range map[string]string{"health": `^ok`, "metrics": `(?s)weft_s3_written_bytes_total [1-9]\S{3}.*weft_task_seconds_count\{outcome="succeeded",phase="gather"`} {
		reply, err := http.Get("http://" + address + "/" + page)
		must.Check(t, err)
		body, err := io.ReadAll(reply.Body)
		must.Check(t, errors.Join(err, reply.Body.Close()))
		if !regexp.MustCompile(wanted).Match(body) {
			t.Errorf("/%s does not match %s:\n%s", page, wanted, body)
		}
	}
}

func TestClusterJobsCanBeCancelledFromAnywhere(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	s, conn := c.serve("data")
	other, otherConn := c.serve("another")
	// These two have the same id, each on its own server.
	var users []*pgx.Conn
	for _, at := range []*server{s, other} {
		execute(t, at.connect(), "CREATE USER ann SUPERUSER")
		user, err := pgx.Connect(t.Context(), "postgres://ann@"+at.address+"/weft")
		must.Check(t, err)
		defer user.Close(t.Context())
		users = append(users, user)
	}
	e := c.addExecutor()

	c.leavesNoTrace(conn, func() {
		p := c.trapGather()
		equal(t, value[int](t, users[0], detached), 2)
		c.victimOf(p)
		for _, sql := range []string{waiting, "DROP DATASET readings"} {
			refused(t, conn, sql, errs.ObjectInUse, "job 2")
			refused(t, otherConn, sql, errs.ObjectInUse, "job 2")
		}
		execute(t, conn, "ALTER USER ann NOSUPERUSER")
		execute(t, otherConn, "ALTER USER ann NOSUPERUSER")
		equal(t, value[string](t, users[0], "SELECT statement FROM weft_jobs WHERE id = 2"), detached)
		equal(t, value[string](t, users[1], "SELECT statement FROM weft_jobs WHERE id = 2"), "<insufficient privilege>")
		refused(t, users[1], "CANCEL JOB 2", errs.InsufficientPrivilege)
		execute(t, otherConn, "CANCEL JOB 2")
		c.await("the task has stopped", p.dropped)
		equal(t, value[string](t, conn, "SELECT state FROM weft_jobs WHERE id = 2"), "cancelled")
		refused(t, conn, "CANCEL JOB 2", errs.WrongState, "cancelled")

		for i, cancel := range []func(statement *pgx.Conn){
			func(statement *pgx.Conn) { must.Check(t, statement.PgConn().CancelRequest(t.Context())) },
			func(statement *pgx.Conn) { must.Check(t, statement.PgConn().Conn().Close()) },
			func(*pgx.Conn) { execute(t, conn, "CANCEL JOB 5") },
		} {
			p = newTrap(phaseEnds[1].request)
			c.setTraps(p)
			statement, result := c.inBackground(other, waiting)
			c.victimOf(p)
			cancel(statement)
			if _, err := result(); i != 1 {
				wantFailure(t, err, errs.QueryCanceled, []string{0: "due to user request", 2: "job 5 was cancelled"}[i])
			}
			c.awaitJob(conn, 3+i, "state", "cancelled")
			c.awaitJob(otherConn, 3+i, "state", "cancelled")
		}

		// With no executor left, the server removes the files itself.
		p = c.trapGather()
		_, result := c.inBackground(s, waiting)
		c.signal(c.victimOf(p), syscall.SIGTERM)
		c.awaitLog(e, "task handed back")
		c.awaitJob(conn, 6, "phase", "waiting for executors")
		execute(t, conn, "CANCEL JOB 6")
		notices, err := result()
		wantFailure(t, err, errs.QueryCanceled, "job 6 was cancelled by CANCEL JOB")
		contains(t, notices, "no executor is running")
	})
}

func TestClusterLetsOneOfTwoRacingJobsStart(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	first, conn := c.serve("data")
	second, _ := c.serve("another")
	c.addExecutor()
	// Each server has found the dataset free before either has entered its job.
	var entering sync.WaitGroup
	entering.Add(2)
	var entries atomic.Int32
	p := newTrap(phaseEnds[0].request)
	c.bucket.SetRule(func(r *http.Request) services.Fault {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/start.json") && entries.Add(1) <= 2 {
			entering.Done()
			entering.Wait()
		}
		return p.rule(r)
	})
	const racing = "STRUCTURE DATASET readings PARTITION BY id WITH (wait = false)"
	_, one := c.inBackground(first, racing)
	_, other := c.inBackground(second, racing)
	_, oneErr := one()
	_, otherErr := other()
	equal(t, oneErr == nil, otherErr != nil)
	wantFailure(t, cmp.Or(oneErr, otherErr), errs.ObjectInUse, "job 1")
	p.release()
	c.awaitJob(conn, 1, "state", "succeeded")
	c.wantWhole(conn, 2, 1)
}

func TestClusterNamesAnExecutorThatIsDeniedAccess(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	_, conn := c.serve("data")
	reader, keys := c.weft("executor"), c.bucket.Seaweed.Reader
	reader.Env = append(reader.Env, "AWS_ACCESS_KEY_ID="+keys.AccessKey, "AWS_SECRET_ACCESS_KEY="+keys.SecretKey)
	o := run(t, reader)
	equal(t, o.status, 1)
	contains(t, o.stderr, "must be able to write to the store", "access denied")

	e := c.addExecutor()
	c.leavesNoTrace(conn, func() {
		c.spoilExecutors(func(r *http.Request) services.Fault {
			if strings.Contains(r.URL.Path, "/lake/") {
				return services.Deny
			}
			return services.Pass
		})
		refused(t, conn, waiting, errs.InsufficientPrivilege, fmt.Sprintf("-%d: ", e.PID()), c.source, "access denied")
	})
}

func TestClusterOnASharedFolderRefusesBadInput(t *testing.T) {
	t.Parallel()
	c := newLocalCluster(t, testenv.Temporal(t))
	_, conn := c.serve("data")
	e := c.addExecutor()
	damaged, gone := filepath.Join(c.dir, "damaged.parquet"), filepath.Join(c.dir, "gone.parquet")
	data, err := os.ReadFile(c.source)
	must.Check(t, errors.Join(err, os.WriteFile(gone, data, 0o666)))
	copy(data[4:], make([]byte, len(data)/2))
	must.Check(t, os.WriteFile(damaged, data, 0o666))

	c.leavesNoTrace(conn, func() {
		refused(t, conn, "STRUCTURE DATASET readings PARTITION BY (sensor::integer)", errs.InvalidText, `type integer: "s`)
		o := run(t, c.weft("sql", "--data", "shell", "-c", "STRUCTURE DATASET readings FROM 'damaged.parquet' PARTITION BY id"))
		equal(t, o.status, 1)
		contains(t, o.stderr, damaged)
		equal(t, strings.Count(e.Log(), "task failed"), 2)

		// weft sql leaves its job running, and the source is not there by the time an executor looks.
		e.Stop()
		e = c.addExecutor("--heartbeat-timeout", "5m", "--store", c.store+"/")
		c.signal(e, syscall.SIGSTOP)
		equal(t, succeed(t, c.weft("sql", "--data", "shell", "--csv", "-c", "STRUCTURE DATASET readings FROM 'gone.parquet' PARTITION BY ts WITH (wait = false)")), "id\n4\n")
		must.Check(t, os.Remove(gone))
		c.signal(e, syscall.SIGCONT)
		c.awaitJob(conn, 4, "state", "failed")
		contains(t, value[string](t, conn, "SELECT error FROM weft_jobs WHERE id = 4"), fmt.Sprintf("-%d cannot see the source", e.PID()), gone)
	})
	succeed(t, c.weft("sql", "--data", "shell", "-c", waiting))
	c.awaitJob(conn, 5, "state", "succeeded")
	c.wantWhole(conn, 3, 2)

	for phrase, cmd := range map[string]*exec.Cmd{
		"needs --temporal and --store": weft(t, c.dir, "executor", "--temporal", c.temporal.Address),
		"cannot reach Temporal at":     c.weft("executor", "--temporal", services.ClosedAddress),
		`has no namespace "nowhere"`:   c.weft("executor", "--temporal-namespace", "nowhere"),
		"cannot use the data folder":   c.weft("executor", "--data", c.source),
	} {
		o := run(t, cmd)
		equal(t, o.status, 1)
		contains(t, o.stderr, phrase)
	}
}
