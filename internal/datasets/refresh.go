package datasets

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/sql"
)

var refreshOptions = []string{"missing", "wait"}

// Refresh runs REFRESH DATASET as a job, as Structure does, and returns its id.
func (s *Service) Refresh(ctx context.Context, statement *sql.RefreshDataset, caller Caller) (int64, error) {
	options, err := parseOptions(statement.Options, refreshOptions)
	if err != nil {
		return 0, err
	}
	return s.startJob(ctx, statement.Name, caller, options.wait, func(ctx context.Context) (*manifest.Manifest, error) {
		draft, err := s.revision(statement.Name)
		if err == nil {
			err = s.config.Addons.Require(draft)
		}
		if err != nil {
			return nil, err
		}
		if draft.Source.Owned() {
			return nil, errs.New(errs.WrongObjectType, "dataset %q was made from a query, so it has no source files to refresh", draft.Name.Name).
				WithHint("Add rows with INSERT, or run its query again: weft_datasets has the statement.")
		}
		conn, err := s.config.DB.Connect()
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		return s.refresh(ctx, conn, draft, options.missing, caller)
	})
}

// refresh brings a copy of the latest version up to its source. It returns nil if that is as it was.
func (s *Service) refresh(ctx context.Context, conn *duck.Conn, draft *manifest.Manifest, gone missing, caller Caller) (*manifest.Manifest, error) {
	latest := *draft
	listed, err := s.relist(ctx, conn, draft, caller)
	if err != nil {
		return nil, warnOfKept(&latest, err)
	}
	found, err := compareFiles(&latest, listed, gone)
	if err != nil {
		return nil, err
	}
	if found.isEmpty() {
		caller.notify(fmt.Sprintf("the source of dataset %q has not changed, skipping", draft.Name.Name))
		return nil, nil
	}
	if draft.Structure, err = carryStructure(ctx, conn, &latest, draft.Columns, caller); err != nil {
		return nil, err
	}
	for _, index := range draft.Indexes {
		if _, err := fitIndex(draft, index); err != nil {
			return nil, errs.From(fmt.Errorf("index %q cannot take the new files: %w", index.Name, err)).WithHint("Drop the index first.")
		}
	}
	// The source is the truth, so a segment that cannot stay is read from its layouts only if they alone have some of its rows.
	var stale []manifest.Segment
	var files []manifest.SourceFile
	draft.Segments = nil
	for _, segment := range found.intact {
		carried, stays := carrySegment(segment, &latest, draft)
		switch {
		case stays:
			draft.Segments = append(draft.Segments, carried)
		case hasKept(segment.Files):
			stale = append(stale, pinColumns(segment, &latest))
		default:
			files = append(files, segment.Files...)
		}
	}
	addSegment(draft, stale, slices.Concat(files, found.unread))
	caller.notify(found.String())
	return draft, nil
}

// relist lists a version's source again, opening only the files that are new to it, and gives it the columns that they need.
func (s *Service) relist(ctx context.Context, conn *duck.Conn, m *manifest.Manifest, caller Caller) (listed []manifest.SourceFile, err error) {
	previous := *m
	m.Source, m.Columns, listed, err = source.Discover(ctx, conn, previous.Source.Location, &source.Options{Allowed: s.allowed, Previous: &previous, Notice: caller.notify})
	return listed, err
}
