package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/types"
)

const (
	leastGuessBytes, mostGuessBytes = 32 << 10, 4 << 20
	// mostFooterBytes bounds one footer, and also an inspector's memory.
	mostFooterBytes = 512 << 20
)

// guessFooter is how much of a file's end to ask for so that one request brings the footer. The files of a source tend to be alike.
func (in *inspector) guessFooter(file files.File) int64 {
	guess := file.Size / 256
	if longest := in.longestFooter.Load(); longest > 0 {
		guess = longest + longest/4
	}
	return min(max(guess, leastGuessBytes), mostGuessBytes)
}

func (in *inspector) inspectParquet(ctx context.Context, ends *ends, file *inspected) error {
	if ends.tail == nil {
		if err := ends.readTail(ctx, in.guessFooter(ends.file)); err != nil {
			return err
		}
	}
	length, err := parquet.FooterLength(ends.tail)
	length += int64(parquet.TrailerBytes)
	switch file.Footer = file.Size - length; {
	case bytes.HasSuffix(ends.tail, []byte(encryptedMagic)):
		return errs.New(errs.FeatureNotSupported, "file %q is encrypted Parquet, which is not supported", file.Path)
	case err != nil:
		return errs.New(errs.BadFileFormat, "Parquet file %q is cut short: it has no footer", file.Path).
			WithHint("If it is still being written, try again when that is done. %s", damagedHint)
	case file.Footer < int64(len(parquet.Magic)):
		return badFooter(ctx, file.Path, errors.New("its footer is longer than the file"))
	case length > mostFooterBytes:
		return errs.New(errs.LimitExceeded, "the footer of %q is longer than %d MiB", file.Path, mostFooterBytes>>20).
			WithHint("Rewrite the file with fewer row groups.")
	case length > int64(len(ends.tail)):
		if err := in.memory.Acquire(ctx, length); err != nil {
			return err
		}
		defer in.memory.Release(length)
		if err := ends.readTail(ctx, length); err != nil {
			return err
		}
	}
	for longest := in.longestFooter.Load(); length > longest && !in.longestFooter.CompareAndSwap(longest, length); {
		longest = in.longestFooter.Load()
	}
	return in.takeFooter(ctx, ends.tail[int64(len(ends.tail))-length:], file)
}

func (in *inspector) takeFooter(ctx context.Context, footer []byte, file *inspected) error {
	parsed, err := parquet.ParseFooter(footer[:len(footer)-parquet.TrailerBytes])
	if err == nil && parsed.DataEnd() > file.Size {
		err = errors.New("its footer lists data that the file does not hold")
	}
	if err != nil {
		return badFooter(ctx, file.Path, err)
	}
	file.RowGroups = make([]int64, len(parsed.Groups))
	for i, group := range parsed.Groups {
		file.RowGroups[i] = group.Rows
	}
	// GeoParquet's key in the metadata changes the types of columns.
	spelling := fmt.Append(slices.Clip(parsed.Schema), bytes.Contains(footer, []byte("\x03geo")))
	file.schema, err = in.schemaOf(spelling, func() ([]types.Column, error) { return describeFooter(ctx, in.conn, file.Path, footer) })
	file.SignedBounds = err == nil && parsed.HasSignedBounds(hasUnsigned(file.schema.columns))
	return err
}

var unsignedTypes = []types.ID{types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt}

func hasUnsigned(columns []types.Column) bool {
	return slices.ContainsFunc(columns, func(c types.Column) bool {
		return slices.Contains(unsignedTypes, c.Type.ID) || hasUnsigned(c.Type.Fields)
	})
}

func describeFooter(ctx context.Context, conn *duck.Conn, path string, footer []byte) ([]types.Column, error) {
	folder, err := stubFolder(ctx, conn)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	stub := filepath.Join(folder, "footer")
	if err := writeStub(stub, footer); err != nil {
		return nil, err
	}
	description, err := conn.Describe(ctx, "SELECT * FROM "+ReadParquet(stub))
	if err != nil {
		failure := errs.From(err)
		failure.Message = strings.ReplaceAll(failure.Message, stub, path)
		return nil, badFooter(ctx, path, failure)
	}
	return description.Columns, nil
}

// stubFolder makes a folder that DuckDB can read however it is confined.
func stubFolder(ctx context.Context, conn *duck.Conn) (string, error) {
	rows, err := conn.All(ctx, "SELECT current_setting('temp_directory')")
	if err != nil {
		return "", err
	}
	parent := fmt.Sprint(rows[0][0])
	if !filepath.IsAbs(parent) {
		parent = os.TempDir()
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "weft-footers-")
}

// writeStub writes a Parquet file that is all footer, which is enough for DuckDB to tell its columns and statistics.
func writeStub(path string, footer []byte) error {
	return os.WriteFile(path, append([]byte(parquet.Magic), footer...), 0o600)
}

func badFooter(ctx context.Context, path string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cause := errs.From(err)
	switch cause.Code {
	case errs.OutOfMemory, errs.FeatureNotSupported:
		failure := errs.New(cause.Code, "could not read Parquet file %q: %w", path, err)
		failure.Hint = cause.Hint
		return failure
	}
	return errs.New(errs.BadFileFormat, "could not read Parquet file %q: %w", path, err).WithHint(damagedHint)
}
