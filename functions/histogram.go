package functions

import (
	"context"
	"math"
	"math/big"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

const (
	defaultBins = 20
	mostBins    = 10_000
	// With this many buckets to a bin, joining them loses few of the bins that were asked for.
	bucketsPerBin = 32
)

func (c *call) histogram(ctx context.Context) (*pg.Node, error) {
	at, err := c.column()
	if err != nil {
		return nil, err
	}
	bins, err := c.count("bins", defaultBins, mostBins)
	if err != nil {
		return nil, err
	}
	edge := types.Of(types.Varchar)
	if at >= 0 {
		of := c.dataset.Manifest.Columns[at]
		if !summary.HasRanks(of.Type) {
			return nil, errs.New(errs.DatatypeMismatch, "dataset_histogram needs a number or a time, and column %q has type %s", of.Name, typeName(of.Type)).
				WithHint("Use dataset_frequencies to see its commonest values.")
		}
		edge = edgeType(of.Type)
	}
	filter, wantRows, err := c.filter(ctx)
	var rows [][]any
	if wantRows {
		rows, err = c.histogramRows(ctx, filter, at, bins)
	}
	columns := []types.Column{{Name: "lower", Type: edge}, {Name: "upper", Type: edge}, column("row_count", types.BigInt), column("bar", types.Varchar)}
	return c.result(columns, addBars(rows, 2)), err
}

// edgeType has room for an edge beyond the column's own range.
func edgeType(t types.Type) types.Type {
	switch t.ID {
	case types.Float:
		return types.Of(types.Double)
	case types.BigInt, types.UBigInt:
		return types.Of(types.HugeInt)
	case types.Decimal:
		return types.DecimalOf(types.DecimalDigits, t.Scale)
	}
	if t.IsInteger() {
		return types.Of(types.BigInt)
	}
	return t
}

func (c *call) histogramRows(ctx context.Context, filter planner.Filter, at, bins int) (rows [][]any, err error) {
	t, limits := c.dataset.Manifest.Columns[at].Type, summary.DatasetLimits
	limits.Top, limits.Quantiles, limits.Buckets = 1, 1, max(limits.Buckets, bucketsPerBin*bins)
	const wanted = summary.PartStats | summary.PartValues | summary.PartHistogram
	s, read, err := c.summarizeColumn(ctx, filter, at, wanted, limits)
	if err != nil {
		return nil, err
	}
	h := s.Buckets(t, limits.Buckets)
	if tooCoarse := len(h.Counts) < bins && !h.Finest(t) && !s.Values.Complete(); tooCoarse && read.CellsSummarized > 0 {
		plan, err := c.dataset.Scan(ctx, filter, []int{at})
		if err != nil {
			return nil, err
		}
		scanned, err := (&summarizer{call: c, columns: []int{at}, wanted: wanted, limits: limits}).summarize(ctx, plan)
		if err != nil {
			return nil, err
		}
		h, read = scanned[0].Buckets(t, limits.Buckets), plan.Read
	}
	c.dataset.Record(read)

	// A value that no range can hold gets a row whose edges are both that value.
	alone := func(sign float64, count int64) {
		var value any = math.Inf(1) * sign
		if !t.IsFloat() {
			value = infinity(t) * int64(sign)
		}
		if count > 0 {
			rows = append(rows, []any{value, value, count})
		}
	}
	alone(-1, h.NegativeInfinity)
	for _, bin := range h.Bins(t, bins) {
		rows = append(rows, []any{edgeValue(t, bin.Lower), edgeValue(t, bin.Upper), bin.Count})
	}
	alone(1, h.Infinity)
	alone(math.NaN(), h.NaN)
	return rows, nil
}

func infinity(t types.Type) int64 {
	if t.ID == types.Date {
		return math.MaxInt32
	}
	return math.MaxInt64
}

// edgeValue gives an edge as edgeType holds it, or the nearest value that it can hold.
func edgeValue(t types.Type, edge any) any {
	n, exact := edge.(*big.Int)
	if !exact {
		return edge
	}
	limit := big.NewInt(infinity(t))
	switch {
	case t.ID == types.Decimal:
		limit.Sub(limit.Exp(big.NewInt(10), big.NewInt(types.DecimalDigits), nil), big.NewInt(1))
	case edgeType(t).ID == types.HugeInt:
		return n
	case t.IsTime() && !t.IsCalendar():
		limit.SetInt64(24 * 60 * 60 * t.TicksPerSecond())
	}
	if n.CmpAbs(limit) > 0 {
		n = limit.Mul(limit, big.NewInt(int64(n.Sign())))
	}
	if t.ID == types.Decimal {
		return n
	}
	return n.Int64()
}
