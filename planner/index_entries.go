package planner

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// The entries of this many pages are read while planning, which tells just what files they stand for. More are streamed.
const mostHeldPages = 16

// addEntriesIfFewer plans to answer from the index alone, unless fewer rows are scanned without it.
func (l *lookup) addEntriesIfFewer(ctx context.Context, p *Plan) error {
	if !l.pinpoints() && (l.estimate.Pages > fewPages || l.request.summarize != nil) || l.estimate.Pages > mostHeldPages {
		usual, err := l.rival()
		if err != nil || !usual.Scans() {
			return orObstacle(err, errLessWithout)
		}
		// DuckDB reads a layout faster than it is fed an index, and no source is spared.
		most := usual.RowsScanned
		if l.structured() {
			most /= 2
		}
		if !l.inRows() && l.estimate.Pages > fewPages && l.estimate.MaxEntries > most {
			return errLessWithout
		}
	}
	return l.addEntries(ctx, p)
}

func (l *lookup) addEntries(ctx context.Context, p *Plan) error {
	// places has the shape's column for each of the dataset's that is read.
	places := slices.Repeat([]int{-1}, len(l.Manifest.Columns))
	var read []int
	for _, column := range slices.Concat(l.request.columns, l.mayRead) {
		if places[column] = slices.Index(l.held, column); places[column] >= 0 {
			read = append(read, column)
		} else {
			// The last columns of a table of entries are the position.
			places[column] = column
		}
	}
	open := l.feedEntries
	if !l.isFlat(read) {
		// A scan may take the index's files in any order.
		open, l.ordered = l.scanEntries, false
	}
	query, rows, sources, err := open(ctx, places)
	if err == nil && !l.structured() {
		// An entry stands for a row only while its file is as it was. One that holds no match is skipped, as by pruning.
		err = source.Check(ctx, sources)
		l.traffic.remoteRows = l.traffic.remoteRows || len(sources) > 0 && files.IsRemote(sources[0].Path)
	}
	if err == nil && l.ordered {
		query, err = sql.ToDuck(l.limitedSQL(query))
		query = "SELECT * FROM (" + query + ")"
	}
	p.entries, p.RowsScanned = append(p.entries, query), p.RowsScanned+rows
	return err
}

// feedEntries returns a SELECT of the dataset's columns, its number of rows, and the source files that they may be from.
func (l *lookup) feedEntries(ctx context.Context, places []int) (query string, rows int64, sources []manifest.SourceFile, err error) {
	entries := func(ctx context.Context, columns []int) iter.Seq2[*keyindex.Entries, error] {
		return l.reader.Read(ctx, l.selection, columns)
	}
	rows, sources = int64(l.estimate.Entries), l.segment.Files
	if l.estimate.Pages <= mostHeldPages && !l.ordered {
		var pages []*keyindex.Entries
		if pages, rows, sources, err = l.holdEntries(ctx, places); err != nil {
			return "", 0, nil, err
		}
		entries = func(context.Context, []int) iter.Seq2[*keyindex.Entries, error] {
			return func(yield func(*keyindex.Entries, error) bool) {
				slices.Values(pages)(func(page *keyindex.Entries) bool { return yield(page, nil) })
			}
		}
	}
	columns, selected := slices.Clone(l.Manifest.Columns), make([]string, len(places))
	for i, c := range columns {
		if selected[i] = types.QuoteName(c.Name); places[i] >= 0 {
			columns[i].Type = l.reader.Columns[places[i]].Type
		}
	}
	feed := keyindex.Feed(columns, places, entries)
	if feed.Rows = rows; l.estimate.Pages > mostHeldPages && !l.ordered {
		feed.Lanes = runtime.GOMAXPROCS(0)
	}
	from, release := l.Conn.Feed(files.WithMeter(l.base, &l.traffic.Meter), feed)
	l.releases = append(l.releases, release)
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + from, rows, sources, nil
}

func (l *lookup) holdEntries(ctx context.Context, places []int) (pages []*keyindex.Entries, rows int64, sources []manifest.SourceFile, err error) {
	numbers := map[int]bool{}
	for page, err := range l.reader.Lookup(ctx, l.selection, slices.DeleteFunc(slices.Clone(places), func(place int) bool { return place < 0 })...) {
		if err != nil {
			return nil, 0, nil, err
		}
		pages, rows = append(pages, page), rows+int64(page.Len())
		for i := 0; i < page.Len() && !l.structured(); i++ {
			numbers[page.Position(i).File] = true
		}
	}
	for _, number := range slices.Sorted(maps.Keys(numbers)) {
		sources = append(sources, l.segment.Files[number])
	}
	return pages, rows, sources, nil
}

// scanEntries is feedEntries for nested columns, which only DuckDB decodes. It reads whole pages.
func (l *lookup) scanEntries(ctx context.Context, places []int) (query string, rows int64, sources []manifest.SourceFile, err error) {
	parts, err := l.reader.Parts(ctx, l.selection)
	if err == nil {
		err = l.reader.Verify(ctx, parts)
	}
	r := scan.Request{Manifest: &manifest.Manifest{Columns: l.reader.Columns}, Stored: true}
	for _, part := range parts {
		file := scan.StoredFile(l.Cache.Locate(part.File), part.File)
		file.Groups, file.Rows, rows = part.Groups, part.Rows, rows+part.Rows
		r.Files = append(r.Files, file)
	}
	selected := make([]string, len(places))
	for i, c := range l.Manifest.Columns {
		if selected[i] = fmt.Sprintf("CAST(NULL AS %s)", c.Type); places[i] >= 0 {
			selected[i] = types.QuoteName(l.reader.Columns[places[i]].Name)
		}
		selected[i] += " AS " + types.QuoteName(c.Name)
	}
	return fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(selected, ", "), l.open(r)), rows, l.segment.Files, err
}
