package engine

import (
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// isUndeclared reports whether a type is a numeric of no declared precision, or an array of them.
func isUndeclared(t types.Type) bool {
	t = t.Innermost()
	return pgtypes.Name(t) == "numeric" && (t.ID != types.Decimal || t.As != "")
}

// stagedType is that of the column in which rows wait to be added to a dataset. It holds any undeclared numeric as it is.
func stagedType(t types.Type) types.Type {
	if isUndeclared(t) {
		return t.WithInnermost(types.Of(types.Numeric))
	}
	return t
}

func numericsAsText(c types.Column) string {
	return fmt.Sprintf("CAST(%s AS %s)", types.QuoteName(c.Name), c.Type.WithInnermost(types.Of(types.Varchar)))
}

// Fit gives the columns that the dataset needs for the rows, from those that it has now. Another INSERT may have widened those meanwhile.
func (s *staging) Fit(ctx context.Context, latest []types.Column) (columns []types.Column, err error) {
	alike := func(a, b types.Column) bool { return a.Name == b.Name && stagedType(a.Type).Equal(stagedType(b.Type)) }
	if !slices.EqualFunc(latest, s.dataset.dataset.Columns, alike) {
		return nil, errs.New(errs.WrongState, "dataset %q was replaced or given a column while the rows were computed", s.dataset.name.Name).
			WithHint("Run the statement again.")
	}
	columns = slices.Clone(latest)
	for i, c := range columns {
		if isUndeclared(c.Type) {
			if columns[i].Type, err = s.fitNumeric(ctx, c); err != nil {
				return nil, err
			}
		}
	}
	return columns, nil
}

// fitNumeric widens a column if it must, and refuses a value that it still cannot hold. Only a quotient's last digits are given up, with a notice.
func (s *staging) fitNumeric(ctx context.Context, c types.Column) (types.Type, error) {
	held := c.Type.Innermost()
	tooFine, tooLarge, err := s.misfits(ctx, c)
	if err == nil && held.ID == types.Decimal && (tooLarge != nil || tooFine != nil && held.Scale < exports.FinestQuotient) {
		if held, err = s.widened(ctx, c); err == nil {
			c.Type = c.Type.WithInnermost(held)
			tooFine, tooLarge, err = s.misfits(ctx, c)
		}
	}
	const hint = "Round the value yourself, or make the dataset again with the column cast to a numeric(precision, scale) or to double precision."
	switch {
	case err != nil:
	case tooLarge != nil:
		err = errs.New(errs.NumericOutOfRange, "column %q is stored as %s, which cannot hold %s", c.Name, held, tooLarge).WithHint(hint)
	case tooFine != nil && held.Scale < exports.QuotientScale:
		err = errs.New(errs.NumericOutOfRange, "column %q has a scale of %d and no room for more, so it would round %s", c.Name, held.Scale, tooFine).WithHint(hint)
	case tooFine != nil:
		s.notice(fmt.Sprintf("column %q is rounded to %d digits after the point, to leave room for those before it", c.Name, held.Scale))
	}
	return c.Type, err
}

// misfits gives a new value that a column's type would round and one that it cannot hold, or nil for none.
func (s *staging) misfits(ctx context.Context, c types.Column) (tooFine, tooLarge any, _ error) {
	held, number := c.Type.Innermost(), numericsAsText(c)
	if _, isArray := pgtypes.Element(c.Type); isArray {
		number = "unnest(" + number + ", recursive := true)"
	}
	found, err := s.conn.All(ctx, fmt.Sprintf(`SELECT min(n) FILTER (length(rtrim(split_part(n, '.', 2), '0')) > %d),
		min(n) FILTER (TRY_CAST(n AS %s) IS NULL) FROM (SELECT %s AS n FROM %s)`, held.Scale, held, number, s.table.duckName()))
	if err != nil {
		return nil, nil, err
	}
	return found[0][0], found[0][1], nil
}

// widened is the decimal that suits both a column's new values and those of the dataset's latest version.
func (s *staging) widened(ctx context.Context, c types.Column) (types.Type, error) {
	added, err := s.exporter().Digits(ctx, c.Type, numericsAsText(c), s.table.duckName())
	if err != nil {
		return types.Type{}, err
	}
	reader := s.newExecution(ctx, s.statement)
	defer reader.close()
	table := &pg.RangeVar{Schemaname: s.dataset.name.Schema, Relname: s.dataset.name.Name, Inh: true, Location: -1}
	text, err := reader.translate(pgtree.Select([]*pg.Node{pgtree.Target(pgtree.Column(c.Name), c.Name)}, pgtree.Table(table)))
	if err != nil {
		return types.Type{}, err
	}
	stored, err := s.exporter().Digits(ctx, c.Type, numericsAsText(c), "("+text+")")
	added.Whole = max(added.Whole, stored.Whole)
	return exports.Widened(c.Type.Innermost(), added), err
}
