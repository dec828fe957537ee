// Package metrics counts what this process does, for Prometheus.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/version"
)

// The outcomes of jobs and tasks.
const (
	succeeded = "succeeded"
	failed    = "failed"
	cancelled = "cancelled"
)

var (
	registry = newRegistry()
	define   = promauto.With(registry)
)

var (
	// Connections is the number of clients' sessions.
	Connections = gauge("weft_connections", "Sessions that are open.")

	// CacheBytes is the size of the cache of files' ranges. CacheHitBytes and CacheMissBytes count what was asked of it.
	CacheBytes     = gauge("weft_cache_bytes", "Bytes in the cache of ranges of files on S3.")
	CacheHitBytes  = counter("weft_cache_hit_bytes_total", "Bytes that were found in the cache.")
	CacheMissBytes = counter("weft_cache_miss_bytes_total", "Bytes that had to be fetched.")

	// CatalogPollFailures counts the looks for other servers' commits that failed.
	CatalogPollFailures = counter("weft_catalog_poll_failures_total", "Looks for other servers' commits that failed.")

	// TaskCrashes counts the deaths of the child process that runs tasks.
	TaskCrashes = counter("weft_task_crashes_total", "Deaths of the process that runs tasks, in the middle of one.")

	queries      = define.NewHistogram(prometheus.HistogramOpts{Name: "weft_query_seconds", Help: "Duration of statements.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 10)})
	queryErrors  = define.NewCounterVec(prometheus.CounterOpts{Name: "weft_query_errors_total", Help: "Statements that failed."}, []string{"sqlstate"})
	jobsRunning  = gauge("weft_jobs_running", "Jobs that are running.")
	jobs         = durations("weft_job_seconds", "Duration of jobs.", "outcome")
	tasksRunning = gauge("weft_tasks_running", "Tasks that this process's executors are running.")
	tasks        = durations("weft_task_seconds", "Duration of attempts at tasks.", "phase", "outcome")
)

func newRegistry() *prometheus.Registry {
	r := prometheus.NewRegistry()
	r.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "weft_build_info", Help: "Always 1, with the version of Weft.", ConstLabels: prometheus.Labels{"version": version.Weft()},
	}, func() float64 { return 1 }))
	traffic := func(name, help string, of func(files.Traffic) int64) {
		r.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(of(files.Total.Traffic())) }))
	}
	traffic("weft_s3_requests_total", "Requests to S3, retries included.", func(t files.Traffic) int64 { return t.Requests })
	traffic("weft_s3_retries_total", "Requests to S3 that were sent again.", func(t files.Traffic) int64 { return t.Retries })
	traffic("weft_s3_read_bytes_total", "Bytes received from S3.", func(t files.Traffic) int64 { return t.BytesRead })
	traffic("weft_s3_written_bytes_total", "Bytes sent to S3.", func(t files.Traffic) int64 { return t.BytesWritten })
	return r
}

func gauge(name, help string) prometheus.Gauge {
	return define.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
}

func counter(name, help string) prometheus.Counter {
	return define.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

func durations(name, help string, labels ...string) *prometheus.HistogramVec {
	return define.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.1, 4, 10)}, labels)
}

// startAtZero makes the series that are alerted on. Prometheus sees no increase in one that first appears as 1.
func startAtZero() {
	for _, outcome := range []string{succeeded, failed, cancelled} {
		jobs.WithLabelValues(outcome)
	}
	for _, code := range []string{errs.Internal, errs.DataCorrupted, errs.DiskFull, errs.OutOfMemory, errs.IOError} {
		queryErrors.WithLabelValues(code)
	}
}

// Query counts a statement that has ended.
func Query(started time.Time, err error) {
	queries.Observe(time.Since(started).Seconds())
	if err != nil {
		queryErrors.WithLabelValues(errs.From(err).Code).Inc()
	}
}

// Job counts a job as running until the function it returns is called.
func Job(started time.Time) (end func(error)) { return track(started, jobsRunning, jobs) }

// Task does the same for an attempt at a task.
func Task(phase string) (end func(error)) { return track(time.Now(), tasksRunning, tasks, phase) }

func track(started time.Time, running prometheus.Gauge, durations *prometheus.HistogramVec, labels ...string) func(error) {
	running.Inc()
	return func(err error) {
		outcome := succeeded
		if errs.Has(err, errs.QueryCanceled) {
			outcome = cancelled
		} else if err != nil {
			outcome = failed
		}
		durations.WithLabelValues(append(labels, outcome)...).Observe(time.Since(started).Seconds())
		running.Dec()
	}
}
