package functions

import (
	"context"
	"encoding/json"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

func (c *call) cells(ctx context.Context) (*pg.Node, error) {
	columns := append(placeColumns(), column("file", types.Varchar), column("row_count", types.BigInt), column("bytes", types.BigInt), column("bounds", types.JSON))
	if c.ShapeOnly {
		return c.result(columns, nil), nil
	}
	pieces, err := c.pieces(ctx, true, 1)
	if err != nil {
		return nil, err
	}
	rows, fields := make([][]any, len(pieces)), c.dataset.Manifest.Fields()
	for i, piece := range pieces {
		var bytes, bounds any
		if piece.Layout != "" {
			if bytes, bounds, err = c.measureCell(ctx, piece, fields); err != nil {
				return nil, err
			}
		}
		rows[i] = append(place(piece), piece.File, piece.Rows, bytes, bounds)
	}
	return c.result(columns, rows), nil
}

// measureCell returns a cell's size, and the bounds of each key as JSON.
func (c *call) measureCell(ctx context.Context, cell planner.Piece, fields []types.Column) (bytes int64, bounds string, err error) {
	type bound struct {
		Min   any   `json:"min"`
		Max   any   `json:"max"`
		Nulls int64 `json:"nulls"`
	}
	for column := range c.dataset.Manifest.Columns {
		s, err := c.dataset.Stats(ctx, cell, column)
		if err != nil {
			return 0, "", err
		}
		bytes += s.Bytes
	}
	keys := map[string]bound{}
	for _, partitioning := range c.dataset.Manifest.Structure.Partitionings {
		for _, field := range partitioning.Fields {
			s, err := c.dataset.Stats(ctx, cell, field)
			if err != nil {
				return 0, "", err
			}
			b := bound{Nulls: s.Nulls}
			if t := fields[field].Type; s.Count() > 0 {
				b.Min, b.Max = c.jsonValue(t, s.Min), c.jsonValue(t, s.Max)
			}
			keys[fields[field].Name] = b
		}
	}
	encoded, err := json.Marshal(keys)
	return bytes, string(encoded), err
}

func (c *call) jsonValue(t types.Type, v ordinal.Value) any {
	if t.ID == types.Boolean || t.IsNumber() && ordinal.Finite(t, v) {
		return json.RawMessage(c.text(t, v))
	}
	return c.text(t, v)
}
