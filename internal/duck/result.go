package duck

import (
	"context"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/types"
)

// Result is the streamed outcome of one statement.
type Result struct {
	conn     *Conn
	prepared capi.PreparedStatement
	handle   capi.Result
	columns  []types.Column
	chunk    capi.DataChunk
	// first is the chunk that Await fetched, until Next returns it.
	first        *Chunk
	done, closed bool
}

// Chunk is some rows of a result. It is valid until the next call of Next or Close.
type Chunk struct {
	Len     int
	Vectors []Vector
}

// Columns describes the result.
func (r *Result) Columns() []types.Column { return r.columns }

// Await returns once the first rows are ready. DuckDB does none of a streamed statement's work before they are asked for.
func (r *Result) Await(ctx context.Context) (err error) {
	r.first, err = r.Next(ctx)
	return err
}

// Next returns the next rows, or nil at the end.
func (r *Result) Next(ctx context.Context) (*Chunk, error) {
	if first := r.first; first != nil {
		r.first = nil
		return first, nil
	}
	rows, err := r.fetch(ctx)
	if rows == 0 {
		return nil, err
	}
	chunk := &Chunk{Len: rows, Vectors: make([]Vector, len(r.columns))}
	for i := range chunk.Vectors {
		chunk.Vectors[i] = wrapVector(capi.DataChunkGetVector(r.chunk, capi.IdxT(i)), &r.columns[i].Type)
	}
	return chunk, nil
}

// fetch replaces the result's chunk, and counts the rows of the new one.
func (r *Result) fetch(ctx context.Context) (int, error) {
	capi.DestroyDataChunk(&r.chunk)
	if r.done {
		return 0, nil
	}
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	if err := r.conn.interruptible(ctx, func() { r.chunk = capi.FetchChunk(r.handle) }); err != nil {
		return 0, err
	}
	if r.chunk.Ptr != nil && !r.conn.hidFailure() {
		if rows := int(capi.DataChunkGetSize(r.chunk)); rows > 0 {
			return rows, nil
		}
	}
	r.done = true
	// A late error looks like the end.
	handle := r.handle
	if message := capi.ResultError(&handle); message != "" || r.conn.hidFailure() {
		return 0, r.conn.failure(ctx, message)
	}
	return 0, context.Cause(ctx)
}

// Close frees the result. It may be called twice.
func (r *Result) Close() {
	if r.closed {
		return
	}
	r.done, r.closed, r.first = true, true, nil
	if r.conn.latest == r {
		r.conn.stopWaiting()
	}
	capi.DestroyDataChunk(&r.chunk)
	handle := r.handle
	capi.DestroyResult(&handle)
	capi.DestroyPrepare(&r.prepared)
}

// Rows copies the chunk into Go values.
func (c *Chunk) Rows() [][]any {
	width := len(c.Vectors)
	cells := make([]any, c.Len*width)
	rows := make([][]any, c.Len)
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	for j := range c.Vectors {
		for i := range rows {
			rows[i][j] = c.Vectors[j].Value(i)
		}
	}
	return rows
}
