// Package datasets carries out Weft's own statements: each makes a draft of a dataset's next version, and commits it or has a job
// build it. It knows nothing of connections.
package datasets

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/procpool"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// Config is what a Service works with.
type Config struct {
	Store store.Store
	// DB reads the sources' footers and binds keys.
	DB *duck.DB
	// TempDir gets a folder of the executors' own, which is emptied at the start.
	TempDir string
	// ExecutorLock, if set, stays open in a local executor for as long as that lives.
	ExecutorLock *os.File
	// CacheDir, if set, is kept out of sources, as TempDir is.
	CacheDir string
	// Allow lists where sources may lie, unless AllowAll is set.
	Allow    []string
	AllowAll bool
	// Threads and MemoryBytes are the executors' share. GatherBytes overrides how much one task collects.
	Threads                  int
	MemoryBytes, GatherBytes int64
	Logger                   *slog.Logger
	// Addons compute keys.
	Addons addon.Set
	// OnBusy, if set, is told when the first job starts and when the last one ends.
	OnBusy func(busy bool)
	// Cluster, if it has an address, runs the jobs in the place of a local executor.
	Cluster cluster.Config
	// ServerID tells this server's jobs and users from those of others. If it is empty, one is made up for this run.
	ServerID string
}

// Caller is who runs a statement. Its functions may be nil. They are called one at a time, and
// never once the statement has returned.
type Caller struct {
	Statement string
	Zone      *time.Location
	Notice    func(string)
	Progress  func(phase string, fraction float64)
	Lower     planner.Lower
	// Owner is the user whose job it is.
	Owner uint32
	// Export runs the statement's query, if it has one.
	Export Export
}

func (c Caller) notify(message string) {
	if c.Notice != nil {
		c.Notice(message)
	}
}

// Executor is a row of weft_executors.
type Executor struct {
	cluster.Executor
	Remote bool
	// PID is that of a local executor.
	PID int
}

// Service is safe for concurrent use. The names in its statements must have their schema.
type Service struct {
	config  Config
	catalog *catalog.Catalog
	allowed func(path string) error
	claims  *claims
	jobs    jobs
	// Jobs run on remote if it is set, and otherwise in pool.
	remote   *remote
	pool     *procpool.Pool
	spillDir string

	indexNames indexNames

	busyMu   sync.Mutex
	busyJobs int
}

// Open reads the catalog and starts an executor, or joins a cluster.
func Open(config Config) (*Service, error) {
	if config.TempDir == "" {
		return nil, errs.New(errs.Internal, "the executors have no temporary folder")
	}
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	if config.AllowAll {
		config.Allow = locations.Everywhere()
	}
	s := &Service{config: config, claims: newClaims()}
	guard, err := locations.Guard(config.Allow, []string{config.Store.Locate("")}, config.TempDir, cmp.Or(config.CacheDir, config.TempDir))
	if err != nil {
		return nil, err
	}
	s.allowed = func(path string) error {
		// A source may be the store's own folder for data, or hold another store. Their layouts would pass for more rows.
		if err := guard(path); err != nil || !job.IsFolder(path) {
			return err
		}
		return fs.SkipDir
	}
	server := cmp.Or(config.ServerID, rand.Text())
	if s.catalog, err = catalog.Open(context.Background(), config.Store); err != nil {
		return nil, err
	}
	s.catalog.SignAs(server)
	for _, err := range s.catalog.Unreadable() {
		config.Logger.Warn("a dataset cannot be read", "error", err)
	}
	if config.Cluster.Address != "" {
		err = s.joinCluster(server)
	} else {
		err = s.startExecutor()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Close cancels the running statements and jobs, waits for them to clean up, and ends the executor.
// Under Temporal, the jobs that no statement waits for go on.
func (s *Service) Close() {
	s.claims.close()
	if s.remote != nil {
		s.remote.leave()
	} else {
		s.pool.Close()
	}
}

// Executors lists the processes that run tasks.
func (s *Service) Executors(ctx context.Context) (all []Executor, err error) {
	if s.remote != nil {
		listed, err := s.remote.Executors(ctx)
		for _, e := range listed {
			all = append(all, Executor{Executor: e, Remote: true})
		}
		return all, err
	}
	for _, e := range s.pool.Executors() {
		all = append(all, Executor{PID: e.PID, Executor: cluster.Executor{
			Name: e.Name, Threads: e.Threads, MemoryBytes: e.MemoryBytes, GPUs: s.config.Addons.Plugins.GPUs(), TasksRunning: e.TasksRunning, SeenAt: e.SeenAt,
		}})
	}
	return all, nil
}
