package datasets

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// turnPause is how long an INSERT waits before it asks again whether another server is done with its dataset.
const turnPause = 100 * time.Millisecond

// Rows are what an INSERT adds.
type Rows interface {
	// Fit returns the dataset's columns, with any numeric widened that the rows need to be. It fails if they do not suit the rows.
	Fit(ctx context.Context, columns []types.Column) ([]types.Column, error)
	Count() int64
	// Write puts them in a Parquet file, after any rows that a scan gives. It may be called again.
	Write(ctx context.Context, path string, columns []types.Column, earlier scan.Request) error
}

// Insert appends a segment to a dataset that was made from a query, as a job. It waits for its turn, however long another job takes.
func (s *Service) Insert(ctx context.Context, name manifest.Name, rows Rows, caller Caller) error {
	for {
		_, err := s.startJob(ctx, name, caller, true, func(ctx context.Context) (*manifest.Manifest, error) { return s.prepareInsert(ctx, name, rows, caller) })
		// Either says that another statement has the next version, so the rows are certainly not in it.
		if !errs.Has(err, errs.ObjectInUse) && !errs.Has(err, errs.SerializationFailure) {
			return err
		}
		if err := s.claims.awaitRelease(ctx, name, turnPause); err != nil {
			return err
		}
	}
}

func (s *Service) prepareInsert(ctx context.Context, name manifest.Name, rows Rows, caller Caller) (*manifest.Manifest, error) {
	draft, err := s.revision(name)
	if err == nil {
		err = s.config.Addons.Require(draft)
	}
	if err != nil {
		return nil, err
	}
	if !draft.Source.Owned() {
		return nil, errs.New(errs.WrongState, "dataset %q was replaced while the rows were computed", name.Name).WithHint("Run the statement again.")
	}
	conn, err := s.config.DB.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	latest := *draft
	if draft.Columns, err = rows.Fit(ctx, latest.Columns); err != nil {
		return nil, err
	}
	stale, err := widen(ctx, conn, &latest, draft, caller)
	if err != nil {
		return nil, err
	}
	// The rows' file is yet to be written, but its place is decided by their number.
	addSegment(draft, stale, []manifest.SourceFile{{RowGroups: []int64{rows.Count()}}})
	segment := &draft.Segments[len(draft.Segments)-1]
	segment.Files = segment.Files[:len(segment.Files)-1]

	folder, earlier := job.ScratchFolder(draft), scan.Request{Manifest: &latest}
	if draft.Structure == nil {
		// With no layouts to merge, it is the files that become one.
		for _, file := range segment.Files {
			earlier.Files = append(earlier.Files, scan.File{SourceFile: file})
		}
		folder, segment.Files = job.Folder(draft), nil
	}
	file, err := s.writeOwned(ctx, conn, folder, func(path string) error { return rows.Write(ctx, path, draft.Columns, earlier) })
	if err != nil {
		return nil, s.discard(ctx, draft, err)
	}
	if segment.Files = append(segment.Files, file); draft.Structure == nil {
		draft.Source.Location = file.Path
	}
	return draft, nil
}

// widen brings a draft's keys and segments up to its columns, if an INSERT has widened any. It takes out and returns the segments
// that must be written again, which are all but those that are older than the widened columns.
func widen(ctx context.Context, conn *duck.Conn, latest, draft *manifest.Manifest, caller Caller) (stale []manifest.Segment, err error) {
	var widened []int
	for i, c := range draft.Columns {
		if !c.Type.Equal(latest.Columns[i].Type) {
			widened = append(widened, i)
		}
	}
	if widened == nil {
		return nil, nil
	}
	if draft.Structure, err = carryStructure(ctx, conn, latest, draft.Columns, caller); err != nil {
		return nil, err
	}
	holdsWidened := func(file manifest.SourceFile) bool {
		stored := source.StoredTypes(latest, file)
		return slices.ContainsFunc(widened, func(i int) bool { return stored[i].ID != types.Null })
	}
	draft.Segments = nil
	for _, segment := range latest.Segments {
		if carried, stays := carrySegment(segment, latest, draft); stays && !slices.ContainsFunc(segment.Files, holdsWidened) {
			draft.Segments = append(draft.Segments, carried)
		} else {
			stale = append(stale, pinColumns(segment, latest))
		}
	}
	if rowsOf(manifest.FilesIn(stale)) > 0 {
		first := draft.Columns[widened[0]]
		caller.notify(fmt.Sprintf("column %q widens to %s, so the rows that have it are written again", first.Name, first.Type))
	}
	return stale, nil
}
