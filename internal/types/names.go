package types

import "strings"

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
