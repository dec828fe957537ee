package source

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

const footersPerQuery = 256

// readFooters fills in the files' row groups, and returns a digest of each one's schema by path,
// so that only one file of each schema has to be described.
func readFooters(ctx context.Context, conn *duck.Conn, files []manifest.SourceFile) (map[string]string, error) {
	schemas := map[string]string{}
	for batch := range slices.Chunk(files, footersPerQuery) {
		if readBatch(ctx, conn, batch, schemas) == nil {
			continue
		}
		// DuckDB's error need not say which file it was.
		for one := range slices.Chunk(batch, 1) {
			if err := readBatch(ctx, conn, one, schemas); err != nil {
				return nil, badFooter(ctx, one[0].Path, err)
			}
		}
	}
	return schemas, nil
}

func readBatch(ctx context.Context, conn *duck.Conn, files []manifest.SourceFile, schemas map[string]string) error {
	list := FileList(pathsOf(files))
	digests, err := conn.All(ctx, `
		SELECT file_name, md5(string_agg(row(*COLUMNS(* EXCLUDE file_name))::VARCHAR, '' ORDER BY column_id))
		FROM parquet_schema(`+list+`) GROUP BY file_name`)
	if err != nil {
		return err
	}
	for _, row := range digests {
		schemas[row[0].(string)] = row[1].(string)
	}

	groups, err := conn.All(ctx, `
		SELECT file_name, any_value(row_group_num_rows), coalesce(max(data_page_offset) FILTER (num_values > 0), 0)
		FROM parquet_metadata(`+list+`) GROUP BY file_name, row_group_id ORDER BY row_group_id`)
	if err != nil {
		return err
	}
	byPath := map[string]*manifest.SourceFile{}
	for i := range files {
		files[i].RowGroups = []int64{}
		byPath[files[i].Path] = &files[i]
	}
	for _, row := range groups {
		file, rows, lastPage := byPath[row[0].(string)], row[1].(int64), row[2].(int64)
		if rows < 0 || lastPage >= file.Size {
			return errs.New(errs.BadFileFormat, "its footer lists data that the file does not hold")
		}
		file.RowGroups = append(file.RowGroups, rows)
	}
	return nil
}

func badFooter(ctx context.Context, path string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cause := errs.From(err)
	switch cause.Code {
	case errs.OutOfMemory, errs.InsufficientPrivilege, errs.UndefinedFile, errs.FeatureNotSupported:
		failure := errs.New(cause.Code, "could not read Parquet file %q: %w", path, err)
		failure.Hint = cause.Hint
		return failure
	}
	return errs.New(errs.BadFileFormat, "could not read Parquet file %q: %w", path, err).WithHint(damagedHint)
}
