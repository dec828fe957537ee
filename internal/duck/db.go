// Package duck runs DuckDB through its C API, for streamed results and direct access to vectors.
package duck

import (
	"context"
	"errors"
	"maps"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// DB is a DuckDB database.
type DB struct {
	mu       sync.Mutex
	instance *instance
	// reopen is nil if a fatal error is to be final.
	reopen func(cause error) (*DB, error)
}

// Open opens a database file, or one in memory if path is empty. Settings are DuckDB's own.
func Open(path string, settings map[string]string) (*DB, error) {
	// A file that outgrows its limit must fail the write. On one of DuckDB's threads, the signal would end the process.
	signal.Ignore(syscall.SIGXFSZ)
	var config capi.Config
	if capi.CreateConfig(&config) == capi.StateError {
		return nil, errs.New(errs.OutOfMemory, "cannot configure DuckDB")
	}
	defer capi.DestroyConfig(&config)
	all := map[string]string{"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
	maps.Copy(all, settings)
	for name, value := range all {
		if capi.SetConfig(config, name, value) == capi.StateError {
			return nil, errs.New(errs.InvalidParameter, "DuckDB refuses %q for %s", value, name)
		}
	}
	db := &DB{instance: &instance{conns: map[*Conn]bool{}}}
	var message string
	if capi.OpenExt(path, &db.instance.handle, config, &message) == capi.StateError {
		return nil, translate(message)
	}
	conn, err := db.Connect()
	if err == nil {
		err = errors.Join(registerLentRows(conn), registerFeeds(conn), registerSpread(conn))
		conn.Close()
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close releases the instance once its connections are closed.
func (db *DB) Close() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.reopen = nil
	capi.Close(&db.instance.handle)
}

// Conn is a connection. One goroutine uses it at a time, and a new statement ends any open Result.
type Conn struct {
	handle   capi.Connection
	id       capi.IdxT
	db       *DB
	instance *instance

	aside     *Conn
	asideZone string

	// latest is the result of the latest statement, to which the flows belong.
	latest   *Result
	flows    flows
	underway atomic.Pointer[underway]
}

// Connect opens a connection.
func (db *DB) Connect() (*Conn, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := db.revive(); err != nil {
		return nil, err
	}
	return db.connect()
}

func (db *DB) connect() (*Conn, error) {
	c := &Conn{db: db, instance: db.instance}
	if capi.Connect(db.instance.handle, &c.handle) == capi.StateError {
		return nil, errs.New(errs.SystemError, "cannot connect to DuckDB")
	}
	var client capi.ClientContext
	capi.ConnectionGetClientContext(c.handle, &client)
	c.id = connectionID(client)
	c.beginStatement()
	db.instance.add(c)
	return c, nil
}

// Close ends the connection and rolls back its transaction.
func (c *Conn) Close() {
	if c.aside != nil {
		c.aside.Close()
	}
	c.stopWaiting()
	c.instance.disconnect(c)
}

// Aside returns a second connection, in a time zone, that lasts as long as this one. It is for
// queries that read no table and may fail, which would abort this connection's transaction. They are
// run as written, since optimizing them would take longer than running them.
func (c *Conn) Aside(ctx context.Context, zone string) (aside *Conn, err error) {
	if c.aside == nil {
		if aside, err = c.db.Connect(); err != nil {
			return nil, err
		}
		if _, err := aside.Exec(ctx, "SET SESSION enable_optimizer = false"); err != nil {
			aside.Close()
			return nil, err
		}
		c.aside = aside
	}
	if c.asideZone != zone {
		if _, err := c.aside.Exec(ctx, "SET TimeZone = "+types.QuoteText(zone)); err != nil {
			return nil, err
		}
		c.asideZone = zone
	}
	return c.aside, nil
}

func (c *Conn) interrupt() {
	capi.Interrupt(c.handle)
	c.stopWaiting()
}

// interruptible runs a DuckDB call, and interrupts it if ctx ends first. It runs nothing on a
// connection that is lost.
func (c *Conn) interruptible(ctx context.Context, call func()) error {
	c.instance.calls.RLock()
	defer c.instance.calls.RUnlock()
	if c.instance.lost.Load() {
		return errLost
	}
	if ctx.Done() == nil {
		call()
		return nil
	}
	returned := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Add(1)
	stop := context.AfterFunc(ctx, func() {
		defer watcher.Done()
		// DuckDB clears the flag when a statement starts, so one interrupt can be lost.
		for {
			c.interrupt()
			select {
			case <-returned:
				return
			case <-time.After(interruptInterval):
			}
		}
	})
	call()
	if !stop() {
		close(returned)
		watcher.Wait()
	}
	return nil
}

// Exec runs statements on a connection of their own, as far as the first that fails.
func (db *DB) Exec(ctx context.Context, statements ...string) error {
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// All returns the rows of a query, which it runs on a connection of its own.
func (db *DB) All(ctx context.Context, query string) ([][]any, error) {
	conn, err := db.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.All(ctx, query)
}
