package executor

import (
	"context"
	"encoding/json"

	"github.com/DataDog/zstd"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// plan is what the tasks of a stage share, through the store. Only closing a stage may change it.
type plan struct {
	// Draft has only the segment in hand, until the job commits. Whole then has the rest, and Segment is its place there.
	Draft   *manifest.Manifest `json:"draft"`
	Whole   store.Ref          `json:"whole,omitzero"`
	Segment int                `json:"segment,omitempty"`
	// Waiting is the share of the rows yet to be built that other segments have.
	Waiting float64         `json:"waiting,omitempty"`
	Fleet   planner.Fleet   `json:"fleet"`
	Sizes   planner.Sizes   `json:"sizes"`
	Slicing planner.Slicing `json:"slicing"`
	// Overflowed is set once the rows have proved too many for one task.
	Overflowed bool `json:"overflowed,omitempty"`
	// Macros gives, for each partitioning, each bin's macro-partition.
	Macros [][]int32 `json:"macros,omitempty"`
	// Spans has the rows that each scatter task reads, and Shuffle says where they went.
	Spans   []planner.Span `json:"spans,omitempty"`
	Shuffle *shuffle       `json:"shuffle,omitempty"`
	// Nodes has the gathers' files of partitions' nodes, by layout, and Slices their shares of the root's slices.
	Nodes  map[int][]store.Ref `json:"nodes,omitempty"`
	Slices []sliceShare        `json:"slices,omitempty"`
	// Indexing is set while an index is built.
	Indexing *indexing `json:"indexing,omitempty"`
	// Kept names the attempts whose results count.
	Kept []string `json:"kept,omitempty"`
}

func (p *plan) save(ctx context.Context, to store.Store) (store.Ref, error) {
	encoded, err := json.Marshal(p)
	if err == nil {
		encoded, err = zstd.CompressLevel(nil, encoded, 1)
	}
	if err != nil {
		return store.Ref{}, err
	}
	return store.Put(ctx, to.CreateScratch, job.ScratchFolder(p.Draft)+"/plan-"+uniqueName()+".json.zst", encoded)
}

func loadPlan(ctx context.Context, from store.Store, ref store.Ref) (*plan, error) {
	encoded, err := getScratch(ctx, from, ref)
	if err == nil {
		encoded, err = zstd.Decompress(nil, encoded)
	}
	if err != nil {
		return nil, err
	}
	p := new(plan)
	return p, json.Unmarshal(encoded, p)
}
