package cluster

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/weftdb/weft/internal/job"
)

// shape bounds a job's workflows. Temporal ends one at 51,200 events and warns at 10,240, and allows it 2,000 pending activities
// and as many children. A task costs at most six events, and a child nine.
type shape struct {
	// Tasks and Lanes are the most that one workflow runs for one stage.
	Tasks int `json:"tasks"`
	Lanes int `json:"lanes"`
	// Window bounds a stage's tasks that are queued or running, and so the executors that it can keep busy. It is at least Tasks.
	Window int `json:"window"`
	// RenewAfter is the length of history past which a job's next stage starts a fresh one.
	RenewAfter int `json:"renew_after"`
}

var defaultShape = shape{Tasks: 1000, Lanes: 500, Window: 8000, RenewAfter: 3000}

// lane is some of a stage's tasks: First, and then every Stride-th. A stage that is too long for one history is dealt into lanes
// that all run at once, each refilling its own share of the window. So tasks start roughly in order, and a slow one holds up no other.
type lane struct {
	terms
	Stage  job.Stage `json:"stage"`
	First  int       `json:"first"`
	Stride int       `json:"stride"`
	Tasks  int       `json:"tasks"`
	// Reserved is the order's.
	Reserved int `json:"reserved,omitempty"`
	// Shape has the lane's share of the window.
	Shape shape `json:"shape"`
}

// runLane returns once none of the lane's tasks is running. The first failure cancels the rest.
func runLane(ctx workflow.Context, l lane) error {
	work, cancel := workflow.WithCancel(ctx)
	defer cancel()
	p := &pending{selector: workflow.NewSelector(ctx), stage: l.Stage, cancel: cancel}
	if l.Tasks > l.Shape.Tasks {
		l.deal(work, p)
	} else {
		l.feed(work, p)
	}
	p.waitUntilBelow(ctx, 1)
	return cmp.Or(ctx.Err(), p.failure)
}

// parts is how many lanes a long one is dealt into.
func (l lane) parts() int { return max(1, min(l.Shape.Lanes, (l.Tasks+l.Shape.Tasks-1)/l.Shape.Tasks)) }

func (l lane) part(i int) lane {
	part, lanes := l, l.parts()
	part.First, part.Stride = l.First+i*l.Stride, l.Stride*lanes
	part.Tasks, part.Shape.Window = (l.Tasks-i+lanes-1)/lanes, max(1, l.Shape.Window/lanes)
	return part
}

// partNamed returns the part that deal gave a workflow's id to.
func (l lane) partNamed(workflowID string) lane {
	i, _ := strconv.Atoi(workflowID[strings.LastIndexByte(workflowID, '.')+1:])
	return l.part(i)
}

func (l lane) task(place int) job.Task {
	return job.Task{Stage: l.Stage, Step: job.Run, Number: l.First + place*l.Stride}
}

func (l lane) deal(ctx workflow.Context, p *pending) {
	for i := range l.parts() {
		part := l.part(i)
		options := workflow.ChildWorkflowOptions{
			WorkflowID:          fmt.Sprintf("%s/%d.%d", workflow.GetInfo(ctx).WorkflowExecution.ID, l.Stage.Number, i),
			WaitForCancellation: true,
			Memo:                board{Tasks: part.Tasks}.memo(),
		}
		p.add(ctx, workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), laneWorkflow, part), nil)
	}
}

// feed names each activity by its place in the lane, from which an onlooker can tell how many are left.
func (l lane) feed(ctx workflow.Context, p *pending) {
	var queue func(place int, again bool)
	queue = func(place int, again bool) {
		task, offer := l.task(place), l.queue
		if task.Number < l.Reserved && !again {
			offer = l.reserve
		}
		p.add(ctx, offer(ctx, task, strconv.Itoa(place)), func() { queue(place, true) })
	}
	for place := range l.Tasks {
		if p.waitUntilBelow(ctx, l.Shape.Window); ctx.Err() != nil {
			return
		}
		queue(place, false)
	}
	if workflow.GetInfo(ctx).WorkflowType.Name == laneWorkflow {
		p.fail(workflow.UpsertMemo(ctx, board{}.memo()))
	}
}

// pending is the activities or children that a workflow waits for.
type pending struct {
	selector workflow.Selector
	count    int
	stage    job.Stage
	failure  error
	cancel   func()
}

// add calls again if the work is handed back.
func (p *pending) add(ctx workflow.Context, work workflow.Future, again func()) {
	p.count++
	p.selector.AddFuture(work, func(done workflow.Future) {
		p.count--
		var a answer
		p.fail(verdict(done.Get(ctx, &a), p.stage))
		if a.HandedBack && ctx.Err() == nil {
			again()
		}
	})
}

func (p *pending) fail(err error) {
	if err != nil && p.failure == nil {
		p.failure = err
		p.cancel()
	}
}

func (p *pending) waitUntilBelow(ctx workflow.Context, count int) {
	for p.count >= count {
		p.selector.Select(ctx)
	}
}
