package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

const (
	// One query is asked about so many footers, and no more bytes of them than this unless one has more.
	footersPerQuery     = 256
	footerBytesPerQuery = 32 << 20
)

// Opener gives the reader of a file, through which it shares a cache with scans.
type Opener func(manifest.SourceFile) format.Input

// FooterStats gives a column's statistics in each row group of each Parquet file, or nil where the footer
// has none that can be trusted. Min and Max are bounds, and need not occur. Callers share the result
// and must not change it. The connection's zone must be UTC. With a nil open, no bytes are cached.
func FooterStats(ctx context.Context, conn *duck.Conn, open Opener, m *manifest.Manifest, listed []manifest.SourceFile, column types.Column,
) ([][]*summary.Stats, error) {
	stats := make([][]*summary.Stats, len(listed))
	var missing []int
	for i, file := range listed {
		if stats[i], _ = footers.Get(keyOf(file, column)); stats[i] != nil {
			continue
		}
		stats[i] = make([]*summary.Stats, len(file.RowGroups))
		own, known := m.Source.Shapes[file.Shape]
		if !known {
			own = m.Columns
		}
		switch at := types.Find(own, column.Name); {
		case at < 0 || own[at].Type.ID == types.Null:
			for group, rows := range file.RowGroups {
				stats[i][group] = &summary.Stats{Rows: rows, Nulls: rows}
			}
		case ordinal.Ordered(column.Type) && slices.Contains(sameBounds(column.Type), own[at].Type.String()) && !mayBeRenamed(own, column.Name) &&
			(file.Footer > 0 || !files.IsRemote(file.Path)):
			missing = append(missing, i)
		}
	}
	for len(missing) > 0 {
		var batch []manifest.SourceFile
		var into [][]*summary.Stats
		for bytes := int64(0); len(missing) > 0 && len(batch) < footersPerQuery && bytes < footerBytesPerQuery; missing = missing[1:] {
			file := listed[missing[0]]
			batch, into, bytes = append(batch, file), append(into, stats[missing[0]]), bytes+file.Size-file.Footer
		}
		if err := readStats(ctx, conn, open, batch, column, into); err != nil {
			return nil, err
		}
	}
	return stats, nil
}

func readStats(ctx context.Context, conn *duck.Conn, open Opener, batch []manifest.SourceFile, column types.Column, into [][]*summary.Stats) error {
	paths, local := pathsOf(batch), batch
	if files.IsRemote(paths[0]) {
		folder, err := stubFolder(ctx, conn)
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		if paths, err = fetchStubs(ctx, open, batch, folder); err != nil {
			return err
		}
		local = nil
	}
	rows, unread := conn.All(ctx, chunksSQL(paths, column))
	// Checking afterwards proves that the footers were those of the files as listed.
	if err := cmp.Or(context.Cause(ctx), Check(ctx, local)); err != nil || unread != nil {
		// A bound that DuckDB cannot show need not stop a scan.
		return err
	}
	byPath := make(map[string]int, len(paths))
	for i, path := range paths {
		byPath[path] = i
	}
	for _, row := range rows {
		if i, group := byPath[row[0].(string)], int(row[1].(int64)); group < len(into[i]) {
			into[i][group] = chunkOf(row[2:]).stats(column.Type, batch[i].RowGroups[group])
		}
	}
	for i, file := range batch {
		key := keyOf(file, column)
		footers.Put(key, into[i], entryBytes(key, into[i]))
	}
	return nil
}

func fetchStubs(ctx context.Context, open Opener, batch []manifest.SourceFile, folder string) ([]string, error) {
	if open == nil {
		open = func(file manifest.SourceFile) format.Input { return &ends{file: file.State()} }
	}
	paths := make([]string, len(batch))
	return paths, parallel.Each(ctx, RemoteLanes, len(batch), func(ctx context.Context, _, i int) error {
		file := batch[i]
		footer, err := open(file).Read(ctx, files.Range{Offset: file.Footer, Length: file.Size - file.Footer})
		if err != nil {
			return Explain(file.Path, err)
		}
		paths[i] = filepath.Join(folder, strconv.Itoa(i))
		return writeStub(paths[i], footer[0])
	})
}

var numberedName = regexp.MustCompile(`^(.*)_\d+$`)

// mayBeRenamed spots a name that DuckDB may have made up for a repeated or missing one. A footer
// could then have another column under it.
func mayBeRenamed(columns []types.Column, name string) bool {
	parts := numberedName.FindStringSubmatch(name)
	return parts != nil && types.Find(columns, parts[1]) >= 0 || name == fmt.Sprint("C", types.Find(columns, name))
}

// sameBounds spells the types whose bounds in a footer hold for a column of some type: itself, and any narrower signed integers.
func sameBounds(t types.Type) []string {
	spelled := []string{t.String()}
	signed := []types.ID{types.TinyInt, types.SmallInt, types.Integer, types.BigInt}
	for _, id := range signed[:max(0, slices.Index(signed, t.ID))] {
		spelled = append(spelled, string(id))
	}
	return spelled
}

// chunksSQL selects a column's chunk in each row group, if the name is that of just one and the file
// gives it a type with the sameBounds. DuckDB shows bounds as text, so one counts only if it reads back the same.
// The deprecated bounds were ordered as signed, which is right only for signed numbers.
func chunksSQL(paths []string, column types.Column) string {
	unsigned := slices.Contains(unsignedTypes, column.Type.ID)
	stored := sameBounds(column.Type)
	for i := range stored {
		stored[i] = types.QuoteText(stored[i])
	}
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
		FROM chunks JOIN leaves USING (file_name, column_id) WHERE duckdb_type IN (%[5]s)`,
		FileList(paths), types.QuoteText(column.Name), column.Type, !unsigned, strings.Join(stored, ", "))
}
