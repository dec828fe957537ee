// Package engine joins Weft's parts into a backend for pgwire: one DuckDB database for tables and
// views, the datasets beside it, and the pipeline that takes a query through both.
//
// A statement enters at [Session.Execute], and dispatch.go names its handler. The start of a file's name says its part:
//
//	engine       opening and closing, and what all sessions share
//	session      a connection's user, settings, cursors and prepared statements
//	transaction  PostgreSQL's transactions and savepoints, above DuckDB's
//	query        the pipeline from a tree to DuckDB's SQL
//	written      the same for DuckDB's dialect, which is kept as tokens
//	result       rows on their way to the client
//	relation     names in schemas, and what every kind of relation can do
//	table, view, dataset, copy, explain  the statements about each
//	function     the functions that ask about the session, and the guards on calls
//	system       pg_catalog and the weft_ views
package engine

import (
	"context"
	"errors"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weftdb/weft/internal/admission"
	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/datadir"
	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/internal/users"
)

// Engine is safe for concurrent use.
type Engine struct {
	config    Config
	dir       *datadir.Dir
	db        *duck.DB
	addons    addons
	datasets  *datasets.Service
	cache     *tree.Cache
	scanner   *scan.Scanner
	admission *admission.Gate
	users     *users.Book
	sandbox   *sandbox.Sandbox
	reads     readLog
	commits   commitlog.Log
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
	if e.dir, err = datadir.Open(e.config.Data, e.config.Store); err != nil {
		return err
	}
	serverID, err := e.dir.ServerID()
	if err != nil {
		return err
	}
	files, err := store.OpenStaged(context.Background(), e.config.Store, e.dir.Spill())
	if err != nil {
		return err
	}
	if e.config.WrapStore != nil {
		files = e.config.WrapStore(files)
	}
	if e.users, err = users.Open(e.dir, e.config.Password); err != nil {
		return err
	}
	e.sandbox, err = sandbox.New(sandbox.Config{Allow: e.config.Allow, AllowAll: e.config.AllowAll, Data: e.dir, Store: e.config.Store, Private: e.config.Private})
	if err != nil {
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
	e.admission = admission.New(percent(c.MemoryBytes, busyShare))
	e.scanner = scan.New(scan.Config{Dir: e.dir.Cache(), CacheBytes: c.CacheBytes, Threads: c.Threads, Allowed: e.sandbox.CheckScan})
	e.cache = tree.NewCache(e.scanner.Cached(files), percent(c.MemoryBytes, cacheShare))
	e.datasets, err = datasets.Open(datasets.Config{
		Store: files, DB: e.db, TempDir: e.dir.Temp(), CacheDir: e.dir.Cache(), Allow: c.Allow, AllowAll: c.AllowAll,
		Threads: c.Threads - c.Threads/4, MemoryBytes: percent(c.MemoryBytes, executorShare), GatherBytes: c.GatherBytes,
		Logger: c.Logger, OnBusy: e.makeRoom, Cluster: c.Cluster, ServerID: serverID,
		ExecutorLock: e.dir.ExecutorLock(), Addons: e.addons.Set,
	})
	if err != nil {
		return err
	}
	if err := e.createSchemas(); err != nil {
		return err
	}
	e.syncNames()
	e.dir.ReplenishReserve()
	e.startPolling()
	return e.settleDatasets()
}

// Store is the location of the store in use.
func (e *Engine) Store() string { return e.config.Store }

// Check fails if the engine cannot run a statement. It leaves the store alone, whose outage no restart would mend.
func (e *Engine) Check(ctx context.Context) error {
	return e.db.Exec(ctx, "SELECT 1")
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
	if e.dir == nil {
		return nil
	}
	return e.dir.Close()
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

// ListensAt records the server's address, for the hint that a second process on the data folder gets.
func (e *Engine) ListensAt(address string) { e.dir.Announce(address) }
