package datasets

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// AddColumns gives a dataset that was made from a query the columns that choose returns, given those that it has.
// They are NULL in the rows so far, so only a manifest is written.
func (s *Service) AddColumns(ctx context.Context, name manifest.Name, choose func([]types.Column) ([]types.Column, error)) error {
	return s.change(ctx, name, func(ctx context.Context) error {
		draft, err := s.revision(name)
		if err != nil {
			return err
		}
		if !draft.Source.Owned() {
			return errs.New(errs.WrongState, "dataset %q was replaced by one of source files", name.Name).WithHint("Add the column to those, and run REFRESH DATASET.")
		}
		added, err := choose(draft.Columns)
		if err != nil || len(added) == 0 {
			return err
		}
		pinFiles(draft)
		if draft.Structure != nil {
			draft.Structure = shifted(draft, len(draft.Columns)+len(added))
		}
		draft.Columns = slices.Concat(draft.Columns, added)
		return s.catalog.Commit(ctx, draft)
	})
}

// pinFiles records that a draft's own files and layouts have the columns that it has now, unless they have fewer.
func pinFiles(draft *manifest.Manifest) {
	shape := strconv.Itoa(len(draft.Columns))
	shapes := map[string][]types.Column{shape: draft.Columns}
	maps.Copy(shapes, draft.Source.Shapes)
	draft.Source.Shapes = shapes
	for i, segment := range draft.Segments {
		if len(segment.Layouts) > 0 {
			segment = pinColumns(segment, draft)
		}
		segment.Files = slices.Clone(segment.Files)
		for f := range segment.Files {
			if file := &segment.Files[f]; file.Shape == "" {
				file.Shape = shape
			}
		}
		draft.Segments[i] = segment
	}
}
