package engine

import (
	"io"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgcopy"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/transfer"
	"github.com/weftdb/weft/pgwire"
)

// copyTo writes one of PostgreSQL's formats to the client or to a file.
func (x *execution) copyTo(c *pg.CopyStmt) (count int64, err error) {
	options, err := pgcopy.ParseOptions(c.Options, false)
	if err != nil {
		return 0, err
	}
	query, err := copiedQuery(c)
	if err != nil {
		return 0, err
	}
	err = x.copyOut(query, func() (err error) {
		count, err = x.writeCopy(query, options, c.Filename)
		return err
	})
	return count, err
}

// copyOut undoes what a query changes if its rows cannot be written.
func (x *execution) copyOut(query *pg.Node, run func() error) error {
	if query.GetSelectStmt() == nil {
		return x.atomically(run)
	}
	return run()
}

// writeCopied writes to a file, or to the client if none is named.
func (x *execution) writeCopied(file string, binary bool, columns int, write func(io.Writer) error) error {
	if file != "" {
		target, err := x.exportPath(file)
		if err != nil {
			return err
		}
		return transfer.Write(x.ctx, target, write)
	}
	out := x.client.CopyOut(binary, columns)
	if err := write(out); err != nil {
		return err
	}
	return out.Close()
}

// writeCopy opens the output only once the query has started.
func (x *execution) writeCopy(query *pg.Node, options *pgcopy.Options, file string) (count int64, err error) {
	inner := x.another(x.statement.part(query), x.args)
	defer inner.close()
	result, err := inner.query(query)
	if err != nil {
		return 0, inner.blameVacuum(err)
	}
	writer, err := x.newCopyWriter(options, result.Fields())
	if err != nil {
		return 0, err
	}
	rows := pgwire.StreamOf(result)
	err = x.writeCopied(file, options.Binary(), len(result.Fields()), func(out io.Writer) (err error) {
		for err = writer.Begin(out); err == nil; {
			var batch pgvalue.Batch
			if batch, err = rows.Read(x.ctx, allRows); isEnd(err) {
				return writer.End()
			} else if err == nil {
				count, err = count+int64(batch.Len()), writer.Write(batch)
			}
		}
		return err
	})
	return count, err
}

func (x *execution) newCopyWriter(options *pgcopy.Options, fields []pgwire.Field) (_ *pgcopy.Writer, err error) {
	format := pgvalue.Text
	if options.Binary() {
		format = pgvalue.Binary
	}
	names, encoders := make([]string, len(fields)), make([]pgvalue.ColumnEncoder, len(fields))
	for i, f := range fields {
		names[i] = f.Name
		if encoders[i], err = f.Encoder(format, x.Location()); err != nil {
			return nil, err
		}
	}
	return options.NewWriter(names, encoders)
}
