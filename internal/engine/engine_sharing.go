package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// DefaultPollInterval is how often a server looks for other servers' commits.
const DefaultPollInterval = 2 * time.Second

// catchUpTime bounds what a statement waits for a look of its own, so that an outage of the store does not hold it up.
const catchUpTime = 5 * time.Second

// sharing keeps an engine abreast of the others that use its store.
type sharing struct {
	stop    context.CancelFunc
	polling sync.WaitGroup

	mu sync.Mutex
	// generation is that of the datasets when each last had its schema.
	generation uint64
}

func (e *Engine) startPolling() {
	ctx, stop := context.WithCancel(context.Background())
	e.sharing.stop = stop
	e.sharing.polling.Go(func() {
		for failing := false; ; {
			if parallel.Pause(ctx, e.config.PollInterval) != nil {
				return
			}
			e.dir.ReplenishReserve()
			err := e.poll(ctx)
			if ctx.Err() != nil {
				return
			}
			if err != nil {
				metrics.CatalogPollFailures.Inc()
			}
			if err != nil && !failing {
				e.config.Logger.Warn("cannot see other servers' commits", "error", err)
			} else if err == nil && failing {
				e.config.Logger.Info("other servers' commits are seen again")
			}
			failing = err != nil
		}
	})
}

func (s *sharing) stopPolling() {
	if s.stop != nil {
		s.stop()
		s.polling.Wait()
	}
}

func (e *Engine) poll(ctx context.Context) error {
	defer e.adoptSchemas()
	return e.datasets.Poll(ctx)
}

// adoptSchemas makes the schemas that other servers' datasets are in.
func (e *Engine) adoptSchemas() {
	e.sharing.mu.Lock()
	defer e.sharing.mu.Unlock()
	// It fails while a transaction is making the same schema, and is tried again next time.
	if generation := e.datasets.Generation(); generation != e.sharing.generation && e.createSchemas() == nil {
		e.sharing.generation = generation
	}
}

// createSchemas gives each dataset its schema, which a store that another data folder has used may lack.
func (e *Engine) createSchemas() error {
	rows, err := e.db.All(context.Background(), "SELECT schema_name FROM system.main.duckdb_schemas() WHERE database_name = "+types.QuoteText(sql.Database))
	if err != nil {
		return err
	}
	missing := map[string]bool{defaultSchema: true}
	for _, m := range e.datasets.List() {
		missing[m.Name.Schema] = true
	}
	for _, row := range rows {
		delete(missing, row[0].(string))
	}
	for schema := range missing {
		err = errors.Join(err, e.administer("CREATE SCHEMA IF NOT EXISTS "+duckSchema(schema)))
		e.generation.Add(1)
	}
	return err
}

// catchUp polls now, for a statement that may name a dataset which was just made elsewhere.
// If the store fails, the statement goes on with what is known.
func (x *execution) catchUp() {
	// A context of its own keeps the requests off the statement's count.
	ctx, cancel := context.WithTimeout(context.Background(), catchUpTime)
	defer cancel()
	defer context.AfterFunc(x.ctx, cancel)()
	_ = x.engine.poll(ctx)
	for name, r := range x.pinned {
		if r == nil {
			delete(x.pinned, name)
		}
	}
}
