// Package source finds the files at a location, on a disk or on S3, and tells what they hold: their columns, their bounds, and the SQL
// that reads them in a dataset's types. It never writes to them.
package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// Parquet is the format that DuckDB reads by itself.
const Parquet = decoders.Parquet

// Options say what Discover takes, and how it is read.
type Options struct {
	// Format is empty to tell it from the files.
	Format string
	// Types are what some columns are read as. One that no file has is NULL.
	Types []types.Column
	// Reader has a text format's options.
	Reader map[string]string
	// Allowed is asked about each path before it is looked at; see locations.Guard. Nil permits everything.
	Allowed func(path string) error
	// Notice, if set, is told what the user should know of the files.
	Notice func(string)
	// Previous is a version to go on from, which also gives the format, the types and the reader's options. Its files are
	// not opened unless they have changed, and its columns stay, though they may be widened and others may follow.
	Previous *manifest.Manifest
}

// Discover lists a folder, file or glob and checks what each file says of itself. The columns are those of all
// the files, and the Hive keys. There may be no files if there are Types or a Previous. The options may be nil.
func Discover(ctx context.Context, conn *duck.Conn, location string, options *Options) (manifest.Source, []types.Column, []manifest.SourceFile, error) {
	l := newLister(options)
	location, err := l.list(ctx, location)
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}
	if err := l.listText(ctx, location); err != nil {
		return manifest.Source{}, nil, nil, err
	}
	found, err := inspectAll(ctx, conn, location, l)
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}
	opened := slices.DeleteFunc(slices.Clone(found), func(f inspected) bool { return f.schema == nil })
	if options != nil && (l.Previous == nil || len(opened) > 0) {
		if err := l.refuseTablesAbove(ctx); err != nil {
			return manifest.Source{}, nil, nil, err
		}
	}
	src := manifest.Source{Location: location, Format: l.Format, Types: l.Types, Options: l.Reader, Shapes: l.shapesOf(found)}
	if len(found) > 0 {
		src.Format = cmp.Or(src.Format, found[0].format)
	}
	columns, err := l.commonColumns(ctx, conn, &src, opened)
	if err == nil && !files.IsRemote(location) {
		// They may have been replaced while they were read.
		err = Check(ctx, filesOf(opened))
	}
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}
	// A format that has just been asked for says what to leave out.
	if l.Previous != nil || options != nil && options.Format == "" {
		l.tellOtherFormats(src.Format)
	}
	return src, columns, filesOf(found), nil
}

// CheckTypes refuses a given type whose column none of a source's files has, as a likely slip.
func CheckTypes(src manifest.Source, listed []manifest.SourceFile, given []types.Column) error {
	for _, c := range given {
		known := len(listed) == 0 || hasName(src.HiveKeys, c.Name) || hasTextColumn(listed, c.Name)
		for _, shape := range src.Shapes {
			known = known || types.Find(shape, c.Name) >= 0
		}
		if !known {
			return errs.New(errs.UndefinedColumn, "the option types names the column %q, which no file at %q has", c.Name, src.Location).
				WithHint("Check its spelling. Put a name that has spaces or punctuation in double quotes.")
		}
	}
	return nil
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		return len(other) == len(name) && types.FoldName(other) == types.FoldName(name)
	})
}

func filesOf(found []inspected) []manifest.SourceFile {
	listed := make([]manifest.SourceFile, len(found))
	for i, file := range found {
		listed[i] = file.SourceFile
	}
	return listed
}

func withRows(files []manifest.SourceFile) []manifest.SourceFile {
	return slices.DeleteFunc(slices.Clone(files), func(f manifest.SourceFile) bool { return f.Rows() == 0 })
}

func pathsOf(files []manifest.SourceFile) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}
