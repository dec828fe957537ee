// Package scan is the one way in which a dataset's rows are read, whatever their format and wherever they lie.
//
// DuckDB reads local Parquet by itself. All else is fed to it: the files are cut into pieces, which are fetched
// ahead of need, decoded on goroutines of their own, and handed to DuckDB's threads in order.
package scan

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/lru"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

const footerCacheBytes = 32 << 20

// Config sets up a Scanner.
type Config struct {
	// Dir is a folder for the cache alone, which holds about CacheBytes.
	Dir        string
	CacheBytes int64
	// Threads is how many pieces of one scan are decoded at once, and Cores, if it is more, how many of all scans.
	Threads, Cores int
	// Allowed, if set, is asked about each source file that the statement's DuckDB does not open by itself.
	Allowed func(path string) error
	// Brief says that the cache lasts for one task, so that what is in it need not be checked against the source.
	Brief bool
}

// Scanner is safe for concurrent use.
type Scanner struct {
	config     Config
	cache      *fetch.Cache
	footers    *lru.Loader[files.File, *parquet.Footer]
	chunkLists *lru.Loader[diskState, *chunkList]
	readers    readers
	// cores has an entry for each that decodes.
	cores chan struct{}

	// background is the fetching and verifying for later scans, which ends with life.
	background sync.WaitGroup
	catchingUp atomic.Bool
	life       context.Context
	end        context.CancelFunc
}

// New returns a Scanner, which takes no resources until it feeds a scan.
func New(config Config) *Scanner {
	config.Threads = max(1, config.Threads)
	s := &Scanner{config: config, cache: fetch.Open(config.Dir, config.CacheBytes), footers: lru.NewLoader[files.File, *parquet.Footer](footerCacheBytes)}
	s.chunkLists = lru.NewLoader[diskState, *chunkList](verifiedCacheBytes)
	s.cores = make(chan struct{}, max(config.Threads, config.Cores))
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close comes after that of every statement that scans.
func (s *Scanner) Close() {
	s.end()
	s.background.Wait()
	s.readers.close()
}

// Input reads bytes of a source's file through the cache.
func (s *Scanner) Input(file manifest.SourceFile) format.Input { return s.cache.Input(file.State()) }

// Open returns a SELECT of all the dataset's columns, and then of any positions, in the order of the files if they are alike. It works
// on conn until release is called. Nothing is read until it runs, and what it then asks of S3 counts on ctx's meters.
func (s *Scanner) Open(ctx context.Context, conn *duck.Conn, r Request) (query string, release func()) {
	if r.Built != nil {
		return s.openDrifted(ctx, conn, r)
	}
	r.Files = slices.DeleteFunc(slices.Clone(r.Files), File.isEmpty)
	if shapes := r.shapes(); shapes != nil {
		return s.openShapes(ctx, conn, r, shapes)
	}
	return s.openAlike(ctx, conn, r)
}

// openAlike is for files that hold the request's columns as they are.
func (s *Scanner) openAlike(ctx context.Context, conn *duck.Conn, r Request) (query string, release func()) {
	plain := r.isPlain()
	if plain && s.vouchesFor(ctx, &r) {
		return r.plainSQL(), func() {}
	}
	t := newTable(s, r)
	from, endFeed := conn.Feed(ctx, duck.Feed{Columns: t.columns, Rows: t.rows, Lanes: s.config.Threads, Start: t.start})
	release = func() {
		if endFeed(); plain {
			s.catchUp(r)
		}
	}
	selected := make([]string, 0, len(t.columns))
	for _, c := range r.Manifest.Columns {
		selected = append(selected, types.QuoteName(c.Name))
	}
	for _, name := range r.Positions {
		selected = append(selected, types.QuoteName(name))
	}
	if r.pathColumn != "" {
		selected = append(selected, r.pathColumn)
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + from, release
}

// plainSQL gives files that need the same row groups one reader, since a filter on the pair would prune nothing.
func (r *Request) plainSQL() string {
	var conditions []string
	sharing := map[string][]manifest.SourceFile{}
	for _, file := range r.Files {
		condition := ""
		if file.Groups != nil {
			condition = " WHERE " + source.InGroups(file.Groups)
		}
		if sharing[condition] == nil {
			conditions = append(conditions, condition)
		}
		sharing[condition] = append(sharing[condition], file.SourceFile)
	}
	if len(conditions) == 0 {
		return source.ScanSQL(r.Manifest, nil)
	}
	selects := make([]string, len(conditions))
	for i, condition := range conditions {
		if !r.Stored {
			selects[i] = source.ScanSQL(r.Manifest, sharing[condition]) + condition
			continue
		}
		var paths []string
		for _, file := range sharing[condition] {
			paths = append(paths, file.Path)
		}
		selects[i] = "SELECT * FROM " + source.ReadParquet(paths...) + condition
	}
	return strings.Join(selects, " UNION ALL ")
}

// table is a request as DuckDB is fed it. Its columns are those of the files, then the Hive keys, then the positions.
type table struct {
	*Scanner
	Request
	columns         []types.Column
	inFiles, inPath int
	rows, fileBytes int64
}

func newTable(s *Scanner, r Request) *table {
	t := &table{Scanner: s, Request: r}
	var keys []types.Column
	for _, c := range r.Manifest.Columns {
		if r.isHiveKey(c) {
			keys = append(keys, c)
		} else {
			t.columns = append(t.columns, c)
		}
	}
	if r.pathColumn != "" {
		keys = append(keys, types.Column{Name: r.pathColumn, Type: types.Of(types.Varchar)})
	}
	t.inFiles, t.inPath, t.columns = len(t.columns), len(keys), append(t.columns, keys...)
	for _, name := range r.Positions {
		t.columns = append(t.columns, types.Column{Name: name, Type: types.Of(types.BigInt)})
	}
	for i := range r.Files {
		t.rows, t.fileBytes = t.rows+r.Files[i].wantedRows(), t.fileBytes+r.Files[i].Size
	}
	return t
}
