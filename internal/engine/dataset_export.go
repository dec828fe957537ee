package engine

import (
	"context"
	"fmt"
	"os"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// export writes the result of a dataset's query as Parquet. The query runs in the session, so it sees what that sees.
type export struct {
	x       *execution
	query   *pg.Node
	columns []types.Column
}

func (x *execution) newExport(query *pg.Node) (*export, error) {
	query = pgtree.Clone(query)
	if err := pgtree.VisitNames(query, &qualifier{rename: x.fullName}); err != nil {
		return nil, err
	}
	found, err := x.shapeOf(query)
	if err != nil {
		return nil, err
	}
	if len(found.columns) == 0 {
		return nil, errs.New(errs.InvalidTableDefinition, "a dataset needs a column")
	}
	e := &export{x: x, query: query}
	for _, c := range found.columns {
		if types.Find(e.columns, c.Name) >= 0 {
			return nil, duplicateColumn(c.Name)
		}
		undeclared := isUndeclared(c.Type)
		if c.Type, err = storedType(c.Name, c.Type); err != nil {
			return nil, err
		}
		if undeclared {
			c.Type = exports.AsUndeclared(c.Type)
		}
		e.columns = append(e.columns, c)
	}
	return e, nil
}

// Columns are the result's as Parquet holds them.
func (e *export) Columns() []types.Column { return e.columns }

// Write runs the query once.
func (e *export) Write(ctx context.Context, path string) error {
	text, err := e.x.translate(e.query)
	if err != nil {
		return err
	}
	described, err := e.x.conn.Describe(ctx, text)
	if err != nil {
		return err
	}
	values, names := make([]string, len(e.columns)), make([]string, len(e.columns))
	for i, c := range e.columns {
		names[i] = fmt.Sprint("c", i)
		held := described.Columns[i].Type
		if held.Innermost().ID == types.Numeric {
			e.columns[i].Type, values[i] = c.Type.WithInnermost(held.Innermost()), names[i]
			continue
		}
		if e.columns[i].Type, err = settledType(c, held); err != nil {
			return err
		}
		values[i] = fmt.Sprintf("CAST(%s AS %s)", checkedForParquet(names[i], c.Name, held), e.columns[i].Type)
	}
	staged := path + "-text"
	defer os.Remove(staged)
	from := fmt.Sprintf("(%s) AS result (%s)", text, strings.Join(names, ", "))
	if text, err = e.x.exporter().WithDecimals(ctx, e.columns, values, from, staged); err != nil {
		return err
	}
	return e.x.exporter().WriteParquet(ctx, text, path)
}
