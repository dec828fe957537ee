package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/weftdb/weft/pgwire"
)

const (
	jobPollInterval = 100 * time.Millisecond
	// unfinishedJob puts a running job before a failed one.
	unfinishedJob = "SELECT id, state, error FROM weft_jobs WHERE state IN ('running', 'failed') ORDER BY state DESC, id LIMIT 1"
)

// awaitJobs sees out the jobs of WITH (wait = false), which would otherwise end with the process.
func (sh *shell) awaitJobs(ctx context.Context) error {
	for announced := ""; ; time.Sleep(jobPollInterval) {
		var job lastRow
		if err := sh.run(ctx, Script{Text: unfinishedJob}, &job); err != nil || len(job) == 0 {
			return err
		}
		id, state, cause := job[0], job[1], job[2]
		if state == "failed" {
			return scriptError{error: fmt.Errorf("job %s failed: %s", id, cause)}
		}
		if id != announced {
			sh.status.notice(pgwire.Notice{Message: "waiting for job " + id})
			announced = id
		}
	}
}

// lastRow is an output that keeps one row as text.
type lastRow []string

func (r *lastRow) begin([]pgwire.Field) error { return nil }
func (r *lastRow) end(string) error           { return nil }

func (r *lastRow) row(values [][]byte) error {
	*r = nil
	for _, value := range values {
		*r = append(*r, string(value))
	}
	return nil
}
