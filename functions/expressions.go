package functions

import (
	"context"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// inArgument says which string an error comes from.
func (c *call) inArgument(name string, err error) error {
	if err == nil || errs.Has(err, errs.QueryCanceled) || errs.Has(err, errs.TooComplex) {
		return err
	}
	if quoted := c.nameToQuote(c.args[name], err); quoted != "" {
		err = errs.From(err).WithHint("Write the column's name in double quotes: %s.", quoted)
	}
	return fmt.Errorf("%s of %s: %w", name, c.name, err)
}

// predicate parses that argument, or returns nil if there is none.
func (c *call) predicate(ctx context.Context) (*pg.Node, error) {
	if strings.TrimSpace(c.args["predicate"]) == "" || c.dataset == nil {
		return nil, nil
	}
	expr, err := sql.ParseExpr(c.args["predicate"])
	if err != nil {
		return nil, c.inArgument("predicate", err)
	}
	t, err := c.prepare(ctx, "predicate", expr)
	if err == nil && t.ID != types.Boolean && t.ID != types.Null {
		return nil, errs.New(errs.DatatypeMismatch, "the predicate of %s must be boolean, not %s", c.name, typeName(t)).WithHint("Write a condition, as in a WHERE clause.")
	}
	return expr, err
}

// prepare readies, in place, an expression from a string, and returns its type. It binds the expression
// even though no row may ever be scanned, so that a mistake is reported whatever the data.
func (c *call) prepare(ctx context.Context, name string, expr *pg.Node) (t types.Type, err error) {
	defer func() { err = c.inArgument(name, err) }()
	if err := c.Resolve(expr, c.dataset.Manifest); err != nil {
		return t, err
	}
	if err := c.nameColumns(expr); err != nil {
		return t, err
	}
	if err := c.Expand(ctx, expr); err != nil {
		return t, err
	}
	expr.Node = c.dataset.Resolve(expr).Node
	m := c.dataset.Manifest
	if ref := expr.GetColumnRef(); len(ref.GetFields()) == 1 {
		column := types.Find(m.Columns, pgtree.LastName(ref.Fields))
		if column < 0 {
			return t, planner.UnknownColumn(pgtree.Strings(ref.Fields)[0], m.Columns)
		}
		return m.Columns[column].Type, nil
	}
	text, err := sql.ToDuck(expr)
	if err != nil {
		return t, err
	}
	// WHERE refuses aggregates and window functions, which a select list would take.
	described, err := c.Conn.Describe(ctx, fmt.Sprintf("SELECT %s FROM (%s) AS %s WHERE (%[1]s) IS NULL", text, types.ShapeSQL(m.Columns), types.QuoteName(m.Name.Name)))
	if errs.Has(err, errs.Grouping) {
		return t, errs.New(errs.Grouping, "an aggregate is not allowed here").
			WithHint("Name columns or expressions of one row; dataset_rollup gives the count, sum, min, max, avg and stddev of each measure.")
	}
	if err != nil {
		return t, err
	}
	return described.Columns[0].Type, nil
}

// filter compiles the predicate. Its second result is false if only the result's shape is wanted.
func (c *call) filter(ctx context.Context) (planner.Filter, bool, error) {
	expr, err := c.predicate(ctx)
	if err != nil || c.ShapeOnly {
		return planner.Filter{}, false, err
	}
	filter, err := c.dataset.Filter(ctx, expr)
	return filter, err == nil, err
}
