// Package engine joins Weft's parts into a backend for pgwire: one DuckDB database for tables and
// views, the datasets beside it, and the pipeline that takes a query through both.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
)

const defaultCacheBytes = 10_000_000_000

// Config is how an Engine is set up. Every zero value has a default.
type Config struct {
	// Data is the folder for local state, and Store the one for manifests, layouts and summaries, or an s3:// URL.
	Data, Store string
	// Threads and MemoryBytes bound the engine and its executors together.
	Threads     int
	MemoryBytes int64
	// CacheBytes bounds the disk that holds ranges of files on S3.
	CacheBytes int64
	// PollInterval is the time between looks for other servers' commits.
	PollInterval time.Duration
	// Allow lists the files and folders that SQL may use, unless AllowAll is set.
	Allow    []string
	AllowAll bool
	// Private lists files that SQL may neither read nor write, such as a TLS key.
	Private []string
	// GatherBytes is the size above which a dataset is scattered first.
	GatherBytes int64
	// Cluster, if it has an address, runs the jobs.
	Cluster cluster.Config
	// Addons are the plugins and extensions, which the executors get too.
	Addons addon.Config
	// Password is the first user's. It wins over a stored one.
	Password string
	Logger   *slog.Logger
	// WrapStore, if set, stands between the engine and its store.
	WrapStore func(store.Store) store.Store
}

// Engine is safe for concurrent use.
type Engine struct {
	config    Config
	lock      folderLock
	reserves  reserves
	db        *duck.DB
	addons    addons
	datasets  *datasets.Service
	cache     *functions.Cache
	scanner   *scan.Scanner
	admission *admission
	users     userBook
	fences    fences
	reads     readLog
	commits   commitLog
	sharing   sharing
	// describedCalls keeps the types of calls of DuckDB's functions, which take a statement each to ask for.
	describedCalls *lru.Cache[string, []types.Column]

	// busy means that the executors have a job, and openings counts the times that DuckDB was opened.
	busy     atomic.Bool
	openings int

	// generation counts the committed changes to DuckDB's catalog, and relations is a copy of it.
	generation atomic.Uint64
	relations  atomic.Pointer[relations]
}

// Open opens or creates the data folder, which only one Engine can have at a time.
func Open(config Config) (*Engine, error) {
	e := &Engine{config: config}
	if err := e.open(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) open() (err error) {
	if err := e.config.complete(); err != nil {
		return err
	}
	if e.lock, err = lockFolder(e.config.Data); err != nil {
		return err
	}
	e.reserves.place(e.config)
	// On a full disk, the folders and the database could not be opened without.
	e.reserves.draw()
	if err := e.checkFolderFormat(); err != nil {
		return err
	}
	files, err := store.OpenStaged(context.Background(), e.config.Store, e.spillDir())
	if err != nil {
		return err
	}
	if e.config.WrapStore != nil {
		files = e.config.WrapStore(files)
	}
	if err := cmp.Or(e.openUsers(), e.raiseFences()); err != nil {
		return err
	}
	if err := e.openAddons(); err != nil {
		return err
	}
	if err := e.startDuck(); err != nil {
		return err
	}
	if err := e.checkDefinitionFormats(); err != nil {
		return err
	}
	c := e.config
	if e.describedCalls, err = lru.New[string, []types.Column](mostDescribedCalls); err != nil {
		return err
	}
	e.admission = newAdmission(percent(c.MemoryBytes, busyShare))
	e.scanner = e.newScanner()
	e.cache = functions.NewCache(e.scanner.Cached(files), percent(c.MemoryBytes, cacheShare))
	e.datasets, err = datasets.Open(datasets.Config{
		Store: files, DB: e.db, TempDir: e.tempDir(), CacheDir: e.cacheDir(), Allow: c.Allow, AllowAll: c.AllowAll,
		Threads: c.Threads - c.Threads/4, MemoryBytes: percent(c.MemoryBytes, executorShare), GatherBytes: c.GatherBytes,
		Logger: c.Logger, OnBusy: e.makeRoom, Cluster: c.Cluster, IdentityFile: e.identityPath(),
		ExecutorLock: e.lock.executors, Addons: e.addons.Set,
	})
	if err != nil {
		return err
	}
	if err := e.createSchemas(); err != nil {
		return err
	}
	e.syncNames()
	e.reserves.replenish()
	e.startPolling()
	return e.settleDatasets()
}

// complete fills in the defaults, but for that of memory, and makes the paths absolute.
func (c *Config) complete() (err error) {
	if c.Threads < 0 || c.MemoryBytes < 0 {
		return errs.New(errs.InvalidParameter, "threads and memory cannot be negative")
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Threads = cmp.Or(c.Threads, runtime.GOMAXPROCS(0))
	c.CacheBytes = cmp.Or(c.CacheBytes, defaultCacheBytes)
	c.PollInterval = cmp.Or(c.PollInterval, DefaultPollInterval)
	c.Data = cmp.Or(c.Data, "weft-data")
	c.Store = cmp.Or(c.Store, filepath.Join(c.Data, "store"))
	// Whoever could write to these could have Weft run any code.
	c.Private = append(c.Addons.Paths(), c.Private...)
	if len(c.Allow) == 0 {
		c.Allow = []string{"."}
	}
	locations := append([]string{c.Store}, c.Allow...)
	for i := range locations {
		if locations[i], err = absoluteLocation(locations[i]); err != nil {
			return err
		}
	}
	c.Store, c.Allow = locations[0], locations[1:]
	c.Data, err = localPath(c.Data)
	return err
}

func (e *Engine) tempDir() string { return filepath.Join(e.config.Data, "tmp") }

// Check fails if the engine cannot run a statement. It leaves the store alone, whose outage no restart would mend.
func (e *Engine) Check(ctx context.Context) error {
	conn, err := e.db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Exec(ctx, "SELECT 1")
	return err
}

// Close cancels the running jobs and frees the data folder. Sessions must be closed first.
func (e *Engine) Close() error {
	e.sharing.stopPolling()
	if e.datasets != nil {
		e.datasets.Close()
	}
	if e.scanner != nil {
		e.scanner.Close()
	}
	if e.db != nil {
		e.db.Close()
	}
	e.addons.Close()
	e.datasets, e.db = nil, nil
	return e.lock.release()
}

// datasetsInProgress lists the names that running jobs will commit to.
func (e *Engine) datasetsInProgress() []manifest.Name {
	var names []manifest.Name
	for _, job := range e.datasets.Jobs() {
		if job.State == datasets.Running {
			names = append(names, job.Dataset)
		}
	}
	return names
}
