package engine

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// storedTypes has what stands in for the types that Parquet lacks. A numeric's scale is a guess.
var storedTypes = map[types.ID]types.Type{
	types.HugeInt: types.DecimalOf(types.DecimalDigits, 0), types.UHugeInt: types.DecimalOf(types.DecimalDigits, 0),
	types.BigNum: types.DecimalOf(types.DecimalDigits, 0), types.Numeric: types.DecimalOf(types.DecimalDigits, types.DecimalDigits/2),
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
		if id := field.Type.Innermost().ID; t.ID != types.List && (id == types.Numeric || id == types.Interval) {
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
	if inner := stored.Innermost(); c.Type.Innermost().ID == types.Decimal && inner.ID == types.Decimal {
		if isUndeclared(c.Type) {
			inner = exports.AsUndeclared(inner)
		}
		return c.Type.WithInnermost(inner), err
	}
	return c.Type, err
}

// checkedForParquet makes a value fail where Parquet would change it. Its intervals have no sign,
// no microseconds, and whole days in place of 24 hours.
func checkedForParquet(value, column string, t types.Type) string {
	const changed = `least(year(%[1]s), month(%[1]s), day(%[1]s), hour(%[1]s), minute(%[1]s), microsecond(%[1]s)) < 0 OR hour(%[1]s) > 23 OR ` + exports.FinerThanMilliseconds
	return exports.RefuseIntervals(value, t, changed, fmt.Sprintf("column %q has an interval that is negative, finer than a millisecond or over 23 hours in its time part, "+
		"which a dataset cannot hold: store extract(epoch FROM ...) instead", column))
}
