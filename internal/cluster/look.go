package cluster

import (
	"context"
	"strconv"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/parallel"
)

// lanesAtOnce bounds the requests of one look at a long stage.
const lanesAtOnce = 4

// sight is a workflow at one moment.
type sight struct {
	board
	status   enums.WorkflowExecutionStatus
	closedAt time.Time
	// left counts the tasks of the stage or lane that are not done, and underWay how much of them is done already.
	left     int
	underWay float64
	// closing means that the tasks are done, and windingDown that they are being cancelled.
	closing, windingDown bool
	// attempts are those at the steps that are running, or have failed before.
	attempts []attempt
	// requests is what the look cost.
	requests int
}

// look needs no executor, and adds nothing to a history.
func (c *Cluster) look(ctx context.Context, workflowID string) (sight, error) {
	return c.lookAt(ctx, workflowID, nil)
}

// lookAt is given the lane that the workflow runs, unless it is a job's own.
func (c *Cluster) lookAt(ctx context.Context, workflowID string, l *lane) (sight, error) {
	described, err := call(ctx, c.client.WorkflowService().DescribeWorkflowExecution, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: c.config.Namespace, Execution: &commonpb.WorkflowExecution{WorkflowId: workflowID},
	})
	if err != nil {
		return sight{}, err
	}
	info, decoder := described.GetWorkflowExecutionInfo(), converter.GetDefaultDataConverter()
	s := sight{status: info.GetStatus(), closedAt: info.GetCloseTime().AsTime(), requests: 1}
	if err := decoder.FromPayload(info.GetMemo().GetFields()[boardMemo], &s.board); err != nil {
		return sight{}, err
	}
	if l == nil {
		l = &lane{Stage: s.Stage, Stride: 1, Tasks: s.Stage.Tasks, Shape: c.shape}
	}

	s.windingDown = described.GetWorkflowExtendedInfo().GetCancelRequested() || s.status == enums.WORKFLOW_EXECUTION_STATUS_FAILED
	queued := 0
	for _, pending := range described.GetPendingActivities() {
		if a := attemptOf(pending, *l); a.running || a.setback != nil {
			s.attempts = append(s.attempts, a)
		}
		s.closing = s.closing || pending.GetActivityId() == string(job.Close)
		s.windingDown = s.windingDown || pending.GetState() == enums.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED
		place, err := strconv.Atoi(pending.GetActivityId())
		if err != nil {
			continue
		}
		var fraction float64
		if decoder.FromPayloads(pending.GetHeartbeatDetails(), &fraction) == nil {
			s.underWay += fraction
		}
		s.left, queued = s.left+1, max(queued, place+1)
	}
	children := described.GetPendingChildren()
	if len(children) == 0 {
		s.left += max(0, s.Tasks-queued)
		return s, nil
	}
	lanes := make([]sight, len(children))
	err = parallel.Each(ctx, lanesAtOnce, len(lanes), func(ctx context.Context, _, i int) (err error) {
		id := children[i].GetWorkflowId()
		if lanes[i], err = c.lookAt(ctx, id, new(l.partNamed(id))); isNotFound(err) {
			// The lane is about to start, so no more is known to be done than before.
			lanes[i].left, err = max(s.Tasks, s.Stage.Tasks), nil
		}
		return err
	})
	for _, part := range lanes {
		s.left, s.underWay, s.requests = s.left+part.left, s.underWay+part.underWay, s.requests+part.requests
		s.attempts, s.windingDown = append(s.attempts, part.attempts...), s.windingDown || part.windingDown
	}
	return s, err
}
