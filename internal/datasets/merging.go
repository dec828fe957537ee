package datasets

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
)

// hugeSegmentBytes is the size from which a segment is left as it is. What it costs a query to have one more is nothing beside
// its cells, while merging it would turn a routine REFRESH into hours of work that needs its room over again.
const hugeSegmentBytes = 64 << 30

// toMerge picks the segments, given by their sizes, that are written again with so many new rows: the largest that is no
// larger than the new rows and all smaller segments together, and those smaller ones.
//
// Whatever the sizes of the additions, a row that is written again thus lands in a segment of at least twice the size, so of
// n rows none is rewritten more than log2(n) times. And afterwards every segment is larger than all smaller ones together,
// so there are at most log2(n) + 1 of them. Equal additions merge as a binary counter carries.
func toMerge(sizes []int64, added int64) (picked []int) {
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
	for rank, i := range order {
		if sizes[i] <= added {
			picked = order[:rank+1]
		}
		added += sizes[i]
	}
	return picked
}

func isHuge(s manifest.Segment) bool {
	if len(s.Layouts) > 0 {
		return s.Layouts[0].Bytes >= hugeSegmentBytes
	}
	return s.SourceBytes() >= hugeSegmentBytes
}

// addSegment gives a draft, whose segments are built, one more: of some files, of segments that must be written again, and of
// those of its own that are small enough.
func addSegment(draft *manifest.Manifest, stale []manifest.Segment, files []manifest.SourceFile) {
	added := rowsOf(files) + rowsOf(manifest.FilesIn(stale))
	if last := len(draft.Segments) - 1; added == 0 && last >= 0 {
		// Nothing is made of a file with no rows. It is only remembered.
		draft.Segments[last].Files = slices.Concat(draft.Segments[last].Files, manifest.FilesIn(stale), files)
		return
	}
	var places []int
	var sizes []int64
	for i, s := range draft.Segments {
		if !isHuge(s) {
			places, sizes = append(places, i), append(sizes, s.Rows())
		}
	}
	taken := map[int]bool{}
	for _, picked := range toMerge(sizes, added) {
		taken[places[picked]] = true
	}
	var staying, from []manifest.Segment
	for i, s := range draft.Segments {
		// Nothing has to be written to merge segments that are only lists of files.
		if taken[i] || draft.Structure == nil && len(draft.Indexes) == 0 && !draft.Source.Owned() {
			from = append(from, s)
		} else {
			staying = append(staying, s)
		}
	}
	draft.Segments = staying
	draft.Segments = append(draft.Segments, mergeOf(draft, slices.Concat(from, stale), files))
}

// mergeOf is an unbuilt segment with the rows of some built ones and of some files, beside those that a draft has.
func mergeOf(draft *manifest.Manifest, from []manifest.Segment, files []manifest.SourceFile) manifest.Segment {
	merged := manifest.Segment{Files: slices.Concat(manifest.FilesIn(from), files)}
	if draft.Structure == nil {
		return merged
	}
	merged.Making = readingLayouts(from)
	merged.Making.Added, merged.Making.OtherRows = true, draft.Rows()
	if len(draft.Segments) > 0 {
		largest := slices.MaxFunc(draft.Segments, func(a, b manifest.Segment) int { return cmp.Compare(a.Rows(), b.Rows()) })
		if sets := largest.SliceSets; len(sets) > 0 && sets[0].Entry < 0 && largest.Rows() >= merged.Rows() {
			merged.Making.Grain = sets[0].Grain
		}
	}
	return merged
}

// readingLayouts has a job take the rows of some segments from their layouts.
func readingLayouts(from []manifest.Segment) *manifest.Making {
	making := new(manifest.Making)
	for _, s := range from {
		if making.FromFiles += len(s.Files); s.Rows() > 0 {
			// Files that are the first layout's own tell where its rows are, should its index be damaged.
			own := slices.DeleteFunc(slices.Clone(s.Files), func(f manifest.SourceFile) bool { return f.FooterChecksum == 0 })
			making.From = append(making.From, manifest.Segment{Files: own, Columns: s.Columns, Layouts: s.Layouts})
		}
	}
	return making
}

func rowsOf(files []manifest.SourceFile) int64 { return manifest.Segment{Files: files}.Rows() }
