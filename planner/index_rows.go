package planner

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/tree"
)

const (
	// Fetching rows from this many cells is quicker than finding out whether other conditions rule some out.
	fewCells = 8
	// Finding out about this many pages is worth asking how the whole index lies.
	manyPages = 64
)

// addRowsIfFew plans to fetch the rows that the entries point to. It gives up as soon as they prove too many or too spread.
func (l *lookup) addRowsIfFew(ctx context.Context, p *Plan) error {
	if err := l.mayBeFew(); err != nil {
		return err
	}
	cells, _ := l.size()
	inOrder, err := l.followsData(ctx, cells)
	if err != nil {
		return err
	}
	if l.pinpoints() && !inOrder {
		most := l.mostCells(cells / 4)
		if l.prunedByOthers() {
			most = min(most, fewCells)
		}
		if err := l.addRows(ctx, p, nil, most); !errors.Is(err, errSpread) {
			return err
		}
	}
	usual, err := l.rival()
	switch {
	case err != nil || !usual.Scans() || l.estimate.Pages > fewPages && l.estimate.Bytes > usual.BytesRead:
		return orObstacle(err, errLessWithout)
	case inOrder:
		return errLessWithout
	}
	possible, err := l.possibleCells(ctx, usual)
	if err == nil {
		err = l.addRows(ctx, p, possible, l.mostCells(usual.CellsScanned*9/10))
	}
	if errors.Is(err, errSpread) && usual.CellsScanned*2 < cells {
		return errLessWithout
	}
	return err
}

func (l *lookup) mostRows() int64 {
	return min(max(l.segment.Rows()/rowsPerMatch, fewMatches), mostMatches)
}

// mostCells applies a limit only to Parquet. In the other formats, rows are picked without decoding those between them.
func (l *lookup) mostCells(limit int64) int64 {
	if l.inParquet() {
		return max(1, limit)
	}
	return math.MaxInt64
}

// mayBeFew judges by the estimate alone.
func (l *lookup) mayBeFew() error {
	most := float64(l.mostRows())
	switch {
	case l.inRows() && len(l.unapplied) > 0 && (!l.takesFirst() || l.ordered):
		return nil
	case l.depth == 0 && l.ranges > 0 && !l.ordered && !l.inRows():
		return errNoKey
	case len(l.unapplied) > 0 || l.takesFirst():
		most *= siftedPerMatch
	}
	if l.estimate.Entries > 2*most {
		return errManyMatches
	}
	return nil
}

// followsData reports whether many pages would be read of an index whose order is that of the Parquet, whose own bounds then do as well.
func (l *lookup) followsData(ctx context.Context, cells int64) (bool, error) {
	if !l.inParquet() || l.estimate.Pages <= max(manyPages, cells) {
		return false, nil
	}
	whole, err := l.reader.Estimate(ctx, l.reader.Select(keyindex.Range{}))
	return whole.Blocks <= float64(2*cells), err
}

// prunedByOthers reports whether the filter may rule out cells by a column that the index lacks.
func (l *lookup) prunedByOthers() bool {
	return slices.ContainsFunc(l.request.filter.conjuncts, func(c conjunct) bool {
		_, unknown := c.test.(unknownTest)
		return !unknown && !l.holds(c.fields)
	})
}

// cellSet has, by their paths, some files and their row groups, where nil is all.
type cellSet map[string][]int

func (s cellSet) has(path string, group int) bool {
	groups, listed := s[path]
	_, found := slices.BinarySearch(groups, group)
	return s == nil || found || listed && groups == nil
}

// possibleCells are those, of the data that positions point into, that pruning leaves. It returns nil if they may be any.
func (l *lookup) possibleCells(ctx context.Context, usual *Plan) (cellSet, error) {
	if !l.prunedByOthers() {
		return nil, nil
	}
	if l.structured() {
		layout, r := &l.segment.Layouts[manifest.IndexedLayout], &request{filter: l.request.filter}
		groups, err := l.groupsFor(ctx, layout, r.filter)
		if err != nil {
			return nil, err
		}
		c := &choice{segment: l.segment, layout: layout}
		if err = l.siftPartitions(ctx, r, []*choice{c}, [][]*tree.Group{groups}); err == nil {
			err = l.siftCells(ctx, r, c)
		}
		if err != nil {
			return nil, err
		}
		usual = l.newPlan(r.filter)
		usual.add(c, r.columns)
	}
	possible := cellSet{}
	for _, r := range usual.scans {
		for _, file := range r.Files {
			possible[file.Path] = file.Groups
		}
	}
	return possible, nil
}

// groupOf returns the row group that a block is, or in Avro lies in.
func (f *locatedFile) groupOf(block int64) int {
	if f.GroupOffsets == nil {
		return int(block)
	}
	return sort.Search(len(f.GroupOffsets), func(i int) bool { return f.GroupOffsets[i] > block }) - 1
}

func (l *lookup) addRows(ctx context.Context, p *Plan, possible cellSet, mostCells int64) error {
	var found []keyindex.Position
	touched, mostRows := map[[2]int]bool{}, l.mostRows()
	err := l.eachPosition(ctx, func(at keyindex.Position) error {
		file, err := l.locate(ctx, at.File)
		if err != nil || !possible.has(file.Path, file.groupOf(at.Block)) {
			return err
		}
		found, touched[[2]int{at.File, file.groupOf(at.Block)}] = append(found, at), true
		switch {
		case int64(len(touched)) > mostCells:
			return errSpread
		case int64(len(found)) > mostRows:
			return errManyMatches
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b keyindex.Position) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Block, b.Block), cmp.Compare(a.Row, b.Row))
	})
	var picked []scan.File
	for i, at := range found {
		if i == 0 || at.File != found[i-1].File {
			picked = append(picked, l.located[at.File].File)
			picked[len(picked)-1].Number = at.File
		}
		picks := &picked[len(picked)-1].Picks
		if len(*picks) == 0 || at.Block != found[i-1].Block {
			*picks = append(*picks, format.Pick{Block: at.Block})
		}
		(*picks)[len(*picks)-1].Rows = append((*picks)[len(*picks)-1].Rows, at.Row)
	}
	for _, file := range picked {
		bytes, err := l.pickedBytes(ctx, file)
		if p.BytesRead += bytes; err != nil {
			return err
		}
	}
	p.CellsScanned, p.RowsScanned, p.Requests = p.CellsScanned+int64(len(touched)), p.RowsScanned+int64(len(found)), p.Requests+int64(len(picked))
	if !l.structured() {
		return p.addSourceFiles(ctx, picked)
	}
	p.addRequest(scan.Request{Manifest: l.Manifest, Stored: true, Built: l.segment.Columns, Files: picked})
	return nil
}

// pickedBytes is the stored size of a file's picked blocks, reckoned as for a scan.
func (l *lookup) pickedBytes(ctx context.Context, file scan.File) (bytes int64, err error) {
	partition, blocks := l.located[file.Number].partition, int64(len(file.Picks))
	switch {
	case l.inRows():
		return min(file.Size, blocks*file.BlockBytes), nil
	case !l.structured():
		for _, pick := range file.Picks {
			bytes += int64(float64(file.Size) * float64(file.RowGroups[pick.Block]) / float64(file.SourceFile.Rows()))
		}
		return bytes, nil
	case l.storedRemotely():
		// The cells' summaries are not worth a request.
		return file.Size / int64(partition.partition.Cells) * blocks, nil
	}
	cells, err := l.cells(ctx, []node{partition})
	if err != nil {
		return 0, err
	}
	picked := make([]node, blocks)
	for i, pick := range file.Picks {
		picked[i] = cells[pick.Block]
	}
	sizes, err := bytesOf(ctx, l.levelOf(picked), l.request.columns)
	for _, size := range sizes {
		bytes += size
	}
	return bytes, err
}
