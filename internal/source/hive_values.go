package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// IsHiveKey reports whether a column's values come from the files' paths.
func IsHiveKey(m *manifest.Manifest, column types.Column) bool {
	return hasName(m.Source.HiveKeys, column.Name)
}

// HiveSQL is a constant expression of the value that a path gives a Hive key.
func HiveSQL(path string, column types.Column) string {
	text, null := hiveValue(path, column)
	if null {
		return fmt.Sprintf("CAST(NULL AS %s)", column.Type)
	}
	return conversion(types.QuoteText(text), types.Of(types.Varchar), column.Type)
}

// hiveValue follows DuckDB, for which text can be empty or the word NULL.
func hiveValue(path string, column types.Column) (text string, null bool) {
	spelling := hiveSpelling(path, column.Name)
	blank := spelling == "" || strings.EqualFold(spelling, "null")
	return unescape(spelling), spelling == hiveNull || blank && column.Type.ID != types.Varchar
}

// DuckDBReadsKeys reports whether DuckDB's own reading of a file's path gives the values that HiveSQL does.
func DuckDBReadsKeys(m *manifest.Manifest, path string) bool {
	if len(m.Source.HiveKeys) == 0 {
		return true
	}
	keys := 0
	for key, spelling := range hiveFolders(path) {
		if keys++; !slices.Contains(m.Source.HiveKeys, key) || strings.ContainsAny(key, "%?\n") || strings.ContainsAny(spelling, "?\n") ||
			len(unescape(spelling)) != len(spelling)-2*strings.Count(spelling, "%") {
			return false
		}
		if i := types.Find(m.Source.Types, key); i >= 0 {
			if t := m.Source.Types[i].Type; t.ID != types.Varchar && t.ID != types.Date && !t.IsNumber() {
				return false
			}
		}
	}
	return keys == len(m.Source.HiveKeys) && !strings.Contains(path, `\`)
}

// HiveStats gives each file's statistics of a Hive key, or nil where they are not known. The files must have rows.
func HiveStats(ctx context.Context, conn *duck.Conn, files []manifest.SourceFile, column types.Column) ([]*summary.Stats, error) {
	stats := make([]*summary.Stats, len(files))
	if !ordinal.Ordered(column.Type) {
		return stats, nil
	}
	for i, file := range files {
		if _, null := hiveValue(file.Path, column); null {
			stats[i] = &summary.Stats{Rows: file.Rows(), Nulls: file.Rows()}
		}
	}
	byText := groupByValue(files, column)
	values, err := castHiveValues(ctx, conn, byText, column.Type)
	for text, value := range values {
		bound := ordinal.Encode(column.Type, value)
		for _, i := range byText[text] {
			stats[i] = &summary.Stats{Rows: files[i].Rows(), Min: bound, Max: bound}
		}
	}
	return stats, err
}

// groupByValue lists the files that have each value of a key but NULL.
func groupByValue(files []manifest.SourceFile, key types.Column) map[string][]int {
	byText := map[string][]int{}
	for i, file := range files {
		if text, null := hiveValue(file.Path, key); !null {
			byText[text] = append(byText[text], i)
		}
	}
	return byText
}

// castHiveValues leaves out what cannot be cast.
func castHiveValues(ctx context.Context, conn *duck.Conn, texts map[string][]int, to types.Type) (map[string]any, error) {
	values := make(map[string]any, len(texts))
	var unread [][]any
	for text := range texts {
		if to.ID == types.Varchar {
			values[text] = text
		} else {
			unread = append(unread, []any{text})
		}
	}
	if len(unread) == 0 {
		return values, nil
	}
	from, release := conn.Lend([]types.Column{{Name: "spelling", Type: types.Of(types.Varchar)}}, unread)
	defer release()
	pairs, err := conn.All(ctx, fmt.Sprintf("SELECT spelling, TRY(%s) FROM %s", conversion("spelling", types.Of(types.Varchar), to), from))
	for _, pair := range pairs {
		if pair[1] != nil {
			values[pair[0].(string)] = pair[1]
		}
	}
	return values, err
}
