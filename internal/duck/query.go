package duck

import (
	"context"
	"strconv"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Description is what a statement takes and gives.
type Description struct {
	// Params has the type of $1, $2 and so on; types.Unknown where DuckDB cannot tell.
	Params []types.Type
	// Columns may be a single one of types.Unknown if a parameter's type is.
	Columns []types.Column
}

func checkRunnable(ctx context.Context, sql string) error {
	if strings.IndexByte(sql, 0) >= 0 {
		return errs.New(errs.InvalidEncoding, "SQL cannot hold a NUL character")
	}
	return context.Cause(ctx)
}

func (c *Conn) prepare(ctx context.Context, sql string) (prepared capi.PreparedStatement, err error) {
	if err := checkRunnable(ctx, sql); err != nil {
		return prepared, err
	}
	c.beginStatement()
	var state capi.State
	if err := c.interruptible(ctx, func() { state = capi.Prepare(c.handle, sql, &prepared) }); err != nil {
		return prepared, err
	}
	if state == capi.StateError || c.hidFailure() {
		err = c.failure(ctx, capi.PrepareError(prepared))
		capi.DestroyPrepare(&prepared)
	}
	return prepared, err
}

// Describe binds one statement without running it.
func (c *Conn) Describe(ctx context.Context, sql string) (Description, error) {
	prepared, err := c.prepare(ctx, sql)
	if err != nil {
		return Description{}, err
	}
	defer capi.DestroyPrepare(&prepared)
	var d Description
	for i := capi.IdxT(1); i <= capi.NParams(prepared); i++ {
		number, err := strconv.Atoi(capi.ParameterName(prepared, i))
		if err != nil || number < 1 || number > 1<<16 {
			continue
		}
		for len(d.Params) < number {
			d.Params = append(d.Params, types.Of(types.Unknown))
		}
		d.Params[number-1] = takeType(capi.ParamLogicalType(prepared, i))
	}
	for i := range capi.PreparedStatementColumnCount(prepared) {
		d.Columns = append(d.Columns, types.Column{
			Name: capi.PreparedStatementColumnName(prepared, i),
			Type: takeType(capi.PreparedStatementColumnLogicalType(prepared, i)),
		})
	}
	return d, nil
}

// Query starts one statement. The caller closes the Result.
func (c *Conn) Query(ctx context.Context, sql string) (*Result, error) {
	return c.start(ctx, sql, capi.ExecutePreparedStreaming)
}

// QueryWhole is Query for a result that is small enough to hold. DuckDB plans a statement twice to
// stream it, which is most of the time that a small one takes. The text must be Weft's own, of one statement.
func (c *Conn) QueryWhole(ctx context.Context, sql string) (*Result, error) {
	if err := checkRunnable(ctx, sql); err != nil {
		return nil, err
	}
	c.beginStatement()
	return c.run(ctx, capi.PreparedStatement{}, func(handle *capi.Result) capi.State { return capi.Query(c.handle, sql, handle) })
}

func (c *Conn) start(ctx context.Context, sql string, execute func(capi.PreparedStatement, *capi.Result) capi.State) (*Result, error) {
	prepared, err := c.prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	return c.run(ctx, prepared, func(handle *capi.Result) capi.State { return execute(prepared, handle) })
}

func (c *Conn) run(ctx context.Context, prepared capi.PreparedStatement, execute func(*capi.Result) capi.State) (*Result, error) {
	// The result lives apart from Go pointers, which cgo may not be handed.
	handle := new(capi.Result)
	var state capi.State
	if err := c.interruptible(ctx, func() { state = execute(handle) }); err != nil {
		capi.DestroyPrepare(&prepared)
		return nil, err
	}
	r := &Result{conn: c, prepared: prepared, handle: *handle}
	if c.latest = r; state == capi.StateError || c.hidFailure() {
		defer r.Close()
		return nil, c.failure(ctx, capi.ResultError(handle))
	}
	r.columns = make([]types.Column, capi.ColumnCount(handle))
	for i := range r.columns {
		r.columns[i] = types.Column{
			Name: capi.ColumnName(handle, capi.IdxT(i)),
			Type: takeType(capi.ColumnLogicalType(handle, capi.IdxT(i))),
		}
	}
	return r, nil
}

// Exec runs one statement to its end and returns the number of rows that it changed.
func (c *Conn) Exec(ctx context.Context, sql string) (int64, error) {
	r, err := c.start(ctx, sql, capi.ExecutePrepared)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	handle := r.handle
	if changed := int64(capi.RowsChanged(&handle)); changed > 0 || len(r.columns) != 1 || r.columns[0].Name != "Count" {
		return changed, nil
	}
	// CREATE TABLE AS and COPY give their count only as a row.
	chunk, err := r.Next(ctx)
	if err != nil || chunk == nil {
		return 0, err
	}
	count, _ := chunk.Vectors[0].Value(0).(int64)
	return count, nil
}

// All returns the rows of QueryWhole.
func (c *Conn) All(ctx context.Context, sql string) ([][]any, error) {
	r, err := c.QueryWhole(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var rows [][]any
	for {
		chunk, err := r.Next(ctx)
		if err != nil || chunk == nil {
			return rows, err
		}
		rows = append(rows, chunk.Rows()...)
	}
}
