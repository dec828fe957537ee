package source

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// withOffset matches text that has a zone or an offset after its time of day.
const withOffset = `\d:\d\d(:\d\d(\.\d*)?)?\s*[-+A-Za-z]`

// conversion spells a value in another type. It fails or gives NULL where that type has no such value.
// Unlike a plain cast, it gives the same in any time zone, and does not round a fraction to an integer.
func conversion(value string, from, to types.Type) string {
	cast := func(value string) string { return fmt.Sprintf("CAST(%s AS %s)", value, to) }
	inUTC := func(value string) string { return fmt.Sprintf("timezone('UTC', CAST(%s AS TIMESTAMP))", value) }
	switch {
	case holds(to, from):
	case from.IsList() && to.ID == types.List:
		each := "list_transform(" + value + ", lambda e: " + conversion("e", from.Fields[0].Type, to.Fields[0].Type) + ")"
		return fmt.Sprintf("CASE WHEN list_count(%s) = list_count(%s) THEN %[1]s END", each, value)
	case from.ID == types.Blob && to.ID != types.UUID:
		return conversion("decode("+value+")", types.Of(types.Varchar), to)
	case from.ID == types.Varchar && to.ID == types.Blob:
		return "encode(" + value + ")"
	case from.ID == types.Varchar && to.IsZoned():
		return cast(fmt.Sprintf("CASE WHEN regexp_matches(%s, '%s') THEN CAST(%[1]s AS TIMESTAMPTZ) ELSE %[3]s END", value, withOffset, inUTC(value)))
	case from.IsCalendar() && !from.IsZoned() && to.IsZoned():
		return cast(inUTC(value))
	case from.IsZoned() && !to.IsZoned():
		plain := fmt.Sprintf("timezone('UTC', CAST(%s AS TIMESTAMPTZ))", value)
		if to.ID == types.Varchar {
			return fmt.Sprintf("(%s || CASE WHEN isfinite(%s) THEN '+00' ELSE '' END)", cast(plain), plain)
		}
		return cast(plain)
	case from.ID == types.Varchar && to.IsInteger():
		return fmt.Sprintf(`CASE WHEN regexp_full_match(%s, '\s*[-+]?\d+(\.0*)?\s*') THEN %s END`, value, cast(value))
	case (from.IsFloat() || from.Scale > 0) && to.IsInteger():
		return fmt.Sprintf("CASE WHEN %s = trunc(%[1]s) THEN %s END", value, cast(value))
	case from.Equal(types.Of(types.Varchar)) && to.ID == types.List && hasInstants(to), from.IsNested() && hasInstants(from):
		// The connection's zone would decide these.
		return cast("NULL")
	}
	return cast(value)
}

func hasInstants(t types.Type) bool {
	return t.IsZoned() || slices.ContainsFunc(t.Fields, func(f types.Column) bool { return hasInstants(f.Type) })
}

// CannotFail reports whether every value of one type can be read as another.
func CannotFail(from, to types.Type) bool {
	overflows := to.TicksPerSecond() == 1e9 && to.IsCalendar() && from.ID != to.ID && from.ID != types.Null
	return holds(to, from) && !overflows
}

// ReadAs spells a column in the dataset's type. A value that has no such reading is an error that names
// its file, whose path is given by an expression.
func ReadAs(stored types.Type, column types.Column, path string) string {
	name := types.QuoteName(column.Name)
	switch {
	case stored.ID == types.Null:
		return fmt.Sprintf("CAST(NULL AS %s)", column.Type)
	case stored.Equal(column.Type):
		return name
	case CannotFail(stored, column.Type):
		return conversion(name, stored, column.Type)
	}
	before := fmt.Sprintf(`[%s] could not read column %q of "`, errs.InvalidText, column.Name)
	after := fmt.Sprintf(" cannot be read as %s\x1f\x1fGive the column another type in the option types, or mend the file.", column.Type)
	return fmt.Sprintf(`coalesce(TRY(%s), CASE WHEN %s IS NOT NULL THEN error(%s || %s || '": the %s value "' || left(CAST(%[2]s AS VARCHAR), 100) || '"' || %[6]s) END)`,
		conversion(name, stored, column.Type), name, types.QuoteText(before), path, stored.ID, types.QuoteText(after))
}
