package executor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

// pausingStore stops an attempt just before its first write.
type pausingStore struct {
	store.Store
	paused, resume chan struct{}
}

func (s pausingStore) pause() {
	select {
	case s.paused <- struct{}{}:
		<-s.resume
	case <-s.resume:
	}
}

func (s pausingStore) Create(ctx context.Context, key string) (store.Writer, error) {
	s.pause()
	return s.Store.Create(ctx, key)
}

func (s pausingStore) CreateScratch(ctx context.Context, key string) (store.Writer, error) {
	s.pause()
	return s.Store.CreateScratch(ctx, key)
}

func (s pausingStore) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	s.pause()
	return s.Store.PutIfAbsent(ctx, key, data)
}

// pause starts a step on another executor, and returns the function that lets it finish.
func (r *trial) pause(t job.Task) (finish func() (job.Stage, error)) {
	s := pausingStore{r.executor.store, make(chan struct{}), make(chan struct{})}
	other, ended := &executor{Setup: r.executor.Setup, store: s}, make(chan error)
	var answer job.Stage
	go func() {
		var err error
		answer, err = other.step(r.Context(), t, func(float64) {})
		ended <- err
	}()
	<-s.paused
	return func() (job.Stage, error) {
		close(s.resume)
		err := <-ended
		return answer, err
	}
}

func (r *trial) jobFiles() []store.Object {
	objects, err := r.executor.store.List(r.Context(), job.Folder(r.draft))
	must.Check(r, err)
	return objects
}

func twoKeys(t *testing.T, gatherBytes int64) *trial {
	r := newTrial(t, "i, hash(i) AS k", "i, k", gatherBytes)
	r.draft.Structure.CellRows = 1000
	return r
}

func TestEveryStepCanRunTwice(t *testing.T) {
	for _, gatherBytes := range []int64{0, 200_000} {
		r := twoKeys(t, gatherBytes)
		r.before = func(t job.Task) {
			finishLater := r.pause(t)
			first, err := r.step(t)
			must.Check(r, err)
			second, err := finishLater()
			must.Check(r, err)
			if first.Plan != second.Plan || first.Done != second.Done {
				r.Errorf("two attempts at %+v gave %+v and %+v", t, first, second)
			}
		}
		r.structure()
		if slices.Contains(r.phases, scattering) != (gatherBytes > 0) {
			t.Errorf("with gatherBytes %d, the phases were %v", gatherBytes, r.phases)
		}
	}
}

func TestAttemptsThatEndAfterTheCommitLeaveNothing(t *testing.T) {
	r := twoKeys(t, 200_000)
	var late []func() (job.Stage, error)
	r.before = func(t job.Task) { late = append(late, r.pause(t)) }
	r.structure()
	before := r.jobFiles()
	for _, finish := range late {
		_, _ = finish()
		if after := r.jobFiles(); !slices.Equal(before, after) {
			t.Fatalf("the job's files were %v, and are now %v", before, after)
		}
	}
}

func TestAnAbandonedJobNeverCommitsAndLeavesNothing(t *testing.T) {
	for _, phase := range []string{sampling, scattering, gathering, merging, committing} {
		r := twoKeys(t, 200_000)
		var first *job.Stage
		r.before = func(t job.Task) {
			if first == nil {
				first = &t.Stage
			}
			if t.Stage.Phase != phase {
				return
			}
			finish := r.pause(t)
			answer, err := Abandon(r.Context(), r.executor.store, *first)
			must.Check(r, err)
			if late, _ := finish(); answer.Done || late.Done || len(r.jobFiles()) > 0 {
				r.Errorf("abandoned in %s, the job answered %+v and %+v, and left %v", phase, answer, late, r.jobFiles())
			}
			r.before = nil
		}
		if err := r.drive(); err == nil || r.committed() != nil {
			t.Errorf("abandoned in %s, the job ended with %v", phase, err)
		}
	}
}

// refusingStore cannot write a manifest.
type refusingStore struct{ store.Store }

var errRefused = errors.New("the store is down")

func (s refusingStore) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if key[:len("catalog/")] == "catalog/" {
		return errRefused
	}
	return s.Store.PutIfAbsent(ctx, key, data)
}

func TestAJobThatHasBegunToCommitIsCompletedWhenAbandoned(t *testing.T) {
	r := twoKeys(t, 0)
	r.before = func(t job.Task) {
		if t.Stage.Phase != committing {
			return
		}
		if _, err := commit(r.Context(), refusingStore{r.executor.store}, t.Stage); !errors.Is(err, errRefused) {
			r.Fatalf("the commit ended with %v", err)
		}
		if answer, err := Abandon(r.Context(), r.executor.store, job.Stage{Target: t.Stage.Target}); err != nil || !answer.Done {
			r.Errorf("abandoning gave %+v and %v", answer, err)
		}
		r.checkLayouts()
	}
	r.structure()
}

func TestACommittedJobKeepsItsFilesInACopyThatLacksItsDecision(t *testing.T) {
	r := twoKeys(t, 0)
	var stages []job.Stage
	r.before = func(t job.Task) { stages = append(stages, t.Stage) }
	r.structure()
	files := r.jobFiles()
	must.Check(r, r.executor.store.DeleteFolder(t.Context(), job.DecisionFolder))
	for _, stage := range []job.Stage{stages[0], stages[len(stages)-1]} {
		if answer, err := Abandon(t.Context(), r.executor.store, stage); err != nil || !answer.Done || !slices.Equal(r.jobFiles(), files) {
			t.Fatalf("abandoning gave %+v and %v, and left %d of %d files", answer, err, len(r.jobFiles()), len(files))
		}
	}
}

func TestAJobThatLosesItsVersionLeavesNothing(t *testing.T) {
	r := twoKeys(t, 0)
	rival := *r.draft
	rival.Commit, rival.Structure = "rival", nil
	must.Check(r, catalog.Commit(t.Context(), r.executor.store, &rival))
	var last job.Task
	var late []func() (job.Stage, error)
	r.before = func(t job.Task) {
		if last = t; t.Step == job.Run {
			late = append(late, r.pause(t))
		}
	}
	if err := r.drive(); !errs.Has(err, errs.SerializationFailure) || len(r.jobFiles()) > 0 {
		t.Errorf("the job ended with %v, and left %v", err, r.jobFiles())
	}
	for _, finish := range late {
		_, _ = finish()
	}
	if _, err := r.step(last); !errs.Has(err, errs.SerializationFailure) || len(r.jobFiles()) > 0 {
		t.Errorf("committing again gave %v, and late attempts left %v", err, r.jobFiles())
	}
	if answer, err := Abandon(t.Context(), r.executor.store, last.Stage); err != nil || answer.Done {
		t.Errorf("abandoning again gave %+v and %v", answer, err)
	}
}

// fullStore has no room for the keys that begin with a prefix.
type fullStore struct {
	store.Store
	prefix string
}

func (s fullStore) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if strings.HasPrefix(key, s.prefix) {
		return errs.New(errs.DiskFull, "the disk is full")
	}
	return s.Store.PutIfAbsent(ctx, key, data)
}

func TestADiskThatFillsAtTheCommitIsFreed(t *testing.T) {
	for _, prefix := range []string{"decisions/", "catalog/"} {
		r := twoKeys(t, 0)
		r.executor.store = fullStore{r.executor.store, prefix}
		if err := r.drive(); !errs.Has(err, errs.DiskFull) || len(r.jobFiles()) > 0 || r.committed() != nil {
			t.Errorf("with no room in %s, the job ended with %v, and left %d files", prefix, err, len(r.jobFiles()))
		}
	}
}

func TestProgressOnlyRises(t *testing.T) {
	r := twoKeys(t, 50_000)
	r.structure()
	r.checkProgress()
}

func (r *trial) checkProgress() {
	r.Helper()
	var last job.Progress
	for _, p := range r.progress {
		if p.TasksDone < last.TasksDone || p.Fraction < last.Fraction || p.TasksDone > p.TasksTotal {
			r.Fatalf("progress went from %+v to %+v", last, p)
		}
		last = p
	}
	if last.TasksDone != last.TasksTotal || last.Fraction < 0.999 {
		r.Errorf("the job ended at %+v", last)
	}
}
