package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// export writes the result of a dataset's query as Parquet. The query runs in the session, so it sees what that sees.
type export struct {
	x       *execution
	query   *pg.Node
	columns []types.Column
}

func (x *execution) newExport(query *pg.Node) (*export, error) {
	query = pgtree.Clone(query)
	sql.NameColumns(query)
	if err := visitNames(query, &qualifier{rename: x.fullName}); err != nil {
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
		if c.Type, err = storedType(c.Name, c.Type); err != nil {
			return nil, err
		}
		e.columns = append(e.columns, c)
	}
	return e, nil
}

// Columns are the result's as Parquet holds them.
func (e *export) Columns() []types.Column { return e.columns }

// Write runs the query once. If a column's scale is to be chosen from the data, its numbers go through a file of text first.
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
	var unscaled []int
	for i, c := range e.columns {
		names[i] = fmt.Sprint("c", i)
		switch held := described.Columns[i].Type; innermost(held).ID {
		case types.Numeric:
			unscaled = append(unscaled, i)
			values[i] = fmt.Sprintf("CAST(%s AS %s)", names[i], withInnermost(held, types.Of(types.Varchar)))
		default:
			if e.columns[i].Type, err = settledType(c, held); err != nil {
				return err
			}
			values[i] = fmt.Sprintf("CAST(%s AS %s)", checkedForParquet(names[i], c.Name, held), e.columns[i].Type)
		}
	}
	from := fmt.Sprintf("(%s) AS result (%s)", text, strings.Join(names, ", "))
	if len(unscaled) == 0 {
		return e.copy(ctx, values, from, path)
	}
	staged := path + "-text"
	defer os.Remove(staged)
	if err := e.copy(ctx, values, from, staged); err != nil {
		return err
	}
	return e.scale(ctx, unscaled, staged, path)
}

// scale copies a file, with the columns of numbers in text turned into decimals.
func (e *export) scale(ctx context.Context, unscaled []int, staged, path string) error {
	from := "read_parquet(" + source.FileList([]string{staged}) + ", hive_partitioning = false)"
	values := make([]string, len(e.columns))
	for i := range e.columns {
		c := &e.columns[i]
		values[i] = types.QuoteName(c.Name)
		if slices.Contains(unscaled, i) {
			decimal, err := e.chooseDecimal(ctx, *c, from)
			if err != nil {
				return err
			}
			c.Type = withInnermost(c.Type, decimal)
			values[i] = fmt.Sprintf("CAST(%s AS %s)", values[i], c.Type)
		}
	}
	return e.copy(ctx, values, from, path)
}

func (e *export) chooseDecimal(ctx context.Context, c types.Column, from string) (types.Type, error) {
	number := types.QuoteName(c.Name)
	if c.Type.ID == types.List {
		number = "unnest(" + number + ", recursive := true)"
	}
	found, err := e.x.conn.All(ctx, fmt.Sprintf(`SELECT coalesce(bool_or(n IN ('NaN', 'Infinity', '-Infinity')), false),
		coalesce(max(length(ltrim(split_part(n, '.', 1), '-0'))), 0), coalesce(max(length(split_part(n, '.', 2))), 0),
		coalesce(max(length(rtrim(split_part(n, '.', 2), '0'))), 0) FROM (SELECT %s AS n FROM %s)`, number, from))
	if err != nil {
		return types.Type{}, err
	}
	whole, shown, needed := int(found[0][1].(int64)), int(found[0][2].(int64)), int(found[0][3].(int64))
	if found[0][0] == true || whole > decimalDigits {
		return types.Type{}, errs.New(errs.NumericOutOfRange, "column %q has a value that is not finite or has over %d digits, which a dataset cannot hold",
			c.Name, decimalDigits).WithHint("Cast it to double precision.")
	}
	scale := min(shown, decimalDigits-whole)
	if scale < needed {
		// Rounding up may need one more digit in front.
		scale = max(0, scale-1)
		e.x.notice(fmt.Sprintf("column %q is rounded to %d digits after the point, since a dataset holds %d in all", c.Name, scale, decimalDigits))
	}
	return types.DecimalOf(decimalDigits, scale), nil
}

func (e *export) copy(ctx context.Context, values []string, from, path string) error {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = value + " AS " + types.QuoteName(e.columns[i].Name)
	}
	_, err := e.x.conn.Exec(ctx, fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)",
		strings.Join(list, ", "), from, types.QuoteText(path)))
	return err
}
