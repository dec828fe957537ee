package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/builtin"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// The shares of the memory limit, in percent. DuckDB's shrinks while the executors have a job.
const (
	idleShare     = 75
	busyShare     = 25
	executorShare = 60
	cacheShare    = 10

	leastDuckBytes = 64 << 20
)

func percent(bytes, share int64) int64 { return bytes / 100 * share }

// startDuck opens the database, and has it opened again after a fatal error.
func (e *Engine) startDuck() (err error) {
	// The folder is locked, so whatever is there was left by a crash.
	if err := os.RemoveAll(e.dir.Spill()); err != nil {
		return err
	}
	if err := os.MkdirAll(e.dir.Spill(), 0o777); err != nil {
		return err
	}
	if e.db, err = e.openDuck(); err != nil {
		return err
	}
	e.db.ReopenWith(func(cause error) (*duck.DB, error) {
		e.config.Logger.Error("reopening the database after a fatal error in DuckDB", "error", cause)
		e.generation.Add(1)
		return e.openDuck()
	})
	return nil
}

func (e *Engine) openDuck() (*duck.DB, error) {
	// An instance clears its folder when its last result is closed, which may be after the next has opened.
	e.openings++
	db, err := e.addons.OpenDuck(map[string]string{"temp_directory": filepath.Join(e.dir.Spill(), strconv.Itoa(e.openings))})
	if err != nil {
		return nil, err
	}
	if err := e.configure(db); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// configure adds Weft's functions, attaches the file and locks the settings, but for the few that Weft goes on changing.
func (e *Engine) configure(db *duck.DB) error {
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := cmp.Or(builtin.Register(db), e.sandbox.Register(conn)); err != nil {
		return err
	}
	if e.config.MemoryBytes == 0 {
		if e.config.MemoryBytes, err = halfOfMemory(conn); err != nil {
			return err
		}
	}
	statements := append(e.limits(), "SET GLOBAL parquet_metadata_cache = true", "SET GLOBAL TimeZone = 'UTC'",
		// A statement that cannot be bound then leaves the transaction alive for ROLLBACK TO SAVEPOINT.
		"SET GLOBAL default_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE'",
		// By default it is fixed at the first spill by the room that is left then, which may be none.
		"SET GLOBAL max_temp_directory_size = '1000TB'",
		// DuckDB reads only local files, for which these two cost more than they save.
		"SET GLOBAL async_threads = 0", "SET GLOBAL enable_external_file_cache = false")
	// Both fetch columns late, which is an internal error on a scan that is filtered by file_row_group_number, as a pruned one is.
	statements = append(statements, "SET GLOBAL disabled_optimizers = 'late_materialization,top_n_window_elimination'")
	if err := db.Exec(context.Background(), statements...); err != nil {
		return err
	}
	// The file comes after the functions, since its log may have defaults and checks that call them.
	if err := e.attach(db); err != nil {
		return err
	}
	confinement, err := e.sandbox.Confinement()
	if err != nil {
		return err
	}
	err = db.Exec(context.Background(), append(confinement,
		"SET allowed_configs = ['TimeZone', 'search_path', 'threads', 'memory_limit', 'enable_optimizer']", "SET lock_configuration = true")...)
	if err != nil {
		return err
	}
	return e.addons.checkMacros(conn)
}

func (e *Engine) attach(db *duck.DB) error {
	err := db.Exec(context.Background(), "ATTACH "+types.QuoteText(e.dir.Database())+" AS "+sql.Database)
	if err != nil && strings.Contains(err.Error(), "Corrupt") {
		return errs.New(errs.DataCorrupted, "the database %q is damaged: %w", e.dir.Database(), err).
			WithHint("Restore it and its .wal file. Or remove both, which loses the tables and views but no dataset.")
	}
	return err
}

// halfOfMemory works back from DuckDB's default of 80%, which heeds a container's limit too.
func halfOfMemory(conn *duck.Conn) (int64, error) {
	rows, err := conn.All(context.Background(), "SELECT current_setting('memory_limit')")
	if err != nil {
		return 0, err
	}
	bytes, err := humanize.ParseBytes(fmt.Sprint(rows[0][0]))
	if err != nil {
		return 0, errs.New(errs.SystemError, "cannot tell how much memory the machine has: %w", err).WithHint("Give --memory-limit.")
	}
	return int64(bytes / 80 * 50), nil
}

func (e *Engine) limits() []string {
	threads, share := e.config.Threads, int64(idleShare)
	if e.busy.Load() {
		threads, share = max(1, threads/4), busyShare
	}
	return []string{
		fmt.Sprint("SET threads = ", threads),
		fmt.Sprintf("SET memory_limit = '%dB'", max(percent(e.config.MemoryBytes, share), leastDuckBytes)),
	}
}

// makeRoom hands threads and memory to the executors, or takes them back.
func (e *Engine) makeRoom(busy bool) {
	e.busy.Store(busy)
	if err := e.administer(e.limits()...); err != nil {
		e.config.Logger.Warn("cannot change the limits of queries", "error", err)
	}
}

// syncNames follows each commit. DuckDB syncs its files but not their folder, and starts a new log after each checkpoint.
func (e *Engine) syncNames() {
	if err := e.dir.Sync(); err != nil {
		e.config.Logger.Error("a commit may not survive a power cut, since its folder cannot be synced", "error", err)
	}
}

// administer runs statements on a connection that belongs to no session.
func (e *Engine) administer(statements ...string) error {
	return e.db.Exec(context.Background(), statements...)
}
