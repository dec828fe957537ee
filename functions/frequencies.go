package functions

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

const (
	defaultTop = 20
	mostTop    = 1_000_000
	// A column of up to about this many values is always counted exactly, by a scan if need be.
	fewValues = 300
)

func (c *call) frequencies(ctx context.Context) (*pg.Node, error) {
	at, err := c.column()
	if err != nil {
		return nil, err
	}
	top, err := c.count("top", defaultTop, mostTop)
	if err != nil {
		return nil, err
	}
	columns := []types.Column{column("value", types.Varchar), column("row_count", types.BigInt), column("max_error", types.BigInt), column("bar", types.Varchar)}
	if at >= 0 {
		columns[0].Type = c.dataset.Manifest.Columns[at].Type
	}
	filter, wantRows, err := c.filter(ctx)
	if !wantRows {
		return pgtree.RawQuery(types.ShapeSQL(columns)), err
	}
	if t := columns[0].Type; ordinal.Decodable(t) {
		limits := summary.DatasetLimits
		limits.Top, limits.Quantiles, limits.Buckets = max(limits.Top, min(top, limits.Values)), 1, 2
		s, read, err := c.summarizeColumn(ctx, filter, at, summary.PartStats|summary.PartValues|summary.PartDistinct, limits)
		if err != nil {
			return nil, err
		}
		if s.Values.Complete() || s.Values.Len() >= top && s.DistinctCount(t) > fewValues && read.CellsSummarized > 0 {
			c.dataset.Record(read)
			return c.result(columns, addBars(commonest(t, s.Values.Canonical(t), top), 1)), nil
		}
	}
	return c.countByScan(ctx, filter, at, top)
}

func commonest(t types.Type, values *summary.Frequencies, top int) (listed [][]any) {
	order := rows.Identity(nil, values.Len())
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(values.Counts[b], values.Counts[a]) })
	for _, i := range order[:min(top, len(order))] {
		listed = append(listed, []any{ordinal.Decode(t, values.At(int(i))), values.Counts[i], values.Error(int(i))})
	}
	return listed
}

func (c *call) countByScan(ctx context.Context, filter planner.Filter, at, top int) (*pg.Node, error) {
	plan, err := c.dataset.Scan(ctx, filter, []int{at})
	if err != nil {
		return nil, err
	}
	c.dataset.Record(plan.Read)
	from, err := plan.FromSQL()
	return pgtree.RawQuery(fmt.Sprintf(`SELECT value, row_count, 0::BIGINT AS max_error,
		rtrim(bar(greatest(row_count / max(row_count) OVER (), 1 / (8 * %[1]d - 1)), 0, 1, %[1]d)) AS bar
		FROM (SELECT value, count(*) AS row_count FROM (SELECT %s AS value %s) WHERE value IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d)
		ORDER BY 2 DESC, 1`, barWidth, types.QuoteName(c.dataset.Manifest.Columns[at].Name), from, top)), err
}
