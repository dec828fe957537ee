package source

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// mostOddValues bounds the files that are opened only to see what DuckDB makes of their paths.
const mostOddValues = 8

// IsHiveKey reports whether a column's values come from the files' paths.
func IsHiveKey(m *manifest.Manifest, column types.Column) bool {
	return slices.ContainsFunc(m.Source.HiveKeys, func(key string) bool { return types.FoldName(key) == types.FoldName(column.Name) })
}

// HiveStats gives each file's statistics of a Hive key, or nil where they are not known. The files must have rows.
func HiveStats(ctx context.Context, conn *duck.Conn, m *manifest.Manifest, files []manifest.SourceFile, column types.Column) ([]*summary.Stats, error) {
	stats := make([]*summary.Stats, len(files))
	if !ordinal.Ordered(column.Type) {
		return stats, nil
	}
	// Files with the same spelling of the key have the same value. A value that is not known has no entry.
	spellings, values := make([]string, len(files)), map[string]any{}
	seen, odd := map[string]bool{}, 0
	var plain [][]any
	for i, file := range files {
		spelling := strings.Join(hiveValues(file.Path, column.Name), "/")
		if spellings[i] = spelling; seen[spelling] {
			continue
		}
		seen[spelling] = true
		if text, ok := plainHiveValue(spelling); ok {
			plain = append(plain, []any{spelling, text})
		} else if odd++; odd <= mostOddValues {
			query := fmt.Sprintf("SELECT %s FROM (%s) LIMIT 1", types.QuoteName(column.Name), ScanSQL(m, files[i:i+1]))
			if rows, err := conn.All(ctx, query); err == nil && len(rows) == 1 {
				values[spelling] = rows[0][0]
			}
		}
	}
	castHiveValues(ctx, conn, plain, column.Type, values)

	for i, file := range files {
		value, known := values[spellings[i]]
		switch rows := file.Rows(); {
		case known && value == nil:
			stats[i] = &summary.Stats{Rows: rows, Nulls: rows}
		case known:
			v := ordinal.Encode(column.Type, value)
			stats[i] = &summary.Stats{Rows: rows, Min: v, Max: v}
		}
	}
	return stats, context.Cause(ctx)
}

// hiveValues lists what follows the equals sign in each folder of a path that is named for a key.
func hiveValues(path, key string) (values []string) {
	for name, value := range hiveFolders(path) {
		if types.FoldName(name) == types.FoldName(key) {
			values = append(values, value)
		}
	}
	return values
}

// plainHiveValue decodes a value, unless it may stand for NULL, is badly escaped, or is one of several.
func plainHiveValue(spelling string) (text string, ok bool) {
	text, err := url.PathUnescape(spelling)
	null := slices.Contains([]string{"", "null", "__hive_default_partition__"}, strings.ToLower(text))
	return text, err == nil && !null && utf8.ValidString(text) && !strings.Contains(spelling, "/")
}

// castHiveValues takes pairs of a spelling and its text, and fills in the values of those that can be cast.
func castHiveValues(ctx context.Context, conn *duck.Conn, pairs [][]any, to types.Type, values map[string]any) {
	text := types.Of(types.Varchar)
	if !to.Equal(text) && len(pairs) > 0 {
		from, release := conn.Lend([]types.Column{{Name: "spelling", Type: text}, {Name: "decoded", Type: text}}, pairs)
		defer release()
		// After a failure the values stay unknown, and the scan reports what is wrong.
		pairs, _ = conn.All(ctx, fmt.Sprintf("SELECT spelling, TRY_CAST(decoded AS %s) FROM %s", to, from))
	}
	for _, pair := range pairs {
		if pair[1] != nil {
			values[pair[0].(string)] = pair[1]
		}
	}
}
