package datasets

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// Structure runs STRUCTURE DATASET as a job, and returns its id. A mistake in the statement, a bad
// source and a lack of disk are all reported before any job starts. If the statement Waits, the job
// ends with ctx; if not, it goes on alone.
func (s *Service) Structure(ctx context.Context, statement *sql.StructureDataset, caller Caller) (int64, error) {
	options, err := parseOptions(statement.Options, structureOptions)
	if err != nil {
		return 0, err
	}
	if err := s.checkExecutors(ctx, statement.Query != nil); err != nil {
		return 0, err
	}
	return s.startJob(ctx, statement.Name, caller, options.wait, func(ctx context.Context) (*manifest.Manifest, error) {
		draft, err := s.prepare(ctx, statement, options, caller)
		if draft == nil && err == nil {
			caller.notify(fmt.Sprintf("dataset %q is already structured this way and its source has not changed, skipping", statement.Name.Name))
		} else if err == nil {
			s.keepIndexes(draft, caller)
		}
		return draft, err
	})
}

// prepare returns the version to build, or nil if the latest one is just that.
func (s *Service) prepare(ctx context.Context, statement *sql.StructureDataset, options options, caller Caller) (*manifest.Manifest, error) {
	conn, err := s.config.DB.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if statement.Query != nil {
		defineFor := func(draft *manifest.Manifest) error { return s.define(ctx, conn, draft, statement, options, caller) }
		return s.prepareOwned(ctx, conn, statement, caller.Export, defineFor)
	}
	latest, draft, err := s.draftToStructure(ctx, conn, statement, options, caller)
	if err != nil {
		return nil, err
	}
	if done, err := s.isBuilt(ctx, latest, draft, options.verify); done || err != nil {
		return nil, err
	}
	return draft, s.checkRoom(ctx, draft)
}

// isBuilt reports whether the latest version is just what a draft would make.
func (s *Service) isBuilt(ctx context.Context, latest, draft *manifest.Manifest, verify bool) (bool, error) {
	if latest == nil || !sameRecipe(latest, draft) {
		return false, nil
	}
	return inventory.Intact(ctx, s.config.Store, latest, verify)
}

// draftToStructure lists the source of a statement that has no query, and defines its structure.
func (s *Service) draftToStructure(ctx context.Context, conn *duck.Conn, statement *sql.StructureDataset, options options, caller Caller,
) (latest, draft *manifest.Manifest, err error) {
	latest, err = s.catalog.Get(statement.Name)
	switch outline := s.catalog.Outline(statement.Name); {
	case err != nil && statement.Location == "" && catalog.TellsAllRows(outline):
		// The manifest is lost, but not what it said of the source.
		draft, err = s.draft(ctx, conn, statement.Name, outline.Source.Location, options, outline.Source, caller)
	case statement.Location != "":
		draft, err = s.draftOfFiles(ctx, conn, statement.Name, latest, statement.Location, options, caller)
	case err != nil:
	case latest == nil:
		err = noSuchDataset(statement.Name).WithHint("Add FROM 'location' to create it.")
	case latest.Source.Owned():
		draft, err = s.draftAgain(latest)
	default:
		draft, err = s.draftOfFiles(ctx, conn, statement.Name, latest, "", options, caller)
	}
	if err == nil {
		err = s.define(ctx, conn, draft, statement, options, caller)
	}
	return latest, draft, err
}

// define gives a draft the structure that a statement asks for.
func (s *Service) define(ctx context.Context, conn *duck.Conn, draft *manifest.Manifest, statement *sql.StructureDataset, options options, caller Caller) (err error) {
	if err := options.checkFormat(draft); err != nil {
		return err
	}
	zone := cmp.Or(caller.Zone, time.UTC)
	if draft.Structure, err = planner.Define(ctx, conn, caller.Lower, draft.Columns, statement.PartitionBy, zone); err != nil {
		return err
	}
	draft.Structure.PartitionBytes, draft.Structure.CellRows = options.partitionBytes, options.cellRows
	if err := planner.DefineSlices(ctx, conn, caller.Lower, draft.Columns, draft.Structure, statement.SummarizeBy, options.grain, zone, options.zone); err != nil {
		return err
	}
	return s.config.Addons.Record(draft.Structure)
}

// sameRecipe compares all that a version's contents depend on, in the form that it is stored in.
func sameRecipe(a, b *manifest.Manifest) bool {
	recipe := func(m *manifest.Manifest) ([]byte, error) {
		files := sourceFiles(m)
		slices.SortFunc(files, func(a, b manifest.SourceFile) int { return cmp.Compare(a.Path, b.Path) })
		return json.Marshal([]any{m.Source, m.Columns, m.Structure, files})
	}
	first, firstErr := recipe(a)
	second, secondErr := recipe(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

func (s *Service) checkRoom(ctx context.Context, draft *manifest.Manifest) error {
	free, err := s.config.Store.FreeBytes(ctx)
	if needed := int64(len(draft.Structure.Layouts())) * draft.SourceBytes(); err == nil && free < needed {
		return errs.New(errs.DiskFull, "not enough disk space to structure dataset %q: it needs about %s, and %q has %s free",
			draft.Name.Name, humanize.IBytes(uint64(needed)), s.config.Store.Locate(""), humanize.IBytes(uint64(free))).
			WithHint("Free some space, put --store on a larger disk, or use fewer partitionings: one, two and three make 1, 2 and 6 copies.")
	}
	return err
}
