package planner

import (
	"context"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
)

// addSource plans a segment that has no layouts. Its row groups count as cells.
func (p *Plan) addSource(_ context.Context, segment *manifest.Segment, _ *request) error {
	if err := source.Check(segment.Files); err != nil {
		return err
	}
	for _, file := range segment.Files {
		p.CellsTotal += int64(len(file.RowGroups))
		p.CellsScanned += int64(len(file.RowGroups))
		p.RowsScanned, p.BytesRead, p.Requests = p.RowsScanned+file.Rows(), p.BytesRead+file.Size, p.Requests+1
	}
	p.scans = append(p.scans, source.ScanSQL(p.d.Manifest, segment.Files))
	return nil
}
