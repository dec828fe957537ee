package engine

import (
	"context"
	"io"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// nextBatch views a result's next chunk in DuckDB's own memory.
func nextBatch(ctx context.Context, rows *duck.Result) (pgvalue.Batch, error) {
	chunk, err := rows.Next(ctx)
	if err != nil {
		return pgvalue.Batch{}, explainFailure(err)
	}
	if chunk == nil {
		return pgvalue.Batch{}, io.EOF
	}
	batch := pgvalue.Batch{End: chunk.Len, Columns: make([]pgvalue.Column, len(chunk.Vectors))}
	for i := range chunk.Vectors {
		batch.Columns[i] = viewVector(&chunk.Vectors[i], chunk.Len)
	}
	return batch, nil
}

func viewVector(v *duck.Vector, rows int) pgvalue.Column {
	c := pgvalue.Column{Value: v.Value}
	if v.MayHaveNulls() {
		c.IsNull = v.IsNull
	}
	switch t := v.Type; {
	case t.ID == types.Varchar, t.ID == types.JSON:
		c.Bytes = v.Bytes
	case t.ID == types.Double:
		c.Float = widen[float64, float64](v, rows)
	case t.ID == types.Float:
		c.Float = widen[float32, float64](v, rows)
	case t.IsTime(), t.ID == types.Decimal, t.ID == types.SmallInt, t.ID == types.Integer, t.ID == types.BigInt:
		switch duck.Width(t) {
		case 2:
			c.Int = widen[int16, int64](v, rows)
		case 4:
			c.Int = widen[int32, int64](v, rows)
		case 8:
			c.Int = widen[int64, int64](v, rows)
		}
	}
	return c
}

func widen[From int16 | int32 | int64 | float32 | float64, To int64 | float64](v *duck.Vector, rows int) func(int) To {
	values := duck.Data[From](v, rows)
	return func(row int) To { return To(values[row]) }
}
