// Package datasets carries out Weft's own statements: it registers, structures and drops datasets,
// and keeps track of jobs. It knows nothing of connections.
package datasets

import (
	"cmp"
	"context"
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
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/procpool"
	"github.com/weftdb/weft/internal/source"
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
	// Cluster, if it has an address, runs the jobs in the place of a local executor. IdentityFile is where the server keeps its id.
	Cluster      cluster.Config
	IdentityFile string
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
		config.Allow = source.Everywhere()
	}
	s := &Service{config: config, claims: newClaims()}
	guard, err := source.Guard(config.Allow, []string{config.Store.Locate("")}, config.TempDir, cmp.Or(config.CacheDir, config.TempDir))
	if err != nil {
		return nil, err
	}
	s.allowed = func(path string) error {
		// A source may be the store's own folder for data, or hold another store. Their layouts would pass for more rows.
		if err := guard(path); err != nil || !catalog.IsJobFolder(path) {
			return err
		}
		return fs.SkipDir
	}
	server, err := ServerID(config.IdentityFile)
	if err != nil {
		return nil, err
	}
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

// Get returns a dataset's latest version, or nil if there is no such dataset. It does no I/O.
func (s *Service) Get(name manifest.Name) (*manifest.Manifest, error) { return s.catalog.Get(name) }

// List returns the latest version of each readable dataset, ordered by schema and name.
func (s *Service) List() []*manifest.Manifest { return s.catalog.List() }

// Poll takes in what other servers have committed.
func (s *Service) Poll(ctx context.Context) error { return s.catalog.Poll(ctx) }

// Generation changes whenever any dataset does.
func (s *Service) Generation() uint64 { return s.catalog.Generation() }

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
