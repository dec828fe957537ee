package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// exporter lasts as long as the execution.
func (x *execution) exporter() *exports.Writer {
	return &exports.Writer{
		Conn: x.conn, Scratch: x.engine.dir.Spill(), MemoryBytes: x.engine.config.MemoryBytes, OnClose: x.onClose,
		Notice: func(message, hint string) { x.notify(pgwire.Notice{Message: message, Hint: hint}) },
	}
}

func (x *execution) copyArrow(c *pg.CopyStmt) (count int64, err error) {
	query, queryErr := copiedQuery(c)
	options, err := exports.ParseArrowOptions(exports.ParsedOptions(c.Options))
	if err := cmp.Or(queryErr, err); err != nil {
		return 0, err
	}
	err = x.copyOut(query, func() error {
		inner := x.another(x.statement.part(query), x.args)
		defer inner.close()
		text, err := inner.translate(query)
		if err == nil {
			count, err = inner.writeArrow(text, c.Filename, options, inner.starter())
		}
		return err
	})
	return count, err
}

// copyArrowWritten takes a query in DuckDB's SQL.
func (x *execution) copyArrowWritten(text, file string, given exports.Options) (pgwire.Result, error) {
	options, err := exports.ParseArrowOptions(given)
	if err != nil {
		return nil, err
	}
	start := x.conn.Query
	if pivots(x.statement.written) {
		start = x.conn.QueryWhole
	}
	count, err := x.writeArrow(text, file, options, start)
	return done(fmt.Sprint("COPY ", count)), err
}

// writeArrow writes to the client if no file is named.
func (x *execution) writeArrow(text, file string, options exports.ArrowOptions, start func(context.Context, string) (*duck.Result, error)) (int64, error) {
	// STATS is checked before the query does any work, if it is one that can be described.
	if !pivots(x.statement.written) {
		described, err := x.conn.Describe(x.ctx, text)
		if err == nil && !slices.ContainsFunc(described.Columns, duck.Opaque) {
			err = options.Check(x.underShownNames(described.Columns))
		}
		if err != nil {
			return 0, err
		}
	}
	result, err := x.streamOf(text, "COPY", start)
	if err != nil {
		return 0, err
	}
	rows := result.(*stream).rows
	columns := x.underShownNames(rows.Columns())
	return x.exporter().Arrow(x.ctx, options, columns, rows, func(write func(io.Writer) error) error {
		return x.writeCopied(file, true, len(columns), write)
	})
}

// underShownNames gives DuckDB's columns the names that a client would see.
func (x *execution) underShownNames(held []types.Column) []types.Column {
	columns := slices.Clone(held)
	for i, shown := range x.asPostgres(held) {
		columns[i].Name = shown.Name
	}
	return columns
}
