package source

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// FooterStats gives a column's statistics in each row group of each file, or nil where the footer
// has none that can be trusted. Min and Max are bounds, and need not occur. Callers share the result
// and must not change it. The connection's zone must be UTC.
func FooterStats(ctx context.Context, conn *duck.Conn, m *manifest.Manifest, files []manifest.SourceFile, column types.Column) ([][]*summary.Stats, error) {
	stats, usable := make([][]*summary.Stats, len(files)), ordinal.Ordered(column.Type) && !mayBeRenamed(m.Columns, column.Name)
	var missing []int
	for i, file := range files {
		if stats[i] = footers.get(file, column); stats[i] == nil {
			stats[i], missing = make([]*summary.Stats, len(file.RowGroups)), append(missing, i)
		}
	}
	if !usable {
		return stats, nil
	}
	for indexes := range slices.Chunk(missing, footersPerQuery) {
		batch, byPath := make([]manifest.SourceFile, len(indexes)), map[string]int{}
		for j, i := range indexes {
			batch[j], byPath[files[i].Path] = files[i], i
		}
		rows, unread := conn.All(ctx, chunksSQL(batch, column))
		// Checking afterwards proves that the footers were those of the files as listed.
		if err := cmp.Or(context.Cause(ctx), Check(batch)); err != nil {
			return nil, err
		}
		if unread != nil {
			// A bound that DuckDB cannot show need not stop a scan.
			continue
		}
		for _, row := range rows {
			i, group := byPath[row[0].(string)], int(row[1].(int64))
			if group < len(stats[i]) {
				stats[i][group] = chunkOf(row[2:]).stats(column.Type, files[i].RowGroups[group])
			}
		}
		for _, i := range indexes {
			footers.put(files[i], column, stats[i])
		}
	}
	return stats, nil
}

var numberedName = regexp.MustCompile(`^(.*)_\d+$`)

// mayBeRenamed spots a name that DuckDB may have made up for a repeated or missing one. A footer
// could then have another column under it.
func mayBeRenamed(columns []types.Column, name string) bool {
	parts := numberedName.FindStringSubmatch(name)
	return parts != nil && types.Find(columns, parts[1]) >= 0 || name == fmt.Sprint("C", types.Find(columns, name))
}

// chunksSQL selects a column's chunk in each row group, if the name is that of just one and the file
// gives it the dataset's type. DuckDB shows bounds as text, so one counts only if it reads back the same.
// The deprecated bounds were ordered as signed, which is right only for signed numbers.
func chunksSQL(files []manifest.SourceFile, column types.Column) string {
	unsigned := slices.Contains([]types.ID{types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt}, column.Type.ID)
	return fmt.Sprintf(`
		WITH leaves AS (
			SELECT file_name, row_number() OVER (PARTITION BY file_name ORDER BY column_id) - 1 AS column_id, duckdb_type
			FROM parquet_schema(%[1]s) WHERE type IS NOT NULL AND coalesce(num_children, 0) = 0 AND column_id > 0
		), chunks AS (
			SELECT *, %[4]t AND type IN ('BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE') AS is_signed,
				coalesce(stats_min_value, CASE WHEN is_signed THEN stats_min END) AS low,
				coalesce(stats_max_value, CASE WHEN is_signed THEN stats_max END) AS high
			FROM parquet_metadata(%[1]s) WHERE lower(path_in_schema) = lower(%[2]s)
			QUALIFY count(*) OVER (PARTITION BY file_name, row_group_id) = 1
		)
		SELECT file_name, row_group_id, type, num_values, stats_null_count, stats_nan_count, min_is_exact, max_is_exact,
			CASE WHEN TRY_CAST(low AS %[3]s)::VARCHAR = low THEN TRY_CAST(low AS %[3]s) END,
			CASE WHEN TRY_CAST(high AS %[3]s)::VARCHAR = high THEN TRY_CAST(high AS %[3]s) END
		FROM chunks JOIN leaves USING (file_name, column_id) WHERE duckdb_type = %[5]s`,
		FileList(pathsOf(files)), types.QuoteText(column.Name), column.Type, !unsigned, types.QuoteText(column.Type.String()))
}
