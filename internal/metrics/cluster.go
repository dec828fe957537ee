package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Cluster is what a server sees of Temporal and the remote executors.
type Cluster struct {
	TemporalUp, Executors, JobsWaiting prometheus.Gauge
	ExecutorsLost, TaskRetries         prometheus.Counter
}

// OfCluster defines those metrics when it is first called, so that a process which watches no cluster does not report one that is down.
var OfCluster = sync.OnceValue(func() Cluster {
	return Cluster{
		TemporalUp:    gauge("weft_temporal_up", "1 if Temporal answered when it was last asked for the executors."),
		Executors:     gauge("weft_executors", "Remote executors that can take this store's tasks."),
		JobsWaiting:   gauge("weft_jobs_waiting", "Jobs that wait for executors or for Temporal."),
		ExecutorsLost: counter("weft_executors_lost_total", "Executors that stopped answering, and had not said that they were leaving."),
		TaskRetries:   counter("weft_task_retries_total", "Attempts at tasks that failed or lost their executor, and were not the last."),
	}
})
