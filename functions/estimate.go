package functions

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/types"
)

func (c *call) estimate(ctx context.Context) (*pg.Node, error) {
	columns := []types.Column{column("min_rows", types.BigInt), column("estimated_rows", types.BigInt), column("max_rows", types.BigInt)}
	filter, wantRows, err := c.filter(ctx)
	if !wantRows {
		return c.result(columns, nil), err
	}
	e, read, err := c.dataset.Estimate(ctx, filter)
	c.dataset.Record(read)
	return c.result(columns, [][]any{{e.Least, e.Guess, e.Most}}), err
}
