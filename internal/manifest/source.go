package manifest

import (
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/types"
)

// Source is where the rows come from.
type Source struct {
	// Location is an absolute folder, file or glob.
	Location string `json:"location"`
	Format   string `json:"format"`
	// HiveKeys are the columns that are read from the files' paths.
	HiveKeys []string `json:"hive_keys,omitempty"`
	// Types are those that the option `types` gave.
	Types []types.Column `json:"types,omitempty"`
	// Options are a text format's reader options, as they were given.
	Options map[string]string `json:"options,omitempty"`
	// Shapes has the columns that the files hold, under the names that they give as their Shape.
	Shapes map[string][]types.Column `json:"shapes,omitempty"`
	// Query is what the rows came from, if not from files of the user's. The source is then in the store:
	// the query's result as it was written, or once the dataset is structured, its first layout.
	Query string `json:"query,omitempty"`
}

// Owned reports whether the files are the dataset's own.
func (s Source) Owned() bool { return s.Query != "" }

// SourceFile is one file of the source as it was when it was listed.
type SourceFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// ETag changes when the file does; for a local file it is the modification time. An owned file has none.
	ETag string `json:"etag"`
	// RowGroups holds the number of rows in each. For a layout's file, whose summaries tell, it has only their sum.
	RowGroups []int64 `json:"row_groups"`
	// Footer is the offset at which a Parquet or Arrow file's footer starts, or 0 if that is not known.
	Footer int64 `json:"footer,omitempty"`
	// FooterChecksum is set for a file of a layout, as in its store.Ref. Scans then verify what they read.
	FooterChecksum uint32 `json:"footer_crc32,omitempty"`
	// GroupOffsets are where the row groups of an Avro or text file start. Each is a run of blocks or of rows.
	GroupOffsets []int64 `json:"group_offsets,omitempty"`
	// BlockBytes is how much to read of an Avro block of unknown size. Most of the file's blocks are no longer.
	BlockBytes int64 `json:"block_bytes,omitempty"`
	// Shape names the file's own columns in Source.Shapes. If it is not there, they are the dataset's.
	Shape string `json:"shape,omitempty"`
	// Text is set for CSV and JSON. Their GroupOffsets count in the bytes that any compression holds.
	Text *Text `json:"text,omitempty"`
	// SignedBounds marks a Parquet file whose footer has bounds in the wrong order of old writers, which DuckDB would trust.
	SignedBounds bool `json:"signed_bounds,omitempty"`
	// Kept marks a file that has gone, and whose rows are now only in the layouts.
	Kept bool `json:"kept,omitempty"`
}

// Rows counts the file's rows.
func (f SourceFile) Rows() (rows int64) {
	for _, n := range f.RowGroups {
		rows += n
	}
	return rows
}

// State is the file as it was listed. A read of it fails if the file has changed since.
func (f SourceFile) State() files.File { return files.File{Path: f.Path, Size: f.Size, ETag: f.ETag} }
