package arrowfile

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parallel"
)

const (
	// windowBytes is about how much of a batch is held at a time, stored and again decoded.
	windowBytes   = 16 << 20
	maxWindowRows = 1 << 20
	// requestBytes is about what could be read in the time that a request takes.
	requestBytes = 256 << 10
	// fetchLanes is how many columns are fetched at once from a batch that is read in parts.
	fetchLanes = 8
	// stringExpansion guesses what a compressed byte of strings decodes to.
	stringExpansion = 4
)

// batch reads some columns of a record batch, a window of rows at a time.
type batch struct {
	columns []*column
	buffers []*buffer
	rows    int64
	// bytes is the size of the columns when decoded.
	bytes int64
	// fetched is set if all the stored bytes are at hand.
	fetched bool
	spent   atomic.Int64
}

// column is an array with its buffers open.
type column struct {
	*node
	buffers    []*buffer
	children   []*column
	dictionary arrow.ArrayData
}

// openBatch fetches the arrays in one go if they are small, and only their heads if not. If few rows are wanted, less counts as small.
func (r *reader) openBatch(ctx context.Context, m *message, nodes []*node, few bool) (_ *batch, err error) {
	b := &batch{rows: m.rows}
	if b.columns, err = r.openColumns(ctx, b, m, nodes); err != nil {
		return nil, err
	}
	var stored int64
	for _, buffer := range b.buffers {
		stored += buffer.stored.Length
	}
	b.fetched = stored <= requestBytes || stored <= windowBytes && (!few || m.codec != uncompressed)
	var ranges []files.Range
	var waiting []*buffer
	for _, buffer := range b.buffers {
		head := buffer.stored
		buffer.piece = max(requestBytes/4, int64(float64(head.Length)/float64(stored+1)*windowBytes))
		if !b.fetched {
			head.Length = min(head.Length, buffer.piece)
		}
		switch buffer.onDemand = buffer.onDemand && !b.fetched; {
		case buffer.onDemand && m.codec != uncompressed:
			b.bytes += stringExpansion * buffer.stored.Length
		case head.Length == 0 || !b.fetched && m.codec == uncompressed:
			buffer.open(nil)
		default:
			ranges, waiting = append(ranges, head), append(waiting, buffer)
		}
	}
	err = openAll(ctx, waiting, ranges)
	for _, buffer := range b.buffers {
		b.bytes += buffer.size
	}
	return b, err
}

func (r *reader) openColumns(ctx context.Context, b *batch, m *message, nodes []*node) (columns []*column, err error) {
	for _, n := range nodes {
		c := &column{node: n}
		for i, stored := range n.buffers {
			if i == 0 && n.nulls == 0 {
				stored.Length = 0
			}
			c.buffers = append(c.buffers, &buffer{placement: placement{
				reader: r, stored: stored, codec: m.codec, spent: &b.spent, onDemand: hasViews(n.Type) && i >= firstStrings,
			}})
		}
		b.buffers = append(b.buffers, c.buffers...)
		if n.dictionary != nil {
			if c.dictionary, err = r.dictionary(ctx, n.field); err != nil {
				return nil, err
			}
		}
		if c.children, err = r.openColumns(ctx, b, m, n.children); err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

// rowsIn is about how many rows take up some bytes.
func (b *batch) rowsIn(bytes int64) int64 {
	return int64(max(1, min(maxWindowRows, float64(b.rows)*float64(bytes)/float64(b.bytes+1))))
}

func (b *batch) window(ctx context.Context, start, end int64) ([]arrow.ArrayData, error) {
	b.spent.Store(0)
	lanes, arrays := fetchLanes, make([]arrow.ArrayData, len(b.columns))
	if b.fetched {
		lanes = 1
	}
	return arrays, parallel.Each(ctx, lanes, len(arrays), func(ctx context.Context, _, i int) (err error) {
		defer guard(&err)
		arrays[i], err = b.columns[i].load(ctx, start, end)
		return err
	})
}

func (b *batch) close() {
	for _, buffer := range b.buffers {
		buffer.close()
	}
}
