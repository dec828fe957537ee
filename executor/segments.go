package executor

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// A job takes its draft's unbuilt segments in hand one after another. Meanwhile the rest of the draft is put aside,
// so that what the tasks share does not grow with the segments that are left alone.

// takeUpNext starts afresh on a draft's first unbuilt segment, or commits if there is none.
func (p *plan) takeUpNext(ctx context.Context, s store.Store, whole *manifest.Manifest) (n next, err error) {
	*p = plan{Draft: whole, Fleet: p.Fleet, Kept: p.Kept, Segment: -1}
	var waiting int64
	for i := range whole.Segments {
		if segment := &whole.Segments[i]; whole.IsUnbuilt(segment) && p.Segment < 0 {
			p.Segment = i
		} else if whole.IsUnbuilt(segment) {
			waiting += segment.Rows()
		}
	}
	if p.Segment < 0 {
		return p.toIndexes(), nil
	}
	if segment := &whole.Segments[p.Segment]; len(whole.Segments) > 1 || segment.Making != nil {
		if p.Whole, err = (&plan{Draft: whole}).save(ctx, s); err != nil {
			return n, err
		}
		if p.Draft, err = inHand(ctx, s, whole, p.Segment); err != nil {
			return n, err
		}
		p.Waiting = float64(waiting) / float64(max(1, waiting+segment.Rows()))
	}
	switch {
	case !p.Draft.LacksLayouts(&p.Draft.Segments[0]):
		return p.toIndexes(), nil
	case p.Draft.Rows() == 0:
		return p.toMerge(), nil
	}
	return p.toSample(0), nil
}

// putBack returns the finished segment to the whole draft, and goes on.
func (p *plan) putBack(ctx context.Context, s store.Store) (next, error) {
	aside, err := loadPlan(ctx, s, p.Whole)
	if err != nil {
		return next{}, err
	}
	whole, built := aside.Draft, p.Draft.Segments[0]
	if !whole.Source.Owned() {
		built.Files = whole.Segments[p.Segment].Files
	}
	whole.Segments[p.Segment], whole.Source.Location = built, p.Draft.Source.Location
	return p.takeUpNext(ctx, s, whole)
}

// inHand is a draft with only one of its segments, whose Files are those that are read: the partitions of the segments that it is
// made from, and then the source's.
func inHand(ctx context.Context, s store.Store, whole *manifest.Manifest, number int) (*manifest.Manifest, error) {
	one, segment := *whole, whole.Segments[number]
	if segment.Making != nil {
		var partitions []manifest.SourceFile
		making := *segment.Making
		making.From = slices.Clone(making.From)
		for i, from := range making.From {
			layout, listed, err := inventory.SoundLayout(ctx, s, whole, from)
			if err != nil {
				return nil, err
			}
			making.From[i].Layouts, partitions = []manifest.Layout{layout}, append(partitions, listed...)
		}
		making.FromFiles = len(partitions)
		segment.Files, segment.Making = append(partitions, segment.FreshFiles()...), &making
	}
	if found, wanted := segment.Rows(), whole.Segments[number].Rows(); found != wanted {
		return nil, errs.New(errs.Internal, "the layouts that are to be merged have %d rows, but their source had %d", found, wanted)
	}
	one.Segments = []manifest.Segment{segment}
	return &one, nil
}

// mergedFrom returns the segment whose partition is one of the Files in hand, or nil for a file of the source.
func mergedFrom(segment *manifest.Segment, file int) *manifest.Segment {
	if segment.Making == nil {
		return nil
	}
	for i := range segment.Making.From {
		from := &segment.Making.From[i]
		if file -= from.Layouts[0].Partitions; file < 0 {
			return from
		}
	}
	return nil
}
