// Package manifest is the stored description of one version of a dataset.
package manifest

import (
	"time"

	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
)

// Format is the version of the manifest and of every file that it names.
const Format = 1

// Name is a dataset's schema and name.
type Name struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
}

func (n Name) String() string { return n.Schema + "." + n.Name }

// Manifest is one immutable version of a dataset.
type Manifest struct {
	Format int `json:"format"`
	// ID stays the same until the dataset is dropped; its files are stored under it.
	ID   string `json:"id"`
	Name Name   `json:"name"`
	// Version counts the commits made under this name, from 1, drops included.
	Version int64 `json:"version"`
	// Commit is unique to the statement that made this version, so a retry knows its own work.
	Commit    string    `json:"commit"`
	UpdatedAt time.Time `json:"updated_at"`
	// Dropped marks a tombstone, which has none of the fields below.
	Dropped bool `json:"dropped,omitempty"`
	// Renames is the version under another name that this one takes the place of, if it was made by a rename.
	Renames Place `json:"renames,omitzero"`

	Source  Source         `json:"source,omitzero"`
	Columns []types.Column `json:"columns,omitempty"`
	// Structure is nil until STRUCTURE has run.
	Structure *Structure `json:"structure,omitempty"`
	// Indexes are built for every segment.
	Indexes  []Index   `json:"indexes,omitempty"`
	Segments []Segment `json:"segments,omitempty"`
}

// Place is where a version lies in the catalog.
type Place struct {
	Name    Name  `json:"name"`
	Version int64 `json:"version"`
}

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

// Structure is what STRUCTURE was asked for.
type Structure struct {
	Partitionings []Partitioning `json:"partitionings"`
	// Entries are those of SUMMARIZE BY. The fields of one make combinations of values, not a curve.
	Entries []Partitioning `json:"entries,omitempty"`
	// TimeField is the field that slices split by calendar unit, if there is one.
	TimeField *int `json:"time_field,omitempty"`
	// TimeGrain is empty where Weft chooses. CalendarZone is set if the time field is an instant.
	TimeGrain    string `json:"time_grain,omitempty"`
	CalendarZone string `json:"calendar_zone,omitempty"`
	// Derived are the keys that are not plain columns. They are summarized after the columns, but not stored.
	Derived []Derived `json:"derived,omitempty"`
	// Plugins are those whose functions the derived keys call.
	Plugins []Plugin `json:"plugins,omitempty"`
	// PartitionBytes and CellRows are 0 where Weft chooses.
	PartitionBytes int64 `json:"partition_bytes,omitempty"`
	CellRows       int64 `json:"cell_rows,omitempty"`
	// TimeZone is the one that keys were computed in, if any depends on it.
	TimeZone string `json:"time_zone,omitempty"`
}

// Partitioning is one key, or several joined by a Hilbert curve.
type Partitioning struct {
	Name string `json:"name"`
	// Text is the key as it is written in PARTITION BY.
	Text string `json:"text"`
	// Fields index Manifest.Fields.
	Fields []int `json:"fields"`
}

// Derived is a key computed from columns.
type Derived struct {
	// Text is the expression in PostgreSQL's SQL, and SQL the same in DuckDB's.
	Text string     `json:"text"`
	SQL  string     `json:"sql"`
	Type types.Type `json:"type"`
}

// Segment is some source files and all that was made from them.
type Segment struct {
	Files []SourceFile `json:"files"`
	// Columns are those that its layouts, summaries and indexes were built with, if the dataset's have changed since. The dataset's
	// start with the same ones, perhaps in wider types. Any further one is NULL in all of the segment's rows.
	Columns []types.Column `json:"columns,omitempty"`
	// Bins has an entry for each partitioning.
	Bins    []Bins   `json:"bins,omitempty"`
	Layouts []Layout `json:"layouts,omitempty"`
	// Summary is the root of the summary tree: one node for all of the segment's rows.
	Summary store.Ref `json:"summary,omitzero"`
	// Slices holds the SliceSets of the root.
	Slices    store.Ref  `json:"slices,omitzero"`
	SliceSets []SliceSet `json:"slice_sets,omitempty"`
	// Indexes has an entry for each of the dataset's.
	Indexes []BuiltIndex `json:"indexes,omitempty"`
	// Making is set only in a draft.
	Making *Making `json:"making,omitempty"`
}

// SliceSet says how one set of slices splits a node.
type SliceSet struct {
	// Entry indexes Structure.Entries, or is -1 for a split by time alone.
	Entry int `json:"entry"`
	// Grain is the calendar unit, or empty for no split by time.
	Grain string `json:"grain,omitempty"`
}

// Bins cuts a partitioning into ordered ranges. Values are in the encoding of package ordinal.
type Bins struct {
	// Axes holds, for each key of a Hilbert curve, the quantiles that scale it by rank.
	Axes [][]byte `json:"axes,omitempty"`
	// Edges cut partitions. Each starts a bin; NULL has a last bin of its own.
	Edges []byte `json:"edges"`
}

// Layout is one full copy of a segment's rows.
type Layout struct {
	Name string `json:"name"`
	// First and Second index the partitionings. They are equal when there is only one.
	First      int   `json:"first"`
	Second     int   `json:"second"`
	Partitions int   `json:"partitions"`
	Cells      int64 `json:"cells"`
	// Bytes counts the partitions; SummaryBytes and BloomBytes count what is stored beside them.
	Bytes        int64 `json:"bytes"`
	SummaryBytes int64 `json:"summary_bytes"`
	BloomBytes   int64 `json:"bloom_bytes,omitempty"`
	// SliceSets are those that each partition has, and SliceBytes their size.
	SliceSets  []SliceSet `json:"slice_sets,omitempty"`
	SliceBytes int64      `json:"slice_bytes,omitempty"`
	// Index has a node for each partition, which names its files.
	Index store.Ref `json:"index"`
}

// Fields are what is summarized: the columns, then the derived keys, named by their text.
func (m *Manifest) Fields() []types.Column {
	fields := append([]types.Column(nil), m.Columns...)
	if m.Structure != nil {
		for _, d := range m.Structure.Derived {
			fields = append(fields, types.Column{Name: d.Text, Type: d.Type})
		}
	}
	return fields
}

// Rows counts the file's rows.
func (f SourceFile) Rows() (rows int64) {
	for _, n := range f.RowGroups {
		rows += n
	}
	return rows
}

// Rows counts the segment's rows.
func (s Segment) Rows() (rows int64) {
	for _, f := range s.Files {
		rows += f.Rows()
	}
	return rows
}

// Rows counts the dataset's rows.
func (m *Manifest) Rows() (rows int64) {
	for _, s := range m.Segments {
		rows += s.Rows()
	}
	return rows
}

// SourceBytes adds up the segment's source files.
func (s Segment) SourceBytes() (bytes int64) {
	for _, f := range s.Files {
		bytes += f.Size
	}
	return bytes
}

// SourceBytes adds up the source files.
func (m *Manifest) SourceBytes() (bytes int64) {
	for _, s := range m.Segments {
		bytes += s.SourceBytes()
	}
	return bytes
}

// StoredBytes adds up the layouts, summaries, slices, Bloom filters and indexes.
func (m *Manifest) StoredBytes() (bytes int64) {
	for _, s := range m.Segments {
		bytes += s.Summary.Size + s.Slices.Size
		for _, l := range s.Layouts {
			bytes += l.Bytes + l.SummaryBytes + l.BloomBytes + l.SliceBytes
		}
		for _, index := range s.Indexes {
			bytes += index.Bytes
		}
	}
	return bytes
}
