package datasets

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/types"
)

// turnPause is how long an INSERT waits before it asks again whether another server is done with its dataset.
const turnPause = 100 * time.Millisecond

// Rows are what an INSERT adds.
type Rows interface {
	Columns() []types.Column
	Count() int64
	// Write puts them in a Parquet file, after any rows that a scan gives. It may be called again.
	Write(ctx context.Context, path string, earlier scan.Request) error
}

// Insert appends a segment to a dataset that was made from a query, as a job. It waits for its turn, however long another job takes.
func (s *Service) Insert(ctx context.Context, name manifest.Name, rows Rows, caller Caller) error {
	for {
		_, err := s.startJob(ctx, name, caller, true, func(ctx context.Context) (*manifest.Manifest, error) { return s.prepareInsert(ctx, name, rows) })
		// Either says that another statement has the next version, so the rows are certainly not in it.
		if !errs.Has(err, errs.ObjectInUse) && !errs.Has(err, errs.SerializationFailure) {
			return err
		}
		if err := s.claims.awaitRelease(ctx, name, turnPause); err != nil {
			return err
		}
	}
}

func (s *Service) prepareInsert(ctx context.Context, name manifest.Name, rows Rows) (*manifest.Manifest, error) {
	draft, err := s.revision(name)
	if err == nil {
		err = s.config.Addons.Require(draft)
	}
	if err != nil {
		return nil, err
	}
	same := func(a, b types.Column) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }
	if !draft.Source.Owned() || !slices.EqualFunc(draft.Columns, rows.Columns(), same) {
		return nil, errs.New(errs.WrongState, "dataset %q was replaced while the rows were computed", name.Name).WithHint("Run the statement again.")
	}
	// The rows' file is yet to be written, but its place is decided by their number.
	addSegment(draft, nil, []manifest.SourceFile{{RowGroups: []int64{rows.Count()}}})
	segment := &draft.Segments[len(draft.Segments)-1]
	segment.Files = segment.Files[:len(segment.Files)-1]

	folder, earlier := catalog.ScratchFolder(draft), scan.Request{Manifest: draft}
	if draft.Structure == nil {
		// With no layouts to merge, it is the files that become one.
		for _, file := range segment.Files {
			earlier.Files = append(earlier.Files, scan.File{SourceFile: file})
		}
		folder, segment.Files = catalog.JobFolder(draft), nil
	}
	conn, err := s.config.DB.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	file, err := s.writeOwned(ctx, conn, folder, func(path string) error { return rows.Write(ctx, path, earlier) })
	if err != nil {
		return nil, s.discard(ctx, draft, err)
	}
	if segment.Files = append(segment.Files, file); draft.Structure == nil {
		draft.Source.Location = file.Path
	}
	return draft, nil
}
