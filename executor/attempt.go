package executor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
)

// attempt is one run of a step. It writes files of its own, and then offers its result by create-if-absent.
// The first offer counts for good, so it does not matter how many attempts there are or when they end.
type attempt struct {
	*executor
	*plan
	task job.Task
	// name is in the name of every file that the attempt writes. It sorts by the task's number.
	name string

	report      func(float64)
	done, total atomic.Int64
}

var attemptName = regexp.MustCompile(`\d{6,}-[a-z2-7]{8}`)

func newAttemptName(task int) string { return fmt.Sprintf("%06d-%s", task, uniqueName()) }

func uniqueName() string { return strings.ToLower(rand.Text()[:8]) }

// advance reports that some of the total, in any unit, is done.
func (a *attempt) advance(units int) {
	a.report(min(1, float64(a.done.Add(int64(units)))/float64(max(1, a.total.Load()))))
}

// outcome is what an attempt offers.
type outcome[T any] struct {
	Attempt string `json:"attempt"`
	Result  T      `json:"result"`
}

func outcomeKey(t job.Task) string {
	phase := strings.ReplaceAll(t.Stage.Phase, " ", "-")
	return fmt.Sprintf("%s/outcomes-%d-%s/%s-%06d.json", job.ScratchFolder(t.Stage.Target.Draft()), t.Stage.Number, phase, t.Step, t.Number)
}

// readOutcome returns nil if no attempt at a step has finished.
func readOutcome[T any](ctx context.Context, from store.Store, t job.Task) (*outcome[T], error) {
	encoded, err := from.Get(ctx, outcomeKey(t))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	o := new(outcome[T])
	if err == nil && json.Unmarshal(encoded, o) != nil {
		err = damagedScratch(from, outcomeKey(t))
	}
	return o, err
}

// offer fails with fs.ErrExist if another attempt was first.
func (a *attempt) offer(ctx context.Context, result any) error {
	encoded, err := json.Marshal(outcome[any]{a.name, result})
	if err != nil {
		return err
	}
	return a.store.PutIfAbsent(ctx, outcomeKey(a.task), encoded)
}

// eachResult takes in the results of the stage's tasks, in order, and keeps their files.
func eachResult[T any](ctx context.Context, a *attempt, use func(attempt string, result T) error) error {
	return parallel.InOrder(ctx, store.RequestsAtOnce, a.task.Stage.Tasks, func(ctx context.Context, number int) (*outcome[T], error) {
		t := job.Task{Stage: a.task.Stage, Step: job.Run, Number: number}
		o, err := readOutcome[T](ctx, a.store, t)
		if o == nil && err == nil {
			err = damagedScratch(a.store, outcomeKey(t))
		}
		return o, err
	}, func(_ int, o *outcome[T]) error {
		a.Kept = append(a.Kept, o.Attempt)
		return use(o.Attempt, o.Result)
	})
}

// create stores one file, or nothing if write fails.
func (a *attempt) create(ctx context.Context, key string, write func(store.Writer) (store.Ref, error)) (store.Ref, error) {
	out, err := a.store.Create(ctx, key)
	if err != nil {
		return store.Ref{}, err
	}
	defer out.Abort()
	return write(out)
}
