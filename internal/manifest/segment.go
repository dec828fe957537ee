package manifest

import (
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
)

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

// Rows counts the segment's rows.
func (s Segment) Rows() (rows int64) {
	for _, f := range s.Files {
		rows += f.Rows()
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

// FilesIn joins the source files of some segments, in a slice of its own.
func FilesIn(segments []Segment) (files []SourceFile) {
	for _, segment := range segments {
		files = append(files, segment.Files...)
	}
	return files
}
