package planner

import (
	"context"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
)

const (
	// Reading this many pages of an index costs about as much as planning without it.
	fewPages = 4
	// A lookup fetches at most one row in so many, or else few, and never more than its positions can be held for.
	rowsPerMatch, fewMatches, mostMatches = 32, 1024, 2 * mostKeys
	// Entries that are yet to be sifted may be this many times as many.
	siftedPerMatch = 4
)

// lookup is one way to read a segment: through one of its indexes.
type lookup struct {
	*Dataset
	heldColumns
	segment *manifest.Segment
	request *request
	// rival plans the segment with no index.
	rival func() (*Plan, error)

	reader    *keyindex.Reader
	selection keyindex.Selection
	estimate  keyindex.Estimate
	// The selection is made of so many ranges, each of which narrows at least depth keys.
	ranges, depth int
	// ordered is set if the entries come in the order that the request's first rows are in.
	ordered bool
	// covers is set if the index holds every column that is read.
	covers bool
	// unapplied are the conjuncts on held columns by which the selection is not yet narrowed.
	unapplied []conjunct
	// located has the files that positions have named.
	located map[int]*locatedFile
}

func (d *Dataset) newLookup(h heldColumns, segment *manifest.Segment, r *request, rival func() (*Plan, error)) *lookup {
	// The manifest answers a query of no columns.
	covers := len(r.columns) > 0 && h.holds(r.columns) && h.holds(d.mayRead)
	return &lookup{Dataset: d, heldColumns: h, segment: segment, request: r, rival: rival, covers: covers, located: map[int]*locatedFile{}}
}

// prepare selects the keys and estimates their entries, which reads no page. It returns an obstacle if the index is plainly of no use.
func (l *lookup) prepare(ctx context.Context) error {
	switch {
	case l.NoPruning:
		return errPruningOff
	case l.segment.Built(l.index) == nil:
		return errNotBuilt
	}
	cases := l.keys.casesOf(l.request.filter)
	l.narrowTo(cases)
	narrowed := len(cases) == 0 || l.depth > 0 || l.ordered || l.searchable() || l.inRows() && len(l.unapplied) > 0
	if !narrowed && !l.covers {
		return errNoKey
	}
	if l.request.summarize != nil && !slices.ContainsFunc(cases, func(c keyCase) bool { return c.fixed() > 0 }) {
		if usual, err := l.rival(); err != nil || !usual.Scans() {
			return orObstacle(err, errLessWithout)
		}
	}
	return l.selectKeys(ctx, cases)
}

func (l *lookup) selectKeys(ctx context.Context, cases []keyCase) error {
	if err := l.openIndex(ctx, cases); err != nil || l.estimate.Entries <= fewDoubtful || !l.searchable() {
		return err
	}
	found, err := l.search(ctx)
	if err != nil {
		return err
	}
	return l.openIndex(ctx, both(cases, found))
}

func orObstacle(err error, why obstacle) error {
	if err != nil {
		return err
	}
	return why
}

func (l *lookup) narrowTo(cases []keyCase) {
	l.ranges, l.depth = len(cases), depthOf(cases)
	l.unapplied, l.ordered = l.unappliedConjuncts(), l.isOrderOf(l.request.first, cases)
}

func (l *lookup) openIndex(ctx context.Context, cases []keyCase) (err error) {
	if l.reader == nil {
		shape, err := keyindex.NewShape(l.Manifest.Columns, l.index)
		if err != nil {
			return err
		}
		l.reader = keyindex.NewReader(l.Cache, shape, l.segment.Built(l.index))
	}
	l.narrowTo(cases)
	l.selection = l.reader.Select(rangesOf(cases)...)
	if l.estimate, err = l.reader.Estimate(ctx, l.selection); err != nil || !l.ordered || len(l.unapplied) > 0 {
		return err
	}
	// Only the first entries are read.
	e, wanted := &l.estimate, l.request.first.count
	if pages := 2 + wanted*e.Pages/max(1, e.MaxEntries); pages < e.Pages {
		e.Bytes, e.MaxEntries, e.Pages = e.Bytes/e.Pages*pages, e.MaxEntries/e.Pages*pages, pages
	}
	e.Entries = min(e.Entries, float64(wanted))
	return nil
}

func (l *lookup) structured() bool { return len(l.segment.Layouts) > 0 }

// inRows reports whether the data is stored by rows, so that even all of an index is less to read than one column.
func (l *lookup) inRows() bool { return !l.structured() && l.Manifest.Source.Format == decoders.Avro }

// inParquet reports whether a row costs about as much to fetch as its whole block.
func (l *lookup) inParquet() bool {
	return l.structured() || decoders.For(l.Manifest.Source.Format) == nil
}

// size is that of the data which positions point into.
func (l *lookup) size() (cells, bytes int64) {
	if l.structured() {
		layout := &l.segment.Layouts[manifest.IndexedLayout]
		return layout.Cells, layout.Bytes
	}
	for _, file := range l.segment.Files {
		cells, bytes = cells+int64(len(file.RowGroups)), bytes+file.Size
	}
	return cells, bytes
}

// cost guesses the bytes that the lookup reads. It only ranks the indexes.
func (l *lookup) cost() float64 {
	// An entry takes time to decode however well it is compressed.
	const bytesPerEntry, keptByConjunct = 4, 0.25
	pages := float64(l.estimate.Bytes + bytesPerEntry*l.estimate.MaxEntries)
	if l.covers {
		return pages
	}
	rows := l.estimate.Entries * math.Pow(keptByConjunct, float64(len(l.unapplied)))
	if l.takesFirst() {
		rows = min(rows, float64(l.request.first.count))
	}
	cells, bytes := l.size()
	return pages + float64(bytes)*min(rows, l.estimate.Blocks)/float64(max(1, cells))
}

// pinpoints reports whether each range selects about one row. No summary does better than that.
func (l *lookup) pinpoints() bool { return l.estimate.Entries <= float64(2*l.ranges+2) }

// addTo returns an obstacle, and leaves the plan as it was, if the segment is better read without the index.
func (l *lookup) addTo(ctx context.Context, p *Plan) (err error) {
	if l.covers {
		err = l.addEntriesIfFewer(ctx, p)
	} else {
		err = l.addRowsIfFew(ctx, p)
	}
	if err == nil {
		l.account(p)
	}
	return err
}

func (l *lookup) account(p *Plan) {
	if !slices.Contains(p.Indexes, l.index.Name) {
		p.Indexes = append(p.Indexes, l.index.Name)
	}
	cells, _ := l.size()
	if p.CellsTotal += cells; l.structured() {
		p.nameLayout(l.segment.Layouts[manifest.IndexedLayout].Name)
	}
	// What S3 is asked for is measured.
	if !l.storedRemotely() {
		p.BytesRead, p.Requests = p.BytesRead+l.estimate.Bytes, p.Requests+l.estimate.Pages
	}
}

func (l *lookup) storedRemotely() bool {
	return files.IsRemote(l.Cache.Locate(l.segment.Built(l.index).Top))
}

// locatedFile is the file that a number in a position stands for.
type locatedFile struct {
	scan.File
	// partition is that of a layout's file.
	partition node
}

func (l *lookup) locate(ctx context.Context, number int) (*locatedFile, error) {
	if file := l.located[number]; file != nil {
		return file, nil
	}
	file := &locatedFile{}
	if l.structured() {
		partition, err := keyindex.Partition(ctx, l.Cache, l.segment, number)
		if err != nil {
			return nil, err
		}
		file.File, file.partition.partition = scan.StoredFile(l.Cache.Locate(partition.Data), partition.Data), partition
	} else {
		file.SourceFile = l.segment.Files[number]
	}
	l.located[number] = file
	return file, nil
}
