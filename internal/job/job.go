// Package job is what schedulers, executors and VACUUM agree on about a job: its stages, each some tasks that may run at once,
// its keys in the store, and the decision that ends it.
//
// A scheduler Runs every task of a stage, then Closes the stage, which gives the next, until one is Done. If a task fails for
// good or the job is cancelled, it Abandons any of its stages. Any step may run twice, even at once, and even
// after the job has ended. Inputs and results lie in the store, so nothing here holds data or grows with it.
package job

import (
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// Protocol changes when a task, or a file that tasks share, does. Servers and executors must agree on it.
const Protocol = 1

// Gathering is the phase whose tasks can use a GPU.
const Gathering = "gather"

// Target is the version that a job makes.
type Target struct {
	Name    manifest.Name `json:"name"`
	Version int64         `json:"version"`
	ID      string        `json:"id"`
	Commit  string        `json:"commit"`
}

// TargetOf returns that of the job that makes a draft.
func TargetOf(m *manifest.Manifest) Target {
	return Target{Name: m.Name, Version: m.Version, ID: m.ID, Commit: m.Commit}
}

// Draft has just what locates the job's files and its version.
func (t Target) Draft() *manifest.Manifest {
	return &manifest.Manifest{Name: t.Name, Version: t.Version, ID: t.ID, Commit: t.Commit}
}

// Stage is tasks that may run in any order.
type Stage struct {
	Target Target `json:"target"`
	// Number counts the job's stages from 0.
	Number int       `json:"number"`
	Plan   store.Ref `json:"plan,omitzero"`
	Phase  string    `json:"phase"`
	// Tasks may be 0, when closing the stage is all its work.
	Tasks int `json:"tasks,omitempty"`
	// Before is the job's progress when the stage starts, and Share the fraction of the job that it adds.
	Before Progress `json:"before"`
	Share  float64  `json:"share,omitempty"`
	// Notices are for the user, when the stage starts.
	Notices []string `json:"notices,omitempty"`
	// Done marks what follows the last stage: the version is committed.
	Done bool `json:"done,omitempty"`
}

// Step is what a Task does with its stage.
type Step string

const (
	// Run does one of the stage's tasks, and answers with no stage.
	Run Step = "run"
	// Close takes in the tasks' results, and answers with the next stage.
	Close Step = "close"
	// Abandon removes the job's files, and answers with no stage. If it is too late for that, it answers with one that is Done.
	Abandon Step = "abandon"
	// Tidy removes what an attempt wrote after the job had ended. An executor runs it when it has had to kill an attempt.
	Tidy Step = "tidy"
)

// Task is one step for an executor, which takes it as JSON and answers with a Stage as JSON.
type Task struct {
	Stage Stage `json:"stage"`
	Step  Step  `json:"step"`
	// Number is below Stage.Tasks.
	Number int `json:"number,omitempty"`
}

// Progress is how far a job has come. Closing a stage counts as a task, and TasksTotal grows as the job learns its size.
type Progress struct {
	Phase      string `json:"phase"`
	TasksDone  int    `json:"tasks_done"`
	TasksTotal int    `json:"tasks_total"`
	// Fraction is of the whole job.
	Fraction float64 `json:"fraction"`
}

// After is the job's progress once so many of the stage's tasks are done. A task that is under way may count in part.
func (s Stage) After(tasks float64) Progress {
	p := s.Before
	p.Phase, p.TasksDone = s.Phase, p.TasksDone+int(tasks)
	p.Fraction = min(1, p.Fraction+s.Share*min(1, tasks/float64(max(1, s.Tasks))))
	return p
}
