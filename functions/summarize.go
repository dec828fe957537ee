package functions

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

const (
	scanBatchRows  = 1 << 16
	scanBatchBytes = 16 << 20
)

// summarizer merges a plan's stored summaries with those of the rows that it scans. Both come
// from the same kernel, so an answer does not depend on where its rows were counted.
type summarizer struct {
	*call
	columns []int
	wanted  summary.Part
	limits  summary.Limits
	buffers []*kernelBuffers
}

type kernelBuffers struct {
	column, values rows.Vector
	tally          rows.Tally
	order, kept    []int32
	present        []byte
}

// summarizedType is the column's own, or text for one that the kernel cannot hold.
func summarizedType(c types.Column) types.Type {
	if _, err := parquet.NewSchema([]types.Column{c}); err != nil {
		return types.Of(types.Varchar)
	}
	return c.Type
}

// summarize returns a summary for each column.
func (s *summarizer) summarize(ctx context.Context, plan *planner.Plan) ([]*summary.Summary, error) {
	mergers := make([]summary.Merger, len(s.columns))
	for i, column := range s.columns {
		mergers[i] = summary.Merger{Type: summarizedType(s.dataset.Manifest.Columns[column]), Wanted: s.wanted, Limits: s.limits}
	}
	if plan.Scans() {
		if err := s.scan(ctx, plan, mergers); err != nil {
			return nil, err
		}
	}
	results := make([]*summary.Summary, len(mergers))
	return results, s.eachColumn(ctx, func(_ *kernelBuffers, i int) error {
		err := plan.MergeInto(ctx, s.columns[i], &mergers[i])
		results[i] = mergers[i].Result()
		return err
	})
}

func (s *summarizer) scan(ctx context.Context, plan *planner.Plan, mergers []summary.Merger) error {
	from, err := plan.FromSQL()
	if err != nil {
		return err
	}
	selected, schema := make([]string, len(mergers)), make([]types.Type, len(mergers))
	for i, column := range s.columns {
		c := s.dataset.Manifest.Columns[column]
		if selected[i], schema[i] = types.QuoteName(c.Name), mergers[i].Type; !c.Type.Equal(schema[i]) {
			selected[i] = fmt.Sprintf("CAST(%s AS %s)", selected[i], schema[i])
		}
	}
	result, err := s.Conn.Query(ctx, "SELECT "+strings.Join(selected, ", ")+" "+from)
	if err != nil {
		return err
	}
	defer result.Close()
	for batch := rows.NewBatch(schema); ; {
		chunk, err := result.Next(ctx)
		if err == nil && chunk != nil {
			err = batch.Append(chunk)
		}
		if err == nil && batch.Len > 0 && (chunk == nil || batch.Len >= scanBatchRows || batch.All().Bytes() >= scanBatchBytes) {
			err = s.eachColumn(ctx, func(b *kernelBuffers, i int) error {
				b.column.Load(rows.Runs{batch.All()}, i)
				b.order = rows.Identity(b.order, batch.Len)
				b.kept, b.present = b.column.Present(b.order, b.kept, b.present)
				b.values.Take(&b.column, b.kept)
				b.tally.Count(&b.values)
				mergers[i].Add(summary.Of(schema[i], &b.tally, int64(batch.Len-b.values.Len), s.limits))
				return nil
			})
			batch.Reset()
		}
		if err != nil || chunk == nil {
			return err
		}
	}
}

// eachColumn works on the columns side by side.
func (s *summarizer) eachColumn(ctx context.Context, do func(b *kernelBuffers, i int) error) error {
	for len(s.buffers) < min(runtime.GOMAXPROCS(0), len(s.columns)) {
		s.buffers = append(s.buffers, new(kernelBuffers))
	}
	return parallel.Each(ctx, len(s.buffers), len(s.columns), func(_ context.Context, lane, i int) error { return do(s.buffers[lane], i) })
}

// summarizeColumn summarizes one column of the rows that match a filter.
func (c *call) summarizeColumn(ctx context.Context, filter planner.Filter, column int, wanted summary.Part, limits summary.Limits) (*summary.Summary, planner.Read, error) {
	plan, err := c.dataset.Summarize(ctx, filter, []int{column})
	if err != nil {
		return nil, planner.Read{}, err
	}
	results, err := (&summarizer{call: c, columns: []int{column}, wanted: wanted, limits: limits}).summarize(ctx, plan)
	if err != nil {
		return nil, planner.Read{}, err
	}
	return results[0], plan.Read, nil
}
