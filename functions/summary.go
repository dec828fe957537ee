package functions

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// mostListedRows bounds a result that has rows for every partition or cell, since it is made in memory.
const mostListedRows = 2_000_000

func placeColumns() []types.Column {
	return []types.Column{column("layout", types.Varchar), column("partition", types.Integer), column("row_group", types.Integer)}
}

func place(piece planner.Piece) []any {
	row := []any{nil, int64(piece.Partition), nil}
	if piece.Layout != "" {
		row[0] = piece.Layout
	}
	if piece.Cell >= 0 {
		row[2] = int64(piece.Cell)
	}
	return row
}

func (c *call) summary(ctx context.Context) (*pg.Node, error) {
	level, err := c.constant("level")
	if err != nil {
		return nil, err
	}
	columns := []types.Column{
		column("column_name", types.Varchar), column("column_type", types.Varchar), column("row_count", types.BigInt), column("null_count", types.BigInt),
		column("min", types.Varchar), column("max", types.Varchar), column("sum", types.Numeric), column("avg", types.Double), column("stddev", types.Double),
		column("distinct_count", types.BigInt), column("p25", types.Varchar), column("p50", types.Varchar), column("p75", types.Varchar), column("chart", types.Varchar),
	}
	switch level = strings.ToLower(level); level {
	case "", "dataset":
		level = ""
	case "partition", "cell":
		columns = append(placeColumns(), columns...)
	default:
		return nil, errs.New(errs.InvalidParameter, "dataset_summary has no level %q", level).WithHint("Use 'dataset', 'partition' or 'cell'.")
	}
	filter, wantRows, err := c.filter(ctx)
	var rows [][]any
	if wantRows {
		rows, err = c.summaryRows(ctx, filter, level)
	}
	if err != nil {
		return nil, err
	}
	return c.result(columns, rows), nil
}

func (c *call) summaryRows(ctx context.Context, filter planner.Filter, level string) (rows [][]any, err error) {
	m := c.dataset.Manifest
	s := &summarizer{call: c, wanted: summary.AllParts, limits: summary.DatasetLimits}
	for i := range m.Columns {
		s.columns = append(s.columns, i)
	}
	// Only the chart shows frequent values.
	s.limits.Top = chartWidth
	add := func(lead []any, plan *planner.Plan) error {
		summaries, err := s.summarize(ctx, plan)
		for i := 0; err == nil && i < len(summaries) && (lead == nil || summaries[i].Rows > 0); i++ {
			rows = append(rows, slices.Concat(lead, c.summaryRow(m.Columns[i], summaries[i])))
		}
		return err
	}
	if level == "" {
		plan, err := c.dataset.Summarize(ctx, filter, s.columns)
		if err != nil {
			return nil, err
		}
		c.dataset.Record(plan.Read)
		err = add(nil, plan)
		return rows, err
	}

	pieces, err := c.pieces(ctx, level == "cell", len(m.Columns))
	if err != nil {
		return nil, err
	}
	read, err := c.dataset.SummarizeEach(ctx, filter, pieces, s.columns, func(piece planner.Piece, plan *planner.Plan) error { return add(place(piece), plan) })
	c.dataset.Record(read)
	return rows, err
}

// pieces lists the partitions or cells, unless so many rows for each would be too many.
func (c *call) pieces(ctx context.Context, cells bool, rowsEach int) ([]planner.Piece, error) {
	var count int64
	for _, segment := range c.dataset.Manifest.Segments {
		for _, layout := range segment.Layouts {
			if count += int64(layout.Partitions); cells {
				count += layout.Cells - int64(layout.Partitions)
			}
		}
	}
	if count*int64(rowsEach) > mostListedRows {
		return nil, errs.New(errs.LimitExceeded, "%s would give %d rows, and may give at most %d", c.name, count*int64(rowsEach), mostListedRows).
			WithHint("Use dataset_summary at a coarser level.")
	}
	return c.dataset.Pieces(ctx, cells)
}

func (c *call) summaryRow(of types.Column, s *summary.Summary) []any {
	t := summarizedType(of)
	var low, high, sum, mean, deviation, chart any
	quartiles := make([]any, 3)
	if s.Count() > 0 && ordinal.Decodable(t) {
		low, high, chart = c.text(t, s.Min), c.text(t, s.Max), sparkline(t, s)
	}
	if s.Count() > 0 && t.IsNumber() {
		sum, mean = sumText(t, s.Sum), s.Mean(t)
	}
	if s.Count() > 1 && t.IsNumber() {
		deviation = math.Sqrt(s.Spread(t) / float64(s.Count()-1))
	}
	for i := 0; i < len(quartiles) && s.Count() > 0 && summary.HasRanks(t); i++ {
		quartiles[i] = c.text(t, s.Ranks().Quantile(float64(i+1)/4))
	}
	return []any{of.Name, typeName(of.Type), s.Rows, s.Nulls, low, high, sum, mean, deviation, s.DistinctCount(t), quartiles[0], quartiles[1], quartiles[2], chart}
}

// typeName is the one that the catalog shows, but an undeclared numeric has the precision and scale that it is stored with.
func typeName(t types.Type) string {
	if t.ID == types.Decimal {
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	}
	if element, isList := pgtypes.Element(t); isList && element.ID == types.Decimal {
		return typeName(element) + "[]"
	}
	return pgtypes.Shown(t)
}

// text spells a value as a cast to text does in PostgreSQL.
func (c *call) text(t types.Type, v ordinal.Value) string {
	value := ordinal.Decode(t, v)
	switch value {
	case true:
		return "true"
	case false:
		return "false"
	}
	return string(pgvalue.AppendText(nil, t, value, c.Zone))
}
