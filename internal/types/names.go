package types

import (
	"regexp"
	"strings"
)

// QuoteName spells an identifier for DuckDB.
func QuoteName(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteText spells a string for DuckDB. The text must hold no NUL.
func QuoteText(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// FoldName lowers ASCII letters only, which is how DuckDB matches names.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Find returns the index of the column with a name in any case, or -1.
func Find(columns []Column, name string) int {
	name = FoldName(name)
	for i, c := range columns {
		if len(c.Name) == len(name) && FoldName(c.Name) == name {
			return i
		}
	}
	return -1
}

// MostNameBytes is PostgreSQL's limit, at which its parser cuts a name short.
const MostNameBytes = 63

// CutName drops the characters that do not fit in MostNameBytes.
func CutName(name string) string {
	if len(name) <= MostNameBytes {
		return name
	}
	return strings.ToValidUTF8(name[:MostNameBytes], "")
}

// IsCutFrom reports whether a name is, in any case, what PostgreSQL's parser leaves of a longer one, such as a file's column may have.
func IsCutFrom(name, whole string) bool {
	return len(whole) > MostNameBytes && FoldName(name) == FoldName(CutName(whole))
}

// FindParsed is Find for a name that the parser may have cut short. It then must be the start of just one.
func FindParsed(columns []Column, name string) int {
	found := Find(columns, name)
	if found >= 0 {
		return found
	}
	for i, c := range columns {
		if IsCutFrom(name, c.Name) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// SpellName quotes a name only if it has to, for text that people read.
func SpellName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return QuoteName(name)
}

// ShapeSQL is a SELECT of some columns and no rows.
func ShapeSQL(columns []Column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = "CAST(NULL AS " + c.Type.String() + ") AS " + QuoteName(c.Name)
	}
	return "SELECT " + strings.Join(list, ", ") + " WHERE false"
}
