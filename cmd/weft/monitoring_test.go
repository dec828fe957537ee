package main

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func page(t *testing.T, url string) string {
	t.Helper()
	reply, err := http.Get(url)
	must.Check(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must.Check(t, err)
	equal(t, reply.StatusCode, http.StatusOK)
	return string(body)
}

func metricIn(t *testing.T, metrics, name string) int64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (.+)$`).FindStringSubmatch(metrics)
	if match == nil {
		t.Fatalf("there is no %s in:\n%s", name, metrics[strings.Index(metrics, "weft_"):])
	}
	return int64(must.Checked(strconv.ParseFloat(match[1], 64))(t))
}

// monitored returns an address for --http, and a function that reads a metric there.
func monitored(t *testing.T) (address string, metric func(name string) int64) {
	address = services.Address(must.Checked(services.FreePorts(1))(t)[0])
	return address, func(name string) int64 { return metricIn(t, page(t, "http://"+address+"/metrics"), name) }
}

func TestAServerReportsItsHealthAndItsWork(t *testing.T) {
	t.Parallel()
	bucket := testenv.S3(t)
	ports, err := services.FreePorts(1)
	must.Check(t, err)
	address := services.Address(ports[0])
	s := serve(t, withReadings(t, 10_000), "--store", bucket.URL, "--http", address, "--poll-interval", "1h")
	equal(t, page(t, "http://"+address+"/health"), "ok\n")

	conn := s.connect()
	bucket.SetRule(services.InTurn(services.SlowDown))
	execute(t, conn, "STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY ts")
	equal(t, value[int](t, conn, "SELECT count(*) FROM readings WHERE id % 2 = 0"), 5000)
	for sql, code := range map[string]string{"SELEC 1": errs.Syntax, "SELECT 1 / (i - 500000) FROM generate_series(1, 500000) i": errs.DivisionByZero} {
		_, err := conn.Exec(t.Context(), sql)
		equal(t, codeOf(err), code)
	}

	metrics := page(t, "http://"+address+"/metrics")
	metric := func(name string) int64 { return metricIn(t, metrics, name) }
	if strings.Contains(metrics, "weft_temporal_up") {
		t.Error("a server with no cluster reports on one")
	}
	for name, want := range map[string]int64{
		"weft_connections": 1, "weft_query_seconds_count": 4, "weft_jobs_running": 0, "weft_tasks_running": 0, "weft_s3_retries_total": 1,
		`weft_query_errors_total{sqlstate="42601"}`: 1, `weft_query_errors_total{sqlstate="22012"}`: 1, `weft_job_seconds_count{outcome="succeeded"}`: 1,
		`weft_query_errors_total{sqlstate="XX001"}`: 0, `weft_job_seconds_count{outcome="failed"}`: 0,
		// Most of these are the executor's, which is another process.
		"weft_s3_requests_total": bucket.Traffic().Requests, "weft_s3_written_bytes_total": bucket.Traffic().BytesWritten,
	} {
		if got := metric(name); got != want {
			t.Errorf("%s is %d, want %d", name, got, want)
		}
	}
	if contains(t, metrics, `weft_task_seconds_count{outcome="succeeded",phase=`); metric("weft_cache_miss_bytes_total") == 0 {
		t.Error("the scan did not count against the cache")
	}

	o := run(t, weft(t, t.TempDir(), "serve", "--listen", "127.0.0.1:0", "--http", address))
	equal(t, o.status, 1)
	contains(t, o.stderr, "--http", "in use")
}

func TestTheLogCanBeJSON(t *testing.T) {
	t.Parallel()
	cmd := weft(t, t.TempDir(), "serve", "--listen", "127.0.0.1:0", "--log-format", "json")
	_, wait := startUntil(t, cmd, `"msg":"listening","address":"127`)
	must.Check(t, cmd.Process.Signal(syscall.SIGTERM))
	for line := range strings.Lines(wait().stderr) {
		if !json.Valid([]byte(line)) {
			t.Errorf("%q is not JSON", line)
		}
	}
	contains(t, run(t, weft(t, t.TempDir(), "serve", "--log-format", "xml")).stderr, "text or json")
}

func TestAStoreThatCannotBeUsedStopsTheStart(t *testing.T) {
	t.Parallel()
	bucket := testenv.S3(t)
	wantRefusal := func(store string, environment []string, cause string) {
		t.Helper()
		cmd := weft(t, t.TempDir(), "serve", "--listen", "127.0.0.1:0", "--store", store)
		cmd.Env = append(cmd.Env, environment...)
		o := run(t, cmd)
		equal(t, o.status, 1)
		contains(t, o.stderr, "could not open the store", cause, ". ")
	}
	wantRefusal("s3://no-such-bucket", nil, `bucket "no-such-bucket" does not exist`)
	wantRefusal(bucket.URL, bucket.Environment(services.Credentials{AccessKey: "a", SecretKey: "b"}), "rejected the credentials")
	wantRefusal(bucket.URL, bucket.Seaweed.Admin.Environment("http://"+services.ClosedAddress), "connection refused")
	bucket.SetRule(services.Always(services.IgnoreCondition))
	wantRefusal(bucket.URL, nil, "conditional writes")
}
