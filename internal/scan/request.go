package scan

import (
	"slices"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
)

// Unless it is told not to prefetch, DuckDB holds a row group's chunks whole. That saves reads, but not enough to be worth
// LargeGroupBytes for each thread. A client's DuckDB cannot be told for one scan, so it is fed what is over hugeGroupBytes.
const LargeGroupBytes, hugeGroupBytes = 32 << 20, 192 << 20

// GroupBytes is about the stored size of the largest row group of a source's file.
func GroupBytes(file manifest.SourceFile) int64 {
	if rows := file.Rows(); rows > 0 {
		return int64(float64(file.Size) * float64(slices.Max(file.RowGroups)) / float64(rows))
	}
	return 0
}

// Request is some rows of a dataset. The columns that DuckDB asks for are the ones fetched.
type Request struct {
	// Manifest gives the columns, and the source's format and Hive keys.
	Manifest *manifest.Manifest
	// Stored says that the files are not the source's but the store's: Parquet that has every column.
	Stored bool
	// Built is the Columns of the segment that stored files belong to.
	Built []types.Column
	Files []File
	// Needed, unless it is nil, has the only columns that will be asked for. It spares verifying the others.
	Needed []int
	// Positions, if set, names three more BIGINT columns: the Number of each row's file, its block, and its row in the block.
	Positions []string
	// Then is what the caller will read next, with the same columns. It is fetched while this is read.
	Then []File

	// pathColumn, if set, names one more column, which has the path of each row's file.
	pathColumn string
}

// File is some rows of one file.
type File struct {
	manifest.SourceFile
	Number int
	// Groups are ascending numbers of row groups. They count only if there are no Picks, and nil means all.
	Groups []int
	// Picks are in ascending order of their blocks.
	Picks []format.Pick
	// Rows guesses how many are wanted. It may be left at 0 if there are Picks or RowGroups.
	Rows int64
}

// StoredFile is all of a file of the store, which lies at a location.
func StoredFile(location string, ref store.Ref) File {
	return File{SourceFile: manifest.SourceFile{Path: location, Size: ref.Size, Footer: ref.Footer, FooterChecksum: ref.FooterChecksum}}
}

func (f *File) isRemote() bool { return files.IsRemote(f.Path) }

// wantedRows is exact if the file has Picks or is a source's.
func (f *File) wantedRows() (rows int64) {
	switch {
	case len(f.Picks) > 0:
		for _, pick := range f.Picks {
			rows += int64(len(pick.Rows))
		}
	case f.RowGroups == nil || slices.ContainsFunc(f.Groups, func(g int) bool { return g >= len(f.RowGroups) }):
		return f.Rows
	case f.Groups == nil:
		return f.SourceFile.Rows()
	default:
		for _, g := range f.Groups {
			rows += f.RowGroups[g]
		}
	}
	return rows
}

// isEmpty is true if the file need not be opened.
func (f File) isEmpty() bool {
	return len(f.Picks) == 0 && f.Groups != nil && len(f.Groups) == 0 || f.RowGroups != nil && f.SourceFile.Rows() == 0
}

// Remote reports whether any of the files is on S3.
func (r *Request) Remote() bool {
	return slices.ContainsFunc(r.Files, func(f File) bool { return f.isRemote() })
}

// decoder is nil for Parquet.
func (r *Request) decoder() format.Decoder {
	if r.Stored {
		return nil
	}
	return decoders.For(r.Manifest.Source.Format)
}

func (r *Request) isHiveKey(column types.Column) bool {
	return !r.Stored && source.IsHiveKey(r.Manifest, column)
}

// IsPlain reports whether DuckDB reads a source's file by itself, so that naming its row groups takes a reader for it alone.
func IsPlain(m *manifest.Manifest, file manifest.SourceFile) bool {
	return decoders.For(m.Source.Format) == nil && !files.IsRemote(file.Path)
}

func (r *Request) isPlain() bool {
	return r.Positions == nil && r.pathColumn == "" && r.decoder() == nil && !slices.ContainsFunc(r.Files, func(f File) bool {
		return f.isRemote() || GroupBytes(f.SourceFile) > hugeGroupBytes && !r.Stored && !r.Manifest.Source.Owned() || len(f.Picks) > 0 ||
			f.SignedBounds || f.Groups != nil && !source.Splittable(r.Manifest.Columns) ||
			!r.Stored && !source.DuckDBReadsKeys(r.Manifest, f.Path)
	})
}
