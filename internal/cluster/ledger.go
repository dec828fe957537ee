package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// The ledger has a folder for each job, with a record of its start and, later, one of its end. Each is written once.
const (
	LedgerFolder = "jobs"
	startFile    = "start.json"
	endFile      = "end.json"
)

func jobFolder(id int64) string     { return fmt.Sprintf("%s/%012d", LedgerFolder, id) }
func failureFolder(id int64) string { return jobFolder(id) + "/failures" }

// Record is a job as every server of the store sees it.
type Record struct {
	Format    int           `json:"format"`
	ID        int64         `json:"id"`
	Dataset   manifest.Name `json:"dataset"`
	Statement string        `json:"statement"`
	// Owner is a user of that Server alone.
	Server string `json:"server"`
	Owner  uint32 `json:"owner"`
	// Location is the source's.
	Location  string    `json:"location,omitempty"`
	StartedAt time.Time `json:"started_at"`
	// Temporal is the namespace and address that the job was given to.
	Temporal string `json:"temporal"`
	Queue    string `json:"queue"`
	// First is zero if the job had nothing to do.
	First job.Stage `json:"first,omitzero"`

	// The rest is set once the job has ended. With no Error, it succeeded.
	FinishedAt time.Time    `json:"finished_at,omitzero"`
	Progress   job.Progress `json:"progress,omitzero"`
	Error      *errs.Error  `json:"error,omitempty"`
	Cancelled  bool         `json:"cancelled,omitempty"`
}

// Ended reports whether the record is that of the job's end.
func (r Record) Ended() bool { return !r.FinishedAt.IsZero() }

// Entry is a job in a listing of the ledger.
type Entry struct {
	ID    int64
	Ended bool
}

// Ledger lists the store's jobs, oldest first.
func (c *Cluster) Ledger(ctx context.Context) (entries []Entry, err error) {
	objects, err := c.store.List(ctx, LedgerFolder)
	for _, object := range objects {
		number, file, _ := strings.Cut(strings.TrimPrefix(object.Key, LedgerFolder+"/"), "/")
		id, err := strconv.ParseInt(number, 10, 64)
		// An end sorts before its start.
		if err == nil && (file == endFile || file == startFile) && (len(entries) == 0 || entries[len(entries)-1].ID != id) {
			entries = append(entries, Entry{ID: id, Ended: file == endFile})
		}
	}
	return entries, err
}

// Read returns a job's latest record as of its entry.
func (c *Cluster) Read(ctx context.Context, entry Entry) (r Record, err error) {
	key := recordKey(entry)
	// The format is read even if other members have changed type.
	if err := c.get(ctx, key, &r); r.Format > manifest.Format {
		return r, errs.NewerFormat(fmt.Sprintf("the job record %q", c.store.Locate(key)), r.Format, manifest.Format)
	} else if err != nil {
		return r, err
	}
	if r.Format != manifest.Format || r.ID != entry.ID || r.Ended() != entry.Ended {
		return r, errs.New(errs.DataCorrupted, "the job record %q is damaged", c.store.Locate(key))
	}
	if !r.Ended() && r.First.Target.Commit == "" {
		// It has nothing to do, and so keeps nobody off its dataset.
		r.FinishedAt = r.StartedAt
	}
	return r, nil
}

func recordKey(entry Entry) string {
	if entry.Ended {
		return jobFolder(entry.ID) + "/" + endFile
	}
	return jobFolder(entry.ID) + "/" + startFile
}

// Enter records a job's start, or fails with an error that wraps fs.ErrExist if its id is taken. A server that enters the id after
// the last one that it has seen therefore knows of every job that came before.
func (c *Cluster) Enter(ctx context.Context, r *Record) error {
	r.Format, r.Temporal, r.Queue, r.StartedAt = manifest.Format, c.config.place(), c.queue(), time.Now().UTC()
	return c.put(ctx, recordKey(Entry{ID: r.ID}), r)
}

// End records a job's end, and returns the record that counts, which is another server's if that came first.
func (c *Cluster) End(ctx context.Context, r Record) (Record, error) {
	entry := Entry{ID: r.ID, Ended: true}
	err := c.put(ctx, recordKey(entry), r)
	if errors.Is(err, fs.ErrExist) {
		var first Record
		if first, err = c.Read(ctx, entry); err == nil {
			r = first
		}
	}
	if err == nil && r.Error != nil {
		err = c.store.DeleteFolder(ctx, failureFolder(r.ID))
	}
	return r, err
}

// Forget removes a job that has ended.
func (c *Cluster) Forget(ctx context.Context, id int64) error {
	// A start that was left alone would be a running job.
	if err := c.store.Delete(ctx, recordKey(Entry{ID: id})); err != nil {
		return err
	}
	return c.store.DeleteFolder(ctx, jobFolder(id))
}

func (c *Cluster) put(ctx context.Context, key string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.store.PutIfAbsent(ctx, key, encoded)
}

func (c *Cluster) get(ctx context.Context, key string, into any) error {
	encoded, err := c.store.Get(ctx, key)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(encoded, into); err != nil {
		return errs.New(errs.DataCorrupted, "the job record %q is damaged: %w", c.store.Locate(key), err)
	}
	return nil
}

// Unended returns what the jobs whose end is not in a store's ledger are making. It needs no Temporal.
func Unended(ctx context.Context, s store.Store) (targets []job.Target, err error) {
	c := &Cluster{store: s}
	entries, err := c.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Ended }) {
		switch r, err := c.Read(ctx, entry); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !r.Ended():
			targets = append(targets, r.First.Target)
		}
	}
	return targets, nil
}
