package datasets

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// draftOfFiles lists the source for a STRUCTURE, which has no FROM if the location is empty. It goes on from the latest version, if
// there is one, where listing afresh would take away something that REFRESH has made: kept rows, or the order and types of the columns.
func (s *Service) draftOfFiles(ctx context.Context, conn *duck.Conn, name manifest.Name, latest *manifest.Manifest, location string, options options, caller Caller,
) (*manifest.Manifest, error) {
	var kept manifest.Source
	afresh := func() (*manifest.Manifest, error) {
		draft, err := s.draft(ctx, conn, name, latest.Source.Location, options, kept, caller)
		if err == nil {
			draft.Columns = source.InOrderOf(latest.Columns, draft.Columns)
		}
		return draft, err
	}
	if location == "" {
		kept = latest.Source
	} else {
		fresh, err := s.draft(ctx, conn, name, location, options, kept, caller)
		// Kept rows must not hang on how the location is spelled.
		if err != nil || latest == nil || latest.Source.Owned() || fresh.Source.Location != latest.Source.Location &&
			(!hasKept(sourceFiles(latest)) || locations.Canonical(fresh.Source.Location) != locations.Canonical(latest.Source.Location)) {
			return fresh, err
		}
		afresh = func() (*manifest.Manifest, error) { return fresh, nil }
	}
	keeps, reading := hasKept(sourceFiles(latest)), options.forSource(kept)
	if reading.Format != "" && reading.Format != latest.Source.Format || !maps.Equal(reading.Reader, latest.Source.Options) ||
		len(reading.Types)+len(latest.Source.Types) > 0 && !reflect.DeepEqual(reading.Types, latest.Source.Types) {
		if keeps {
			return nil, losesKept(sourceFiles(latest), "these options read the source in another way")
		}
		return afresh()
	}
	draft, changed, err := s.goOn(ctx, conn, latest)
	switch {
	case keeps || !changed && err == nil:
		return draft, err
	case err != nil:
		return afresh()
	}
	fresh, err := afresh()
	if err == nil {
		keepNumberedKeys(fresh, draft, caller)
	}
	return fresh, err
}

// keepNumberedKeys leaves a Hive key a number where REFRESH would, though folders such as hour=00 make it text in a fresh listing.
func keepNumberedKeys(fresh, refreshed *manifest.Manifest, caller Caller) {
	for _, c := range refreshed.Columns {
		if i := types.Find(fresh.Columns, c.Name); c.Type.ID == types.BigInt && source.IsHiveKey(refreshed, c) && source.IsHiveKey(fresh, c) &&
			fresh.Columns[i].Type.ID == types.Varchar {
			fresh.Columns[i].Type = c.Type
			caller.notify(fmt.Sprintf("Hive key %q is a number in the dataset, so zeros in front are dropped; the option types can make it text", c.Name))
		}
	}
}

// goOn starts a version with one unbuilt segment, of the latest one's kept rows and of its source as that is now.
func (s *Service) goOn(ctx context.Context, conn *duck.Conn, latest *manifest.Manifest) (_ *manifest.Manifest, changed bool, err error) {
	draft, err := s.catalog.Draft(latest.Name)
	if err != nil {
		return nil, false, err
	}
	now := *latest
	listed, err := s.relist(ctx, conn, &now, Caller{})
	if err != nil {
		return nil, false, err
	}
	found, err := compareFiles(latest, listed, dropUnkept)
	if err != nil {
		return nil, false, err
	}
	if found.isEmpty() {
		now, found.intact = *latest, latest.Segments
	}
	var from []manifest.Segment
	var files []manifest.SourceFile
	for _, segment := range found.intact {
		if hasKept(segment.Files) {
			from = append(from, pinColumns(segment, latest))
		} else {
			files = append(files, segment.Files...)
		}
	}
	segment := manifest.Segment{Files: slices.Concat(manifest.FilesIn(from), files, found.unread)}
	if from != nil {
		segment.Making = readingLayouts(from)
	}
	draft.Source, draft.Columns, draft.Segments = now.Source, now.Columns, []manifest.Segment{segment}
	return draft, !found.isEmpty(), nil
}

// pinColumns has a segment of a version name its columns, so that it can be read when the dataset has others.
func pinColumns(segment manifest.Segment, of *manifest.Manifest) manifest.Segment {
	if segment.Columns == nil {
		segment.Columns = of.Columns
	}
	return segment
}
