package executor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/builtin"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/types"
)

// reader decodes the source with DuckDB. Each lane runs its own query on its own thread, so rows
// arrive where they are used and in a known order.
type reader struct {
	draft   *manifest.Manifest
	db      *duck.DB
	conns   []*duck.Conn
	scanner *taskScanner
	// selected is the select list, and schema the batches' columns, which may go on past it.
	selected string
	schema   []types.Type
	maxBytes int64
	// positions are the names under which the scan gives each row's, if they are selected.
	positions []string
}

// taskScanner has a cache of its own, which holds what is being read and what is to be read next.
type taskScanner struct {
	*scan.Scanner
	dir string
}

func (a *attempt) openScanner() *taskScanner {
	dir := filepath.Join(a.TempDir, "fetched-"+uniqueName())
	// Each lane has a scan to itself.
	config := scan.Config{Dir: dir, CacheBytes: a.Limits.FetchedBytes(), Threads: 1, Cores: a.Limits.Threads, Brief: true}
	return &taskScanner{scan.New(config), dir}
}

func (s *taskScanner) close() {
	s.Close()
	_ = os.RemoveAll(s.dir)
}

// readLanes is how many threads may read rows of a size at once. DuckDB hands over whole chunks
// however wide their rows, and each lane holds a few copies of one.
func (a *attempt) readLanes(rowBytes float64) int {
	const chunkRows, copies = 2048, 4
	return int(max(1, min(float64(a.Limits.Decoders()), float64(a.Limits.HoldBytes())/(copies*chunkRows*rowBytes))))
}

// openReader reads some fields, which take about rowBytes, into batches of a schema.
func (a *attempt) openReader(ctx context.Context, fields []int, schema []types.Type, rowBytes float64) (*reader, error) {
	addons, err := a.addonsFor(fields)
	if err != nil {
		return nil, err
	}
	db, err := addons.OpenDuck(map[string]string{
		"threads": "1", "async_threads": "0", "enable_external_file_cache": "false", "temp_directory": "",
		"memory_limit": fmt.Sprintf("%dB", max(a.Limits.MemoryBytes, 512<<20)),
	})
	if err != nil {
		return nil, err
	}
	if len(a.Draft.Structure.Derived) > 0 {
		if err := builtin.Register(db); err != nil {
			db.Close()
			return nil, err
		}
	}
	r := &reader{draft: a.Draft, db: db, scanner: a.openScanner(), schema: schema, maxBytes: min(batchBytes, a.Limits.HoldBytes()/int64(8*a.Limits.Threads))}
	var selected []string
	for _, field := range fields {
		if field < len(a.Draft.Columns) {
			selected = append(selected, types.QuoteName(a.Draft.Columns[field].Name))
		} else {
			derived := a.Draft.Structure.Derived[field-len(a.Draft.Columns)]
			selected = append(selected, fmt.Sprintf("CAST(%s AS %s)", derived.SQL, derived.Type))
		}
	}
	r.selected = strings.Join(selected, ", ")
	for range a.readLanes(rowBytes) {
		if err := r.connect(ctx); err != nil {
			r.close()
			return nil, err
		}
	}
	return r, nil
}

// addonsFor gives none unless a field is a derived key, so that an index can be built without them.
func (a *attempt) addonsFor(fields []int) (addons addon.Set, err error) {
	if slices.ContainsFunc(fields, func(field int) bool { return field >= len(a.Draft.Columns) }) {
		if addons, err = a.Addons.ForKeys(a.Draft); err != nil {
			err = fmt.Errorf("an executor cannot run the job: %w", err)
		}
	}
	return addons, err
}

// addPositions selects each row's file, block and row as three more columns.
func (r *reader) addPositions(columns []types.Column) {
	for _, c := range columns {
		r.positions = append(r.positions, c.Name)
		r.selected += fmt.Sprintf(", CAST(%s AS %s)", types.QuoteName(c.Name), c.Type)
	}
}

func (r *reader) connect(ctx context.Context) error {
	conn, err := r.db.Connect()
	if err != nil {
		return err
	}
	r.conns = append(r.conns, conn)
	if zone := r.draft.Structure.TimeZone; zone != "" {
		if _, err := conn.Exec(ctx, "SET TimeZone = "+types.QuoteText(zone)); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(r.draft.Segments[0].Files, func(f manifest.SourceFile) bool { return scan.GroupBytes(f) > scan.LargeGroupBytes }) {
		if _, err := conn.Exec(ctx, "SET SESSION disable_parquet_prefetching = true"); err != nil {
			return err
		}
	}
	_, err = conn.Exec(ctx, "SET streaming_buffer_size = '256kB'")
	return err
}

func (r *reader) close() {
	for _, conn := range r.conns {
		conn.Close()
	}
	r.db.Close()
	r.scanner.close()
}
