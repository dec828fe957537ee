package cluster

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/metrics"
)

// logTo writes lines with no times in them.
func logTo(lines *strings.Builder) *slog.Logger {
	return slog.New(slog.NewTextHandler(lines, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if slices.Contains([]string{slog.TimeKey, "seen_at", "threads", "memory_bytes"}, a.Key) {
			return slog.Attr{}
		}
		return a
	}}))
}

// reading is a gauge or a counter that a test can read.
type reading struct {
	prometheus.Gauge
	value float64
}

func (r *reading) Set(value float64) { r.value = value }
func (r *reading) Inc()              { r.value++ }

func TestARollCallTellsLeavingFromLoss(t *testing.T) {
	var log strings.Builder
	var up, executors, lost reading
	r := &rollCall{
		logger: logTo(&log), gauges: metrics.Cluster{TemporalUp: &up, Executors: &executors, ExecutorsLost: &lost},
		grace: 4 * time.Second, present: map[string]card{},
	}
	at := func(second int) time.Time { return time.Unix(int64(1000+second), 0) }
	// The first letter of an instance is its name.
	beat := func(instance string, seen, life int) card {
		return card{Executor: Executor{Name: instance[:1], SeenAt: at(seen), TasksRunning: 1}, Expires: at(seen + life), instance: instance}
	}
	for _, step := range []struct {
		second int
		// listed is nil while Temporal is down.
		listed          []card
		executors, lost float64
		log             string
	}{
		{0, []card{beat("a", 0, 20), beat("b", 0, 20), beat("x", -30, 20), beat("y", 0, 0)}, 2, 0,
			"level=INFO msg=\"executor joined\" executor=a\nlevel=INFO msg=\"executor joined\" executor=b"},
		{4, []card{beat("a", 4, 20), beat("b", 3, 0)}, 1, 0, `level=INFO msg="executor left" executor=b`},
		// Temporal has restarted between two looks, and lists nobody.
		{8, []card{}, 1, 0, ""},
		{12, []card{beat("a", 10, 20), beat("a again", 12, 20)}, 2, 0, `level=INFO msg="executor joined" executor=a`},
		{32, []card{beat("a", 10, 20), beat("a again", 32, 20)}, 1, 1, `level=WARN msg="executor lost" executor=a tasks_running=1`},
		{36, []card{beat("a", 10, 20), beat("a again", 36, 20), beat("c", 36, 20)}, 2, 1, `level=INFO msg="executor joined" executor=c`},
		{40, nil, 2, 1, `level=WARN msg="jobs cannot run for now" error=down`},
		{44, nil, 2, 1, ""},
		{100, []card{}, 2, 1, `level=INFO msg="Temporal is back"`},
		{104, []card{beat("a again", 102, 20)}, 1, 2, `level=WARN msg="executor lost" executor=c tasks_running=1`},
	} {
		log.Reset()
		if step.listed == nil {
			r.miss(errors.New("down"))
		} else {
			r.take(at(step.second), step.listed)
		}
		if got := strings.TrimSpace(log.String()); got != step.log || executors.value != step.executors || lost.value != step.lost || (up.value == 1) != (step.listed != nil) {
			t.Errorf("second %d has %v executors, %v lost, up=%v and the log\n%s", step.second, executors.value, lost.value, up.value, got)
		}
	}
}
