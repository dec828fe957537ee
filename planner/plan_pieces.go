package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/summary"
)

// Piece is one partition or cell. In a dataset that is not structured, it is a source file or row group.
type Piece struct {
	// Layout is "" for the source, and Cell is -1 for a partition.
	Layout          string
	Partition, Cell int
	File            string
	Rows            int64

	node node
}

// Pieces lists every partition, or every cell, of every layout.
func (d *Dataset) Pieces(ctx context.Context, cells bool) (pieces []Piece, err error) {
	numbers := map[string]int{}
	d.openIndexes(ctx, d.segments, false)
	for _, segment := range d.segments {
		for i := 0; i < len(segment.Files) && len(segment.Layouts) == 0; i++ {
			pieces = append(pieces, sourcePieces(segment.Files[i], numbers[""], cells)...)
			numbers[""]++
		}
		for l := range segment.Layouts {
			layout := &segment.Layouts[l]
			partitions, err := d.partitions(ctx, l, Filter{}, segment)
			if err != nil {
				return nil, err
			}
			ahead := d.aheadToCells(partitions)
			for i, p := range partitions {
				nodes := partitions[i : i+1]
				if cells {
					ahead.reach(ctx, i)
					if nodes, err = d.cells(ctx, nodes); err != nil {
						return nil, err
					}
				}
				for _, n := range nodes {
					pieces = append(pieces, Piece{layout.Name, numbers[layout.Name], n.cell, d.Cache.Locate(p.partition.Data), n.rows, n})
				}
				numbers[layout.Name]++
			}
		}
	}
	return pieces, nil
}

func sourcePieces(file manifest.SourceFile, number int, cells bool) (pieces []Piece) {
	if !cells {
		return []Piece{{Partition: number, Cell: -1, File: file.Path, Rows: file.Rows()}}
	}
	for g, rows := range file.RowGroups {
		pieces = append(pieces, Piece{Partition: number, Cell: g, File: file.Path, Rows: rows})
	}
	return pieces
}

// Stats returns a field's statistics in a piece of a layout.
func (d *Dataset) Stats(ctx context.Context, piece Piece, field int) (*summary.Stats, error) {
	stats, err := d.statsOf(ctx, []node{piece.node}, field)
	return stats[0], err
}

// SummarizeEach plans each piece by itself, and calls use for those that may hold a match.
func (d *Dataset) SummarizeEach(ctx context.Context, filter Filter, pieces []Piece, columns []int, use func(Piece, *Plan) error) (Read, error) {
	total := d.newPlan(filter)
	r := &request{filter: filter, columns: columns, summarize: wholeIfInside}
	nodes := make([]node, len(pieces))
	for i, piece := range pieces {
		nodes[i] = piece.node
	}
	ahead := d.aheadByGroup(nodes, func(ctx context.Context, run []node) error {
		if run[0].group == nil {
			return nil
		}
		return errorOf(run[0].group.Nodes(ctx, d.fields))
	})
	for i, piece := range pieces {
		ahead.reach(ctx, i)
		p, err := d.planPiece(ctx, r, piece)
		if err != nil {
			return total.Read, err
		}
		total.nameLayout(piece.Layout)
		total.CellsTotal += p.CellsTotal
		total.CellsSummarized += p.CellsSummarized
		total.addScan(p.Read)
		if len(p.answers) > 0 || p.Scans() {
			if err := use(piece, p); err != nil {
				return total.Read, err
			}
		}
	}
	return total.Read, nil
}

func (r *Read) addScan(other Read) {
	r.CellsScanned += other.CellsScanned
	r.RowsScanned += other.RowsScanned
	r.BytesRead += other.BytesRead
	r.Requests += other.Requests
}

func (d *Dataset) planPiece(ctx context.Context, r *request, piece Piece) (*Plan, error) {
	p := d.newPlan(r.filter)
	if piece.Layout == "" {
		if err := p.addSourcePiece(ctx, piece); err != nil {
			return nil, err
		}
	} else {
		c := &choice{segment: piece.node.segment, layout: &manifest.Layout{Name: piece.Layout}}
		err := d.sift(ctx, r, []*choice{c}, []node{piece.node}, (*choice).scan)
		if piece.Cell < 0 && source.Splittable(d.Manifest.Columns) && err == nil {
			c.boundary, c.scanned, c.bytes = c.scanned, nil, 0
			err = d.siftCells(ctx, r, c)
		}
		if err != nil {
			return nil, err
		}
		p.CellsTotal = piece.node.cells
		p.add(c, r.columns)
	}
	return p, nil
}

func (p *Plan) addSourcePiece(ctx context.Context, piece Piece) error {
	for _, segment := range p.d.Manifest.Segments {
		i := slices.IndexFunc(segment.Files, func(f manifest.SourceFile) bool { return f.Path == piece.File })
		if i < 0 {
			continue
		}
		file, groups := segment.Files[i], []int{piece.Cell}
		if p.CellsTotal = 1; piece.Cell < 0 {
			groups, p.CellsTotal = nil, int64(len(file.RowGroups))
		}
		p.CellsScanned, p.RowsScanned, p.Requests = p.CellsTotal, piece.Rows, 1
		p.BytesRead = int64(float64(file.Size) * float64(piece.Rows) / float64(max(1, file.Rows())))
		return p.addSourceFiles(ctx, []scan.File{{SourceFile: file, Groups: groups}})
	}
	return nil
}
