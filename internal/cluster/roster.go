package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	enums "go.temporal.io/api/enums/v1"
	workerpb "go.temporal.io/api/worker/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/version"
)

const (
	// cardPlugin marks Weft's entries among a namespace's workers. The plugin's version is the card, since a listing of workers
	// has no other room for it.
	cardPlugin = "weft"
	rosterPage = 1000
	// settleBeats is how long an executor that is starting, or whose Temporal has just restarted, gets to show itself.
	settleBeats = 2
)

// Executor is a process that takes tasks.
type Executor struct {
	Name         string    `json:"name"`
	Threads      int       `json:"threads"`
	MemoryBytes  int64     `json:"memory_bytes"`
	GPUs         int       `json:"gpus"`
	TasksRunning int       `json:"tasks_running"`
	SeenAt       time.Time `json:"seen_at"`
}

// card is what an executor tells Temporal with each heartbeat. Other versions read it, so its fields never change their meaning.
type card struct {
	Executor
	Store    string    `json:"store"`
	Key      string    `json:"key"`
	Protocol int       `json:"protocol"`
	Expires  time.Time `json:"expires"`

	// instance tells an executor from an earlier one of its name, as in a container that was restarted.
	instance string
}

// isFarewell reports whether the card is the last of an executor that was asked to stop.
func (c card) isFarewell() bool { return !c.Expires.After(c.SeenAt) }

func (c card) isLive(at time.Time) bool { return !c.isFarewell() && !c.Expires.Before(at) }

func (c card) queue() string { return queueName(c.Key, c.Protocol) }

// stayListed keeps the executor in Temporal's list of workers until ctx ends. A task queue's list of pollers would not do:
// it keeps the dead for minutes, and drops one that is busy for as long.
func (m *member) stayListed(ctx context.Context) {
	instance, listed := rand.Text(), false
	for ok := true; ok; ok = parallel.Pause(ctx, m.config.beat()) == nil {
		err := m.announce(ctx, instance, m.card(m.config.HeartbeatTimeout))
		switch {
		case err == nil && !listed:
			m.logger.Info("taking tasks", "name", m.self.Name, "queue", m.queue(), "store", m.store.Locate(""), "version", version.Weft())
		case err != nil && listed && ctx.Err() == nil:
			m.logger.Warn("lost Temporal", "error", m.explain(err))
		}
		listed = err == nil
	}
	m.logger.Info("stopping")
	// If this fails, the card expires.
	_ = m.announce(context.WithoutCancel(ctx), instance, m.card(0))
}

func (m *member) card(life time.Duration) card {
	self := m.self
	self.TasksRunning, self.SeenAt = int(m.running.Load()), time.Now().UTC()
	return card{Executor: self, Store: m.store.Locate(""), Key: m.key, Protocol: job.Protocol, Expires: self.SeenAt.Add(life)}
}

func (c *Cluster) announce(ctx context.Context, instance string, mine card) error {
	encoded, err := json.Marshal(mine)
	if err != nil {
		return err
	}
	beat := &workerpb.WorkerHeartbeat{
		WorkerInstanceKey: instance, WorkerIdentity: mine.Name, TaskQueue: mine.queue(), HeartbeatTime: timestamppb.New(mine.SeenAt),
		Status: enums.WORKER_STATUS_RUNNING, Plugins: []*workerpb.PluginInfo{{Name: cardPlugin, Version: string(encoded)}},
	}
	if mine.isFarewell() {
		// Temporal would drop a worker that has shut down at once, and nobody could tell that from its own restart.
		beat.Status = enums.WORKER_STATUS_SHUTTING_DOWN
	}
	_, err = call(ctx, c.client.WorkflowService().RecordWorkerHeartbeat, &workflowservice.RecordWorkerHeartbeatRequest{
		Namespace: c.config.Namespace, Identity: mine.Name, WorkerHeartbeat: []*workerpb.WorkerHeartbeat{beat},
	})
	return err
}

// cards returns the latest card of each executor in the namespace. Temporal keeps those of the dead for some minutes.
func (c *Cluster) cards(ctx context.Context) (all []card, err error) {
	request := &workflowservice.ListWorkersRequest{Namespace: c.config.Namespace, PageSize: rosterPage}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := call(ctx, c.client.WorkflowService().ListWorkers, request)
		if err != nil {
			return nil, c.explain(err)
		}
		for _, listed := range page.GetWorkers() {
			if found, ok := cardOf(listed); ok {
				all = append(all, found)
			}
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	slices.SortFunc(all, func(a, b card) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

func cardOf(listed *workerpb.WorkerListInfo) (found card, ok bool) {
	for _, plugin := range listed.GetPlugins() {
		if plugin.GetName() == cardPlugin {
			found.instance = listed.GetWorkerInstanceKey()
			err := json.Unmarshal([]byte(plugin.GetVersion()), &found)
			return found, err == nil
		}
	}
	return found, false
}

// roster returns the namespace's live executors: those that serve a queue, and the others.
func (c *Cluster) roster(ctx context.Context, queue string) (serving []Executor, others []card, err error) {
	asked := time.Now()
	all, err := c.cards(ctx)
	for _, found := range all {
		switch {
		case !found.isLive(asked):
		case found.queue() == queue:
			serving = append(serving, found.Executor)
		default:
			others = append(others, found)
		}
	}
	return serving, others, err
}

// Executors lists the live executors that can take this store's tasks, by name.
func (c *Cluster) Executors(ctx context.Context) ([]Executor, error) {
	serving, _, err := c.roster(ctx, c.queue())
	return serving, err
}

// Fleet is Executors for a job that is about to start. If there is none, the error says why.
func (c *Cluster) Fleet(ctx context.Context) ([]Executor, error) {
	for deadline := time.Now().Add(settleBeats * c.config.beat()); ; _ = parallel.Pause(ctx, c.config.beat()/10) {
		serving, others, err := c.roster(ctx, c.queue())
		switch {
		case len(serving) > 0:
			return serving, nil
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case time.Now().Before(deadline):
		case err != nil:
			return nil, err
		default:
			return nil, cmp.Or(c.Check(ctx), c.noExecutor(others))
		}
	}
}

func (c *Cluster) noExecutor(others []card) error {
	store := c.store.Locate("")
	if i := slices.IndexFunc(others, func(other card) bool { return other.Key == c.key }); i >= 0 {
		return errs.New(errs.WrongState, "no executor can run the job: executor %s is of an incompatible version, with protocol %d where this server has %d",
			others[i].Name, others[i].Protocol, job.Protocol).WithHint("Run the same version of Weft on servers and executors.")
	}
	start := fmt.Sprintf("Start one with: weft executor --temporal %s --temporal-namespace %s --store %s", c.config.Address, c.config.Namespace, store)
	if len(others) == 0 {
		return errs.New(errs.WrongState, "no executor is running").WithHint("%s", start)
	}
	err := errs.New(errs.WrongState, "no executor is running for the store %q: executor %s has another store, %q", store, others[0].Name, others[0].Store)
	if others[0].Store == store {
		err = err.WithDetail("The two have one name, but are on different disks or S3 endpoints, or the store was emptied since one of them started.")
	}
	return err.WithHint("%s", start)
}
