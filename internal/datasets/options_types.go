package datasets

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// mostTypeTokens is more than any type's name takes, and keeps long expressions from the parser.
const mostTypeTokens = 24

// readableTypes are those that a column can be read as, and that a layout stores as they are.
var readableTypes = []types.ID{
	types.Boolean, types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt,
	types.Float, types.Double, types.Decimal, types.Date, types.Time, types.Timestamp, types.TimestampNS, types.TimestampTZ,
	types.Varchar, types.JSON, types.Blob, types.UUID,
}

// parseTypes reads the option `types`: names and types, as in CREATE TABLE. It never returns nil columns without an error.
func parseTypes(text string) ([]types.Column, *errs.Error) {
	malformed := errs.New(errs.InvalidParameter, "invalid value for option %q: %q", "types", text).
		WithHint(`Give names and types, such as 'ts timestamp, "zip code" text'.`)
	statements, err := ducksql.Split(text)
	if err != nil || len(statements) > 1 {
		return nil, malformed
	}
	columns := []types.Column{}
	for rest := slices.Concat(statements...); len(rest) > 0; {
		end := rest.Find(0, ",")
		if end < 2 || end > mostTypeTokens || rest[0].Kind != ducksql.Word && rest[0].Kind != ducksql.Quoted {
			return nil, malformed
		}
		name, typeName := rest[0].Text, parseTypeName(text[rest[1].Start:rest[end-1].End])
		if rest[0].Kind == ducksql.Word {
			name = types.FoldName(name)
		}
		if typeName == nil || name == "" {
			return nil, malformed
		}
		if types.Find(columns, name) >= 0 {
			return nil, errs.New(errs.DuplicateColumn, "the option types names the column %q more than once", name)
		}
		t, err := lower.TypeOf(typeName)
		if err == nil {
			t, err = readable(name, t)
		}
		if err != nil {
			return nil, errs.From(err)
		}
		columns, rest = append(columns, types.Column{Name: name, Type: t}), rest[min(end+1, len(rest)):]
	}
	return columns, nil
}

// parseTypeName returns nil unless the text is just a type.
func parseTypeName(text string) *pg.TypeName {
	parsed, err := pg.Parse("SELECT CAST(NULL AS " + text + ")")
	if err != nil || len(parsed.GetStmts()) != 1 {
		return nil
	}
	targets := parsed.GetStmts()[0].GetStmt().GetSelectStmt().GetTargetList()
	if len(targets) != 1 {
		return nil
	}
	return targets[0].GetResTarget().GetVal().GetTypeCast().GetTypeName()
}

// readable drops what a dataset's column does not keep, such as the length of a varchar.
func readable(name string, t types.Type) (types.Type, error) {
	switch {
	case t.ID == types.List:
		element, err := readable(name, t.Fields[0].Type)
		return types.Type{ID: types.List, Fields: []types.Column{{Name: t.Fields[0].Name, Type: element}}}, err
	case t.ID == types.Numeric:
		return t, errs.New(errs.FeatureNotSupported, "column %q needs a precision of up to 38 digits and a scale to be read as numeric", name).
			WithHint("Give a type such as numeric(18, 4), or double precision.")
	case !slices.Contains(readableTypes, t.ID):
		return t, errs.New(errs.FeatureNotSupported, "column %q cannot be read as %s", name, pgtypes.Shown(t)).
			WithHint("Read it as text, and cast it in a view.")
	}
	return types.Type{ID: t.ID, Precision: t.Precision, Scale: t.Scale}, nil
}

// spellTypes gives text that parseTypes reads back.
func spellTypes(columns []types.Column) string {
	entries := make([]string, len(columns))
	for i, c := range columns {
		entries[i] = pgcatalog.Quote(c.Name) + " " + spellType(c.Type)
	}
	return strings.Join(entries, ", ")
}

func spellType(t types.Type) string {
	switch usual, _ := pgtypes.Named(pgtypes.Name(t)); {
	case t.ID == types.List:
		return spellType(t.Fields[0].Type) + "[]"
	case t.ID == types.Decimal:
		return fmt.Sprintf("numeric(%d, %d)", t.Precision, t.Scale)
	case usual.ID == t.ID && t.TicksPerSecond() > 0:
		return pgtypes.Name(t)
	case usual.ID == t.ID:
		return pgtypes.Shown(t)
	}
	return strings.ToLower(string(t.ID))
}
