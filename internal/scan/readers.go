package scan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

const mostIdleReaders = 32

// readers are connections to a DuckDB of their own, which no client's SQL reaches. It has no threads: each query runs on its caller's.
type readers struct {
	mu   sync.Mutex
	db   *duck.DB
	idle map[mode][]*duck.Conn
}

// reading is a query for one of the readers.
type reading struct {
	query   string
	columns []types.Column
	// typed, if set, gives the query with its types spelled out. Parsing those takes longer than decoding a small
	// piece, so it is run only if the file holds other types.
	typed func() string
	// small says that the result can be held whole.
	small bool
	mode
}

// mode is a connection's settings. It caches the footers of lasting files, and optimizes only queries that are filtered.
// For a huge piece it holds a page of each column at a time, and not their chunks.
type mode struct{ lasting, filtered, huge bool }

func openReaders(error) (*duck.DB, error) {
	return duck.Open("", map[string]string{
		"threads": "1", "async_threads": "0", "enable_external_file_cache": "false", "temp_directory": "",
		// Rows are placed by counting, so they must keep their order. A long IN would become a join, which holds small chunks back.
		"disabled_optimizers": "in_clause", "enable_caching_operators": "false",
	})
}

func (r *readers) take(ctx context.Context, m mode) (conn *duck.Conn, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.db == nil {
		if r.db, err = openReaders(nil); err != nil {
			return nil, err
		}
		r.db.ReopenWith(openReaders)
		r.idle = map[mode][]*duck.Conn{}
	}
	for last := len(r.idle[m]) - 1; last >= 0; last-- {
		if conn, r.idle[m] = r.idle[m][last], r.idle[m][:last]; !conn.Lost() {
			return conn, nil
		}
		conn.Close()
	}
	if conn, err = r.db.Connect(); err != nil {
		return nil, err
	}
	for _, setting := range []string{
		"TimeZone = 'UTC'", "streaming_buffer_size = '256kB'", fmt.Sprint("parquet_metadata_cache = ", m.lasting), fmt.Sprint("enable_optimizer = ", m.filtered),
		fmt.Sprint("disable_parquet_prefetching = ", m.huge),
	} {
		if _, err := conn.Exec(ctx, "SET SESSION "+setting); err != nil {
			conn.Close()
			return nil, err
		}
	}
	return conn, nil
}

func (r *readers) giveBack(conn *duck.Conn, m mode) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle[m]) < mostIdleReaders {
		r.idle[m] = append(r.idle[m], conn)
	} else {
		conn.Close()
	}
}

// read hands over each block of a query's result.
func (r *readers) read(ctx context.Context, what reading, use func(*duck.Block) error) error {
	conn, err := r.take(ctx, what.mode)
	if err != nil {
		return err
	}
	defer r.giveBack(conn, what.mode)
	start := conn.Query
	if what.small {
		start = conn.QueryWhole
	}
	// DuckDB would abort the process if it were handed a vector of another type.
	fits := func(result *duck.Result) bool {
		return slices.EqualFunc(result.Columns(), what.columns, func(a, b types.Column) bool { return a.Type.Equal(b.Type) })
	}
	result, err := start(ctx, what.query)
	if err == nil && !fits(result) && what.typed != nil {
		result.Close()
		result, err = start(ctx, what.typed())
	}
	if err != nil {
		return err
	}
	defer result.Close()
	if !fits(result) {
		return errs.New(errs.Internal, "a reader gave the columns %v in place of %v", result.Columns(), what.columns)
	}
	for {
		block, err := result.Take(ctx)
		if block != nil {
			err = use(block)
		}
		if block == nil || err != nil {
			return err
		}
	}
}

func (r *readers) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range slices.Concat(slices.Collect(maps.Values(r.idle))...) {
		conn.Close()
	}
	if r.db != nil {
		r.db.Close()
	}
	r.db, r.idle = nil, nil
}
