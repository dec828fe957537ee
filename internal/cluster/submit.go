package cluster

import (
	"context"
	"fmt"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
)

func (r Record) workflowID() string { return fmt.Sprintf("weft-%d-%s", r.ID, r.First.Target.Commit) }

// Submit starts the workflow of a job that has been entered. localFile is one of its source's files, if those are not on S3.
func (c *Cluster) Submit(ctx context.Context, r Record, localFile string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	options := client.StartWorkflowOptions{
		ID: r.workflowID(), TaskQueue: r.Queue, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowTaskTimeout: max(time.Second, c.config.HeartbeatTimeout/2),
		Memo:                board{Stage: r.First, Tasks: r.First.Tasks}.memo(),
	}
	input := order{terms: terms{Job: r.ID, HeartbeatTimeout: c.config.HeartbeatTimeout, LocalFile: localFile}, Shape: c.shape, Stage: r.First}
	input.Reserved = c.reservations(ctx, r.First)
	if _, err := c.client.ExecuteWorkflow(ctx, options, jobWorkflow, input); err != nil {
		return c.explain(err)
	}
	return nil
}
