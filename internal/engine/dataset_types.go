package engine

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// decimalDigits is the precision of the widest decimal.
const decimalDigits = 38

// storedTypes has what stands in for the types that Parquet lacks. A numeric's scale is a guess.
var storedTypes = map[types.ID]types.Type{
	types.HugeInt: types.DecimalOf(decimalDigits, 0), types.UHugeInt: types.DecimalOf(decimalDigits, 0),
	types.BigNum: types.DecimalOf(decimalDigits, 0), types.Numeric: types.DecimalOf(decimalDigits, decimalDigits/2),
	types.TimestampS: types.Of(types.Timestamp), types.TimestampMS: types.Of(types.Timestamp),
	types.Null: types.Of(types.Varchar), types.Unknown: types.Of(types.Varchar), types.Enum: types.Of(types.Varchar),
	types.Variant: types.Of(types.JSON),
}

// storedType is the type that a dataset gives a query's column.
func storedType(column string, t types.Type) (types.Type, error) {
	if stored, ok := storedTypes[t.ID]; ok {
		return stored, nil
	}
	switch {
	case t.ID == types.TimeTZ, t.ID == types.Bit, t.ID == types.Union, t.As == "record", t.ID == types.Struct && (len(t.Fields) == 0 || t.Fields[0].Name == ""):
		return t, errs.New(errs.FeatureNotSupported, "column %q has type %s, which a dataset cannot hold", column, pgtypes.Shown(t)).
			WithHint("Cast it to text.")
	case t.ID == types.Array:
		t.ID, t.Length = types.List, 0
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		if id := innermost(field.Type).ID; t.ID != types.List && (id == types.Numeric || id == types.Interval) {
			return t, errs.New(errs.FeatureNotSupported, "column %q has a member of type %s, which a dataset cannot hold", column, pgtypes.Shown(field.Type)).
				WithHint("Cast the member to double precision or text, or make it a column.")
		}
		var err error
		if t.Fields[i].Type, err = storedType(column, field.Type); err != nil {
			return t, err
		}
	}
	return t, nil
}

// settledType is a column's stored type once it is known how DuckDB holds it, since a numeric may be any exact number.
func settledType(c types.Column, held types.Type) (types.Type, error) {
	stored, err := storedType(c.Name, held)
	if inner := innermost(stored); innermost(c.Type).ID == types.Decimal && inner.ID == types.Decimal {
		return withInnermost(c.Type, inner), err
	}
	return c.Type, err
}

// innermost is the type of the values in a list of any depth, or else the type itself.
func innermost(t types.Type) types.Type {
	if element, ok := pgtypes.Element(t); ok {
		return innermost(element)
	}
	return t
}

func withInnermost(t, inner types.Type) types.Type {
	element, ok := pgtypes.Element(t)
	if !ok {
		return inner
	}
	t.Fields = []types.Column{{Name: t.Fields[0].Name, Type: withInnermost(element, inner)}}
	return t
}

// checkedForParquet makes a value fail where Parquet would change it. Its intervals have no sign,
// no microseconds, and whole days in place of 24 hours.
func checkedForParquet(value, column string, t types.Type) string {
	const changed = `least(year(%[1]s), month(%[1]s), day(%[1]s), hour(%[1]s), minute(%[1]s), microsecond(%[1]s)) < 0 OR hour(%[1]s) > 23 OR ` + finerThanMilliseconds
	return refuseIntervals(value, t, changed, fmt.Sprintf("column %q has an interval that is negative, finer than a millisecond or over 23 hours in its time part, "+
		"which a dataset cannot hold: store extract(epoch FROM ...) instead", column))
}

// hasGuessedScale reports whether a dataset's column may be a numeric of no declared scale, which got that of its first rows.
// One with as many digits as a quotient has is inexact anyway.
func hasGuessedScale(t types.Type) bool {
	const quotientScale = 16
	return t.ID == types.Decimal && t.Precision == decimalDigits && t.Scale < quotientScale
}

// unrounded spells a numeric as a value of such a column, and fails if that would change it.
func unrounded(c types.Column) string {
	text := fmt.Sprintf("CAST(%s AS VARCHAR)", types.QuoteName(c.Name))
	before := fmt.Sprintf("[%s] column %q has a scale of %d, which would round ", errs.NumericOutOfRange, c.Name, c.Type.Scale)
	const after = "\x1f\x1fRound the value yourself, or make the dataset again with the column cast to a numeric(precision, scale) that has more."
	return fmt.Sprintf("CASE WHEN length(rtrim(split_part(%s, '.', 2), '0')) > %d THEN error(%s || %[1]s || %[4]s) ELSE CAST(%[1]s AS %[5]s) END",
		text, c.Type.Scale, types.QuoteText(before), types.QuoteText(after), c.Type)
}
