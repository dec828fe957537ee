package datasets

import (
	"context"
	"errors"
	"io/fs"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// Export is a query whose result is to be a dataset's rows.
type Export interface {
	// Columns are the result's as Parquet holds them. Until Write has run, the scale of a decimal may be a guess.
	Columns() []types.Column
	// Write runs the query into a Parquet file.
	Write(ctx context.Context, path string) error
}

// createOwned commits a query's result as a dataset with no layouts.
func (s *Service) createOwned(ctx context.Context, conn *duck.Conn, statement *sql.CreateDataset, export Export) error {
	draft, err := s.draftOwned(ctx, conn, statement, export)
	if err != nil {
		return err
	}
	if err = s.catalog.Commit(ctx, draft); err == nil {
		return nil
	}
	// A commit may fail or be cancelled and yet take effect, so the store has the last word.
	outcome := catalog.Outcome(context.WithoutCancel(ctx), s.config.Store, draft)
	if !errors.Is(outcome, fs.ErrNotExist) && !errs.Has(outcome, errs.SerializationFailure) {
		return outcome
	}
	// After a failure of the network, the write may yet arrive.
	if errs.Has(err, errs.IOError) || ctx.Err() != nil && files.IsRemote(draft.Source.Location) {
		return err
	}
	return s.discard(ctx, draft, err)
}

// draftOwned returns a draft whose source is a query's result, which is kept.
func (s *Service) draftOwned(ctx context.Context, conn *duck.Conn, statement *sql.CreateDataset, export Export) (*manifest.Manifest, error) {
	draft, err := s.catalog.Draft(statement.Name)
	if err != nil {
		return nil, err
	}
	if err := s.export(ctx, conn, draft, job.Folder(draft), statement.Query.Text, export); err != nil {
		return nil, s.discard(ctx, draft, err)
	}
	return draft, nil
}

// prepareOwned returns a draft whose source is a query's result, which lasts only as long as the job.
func (s *Service) prepareOwned(ctx context.Context, conn *duck.Conn, statement *sql.StructureDataset, export Export,
	define func(*manifest.Manifest) error,
) (*manifest.Manifest, error) {
	draft, err := s.catalog.Draft(statement.Name)
	if err != nil {
		return nil, err
	}
	// A mistake in a key must not wait for the query.
	draft.Columns = export.Columns()
	if err := define(draft); err != nil {
		return nil, err
	}
	err = s.export(ctx, conn, draft, job.ScratchFolder(draft), statement.Query.Text, export)
	if err == nil {
		err = define(draft)
	}
	if err == nil {
		err = s.checkRoom(ctx, draft)
	}
	if err != nil {
		return nil, s.discard(ctx, draft, err)
	}
	return draft, nil
}

// export writes a query's result below a folder of the store, and makes it the draft's source.
func (s *Service) export(ctx context.Context, conn *duck.Conn, draft *manifest.Manifest, folder, query string, export Export) error {
	file, err := s.writeOwned(ctx, conn, folder, func(path string) error { return export.Write(ctx, path) })
	draft.Source = manifest.Source{Location: file.Path, Format: source.Parquet, Query: query}
	draft.Columns, draft.Segments = export.Columns(), []manifest.Segment{{Files: []manifest.SourceFile{file}}}
	return err
}

// writeOwned stores a Parquet file of rows below a folder.
func (s *Service) writeOwned(ctx context.Context, conn *duck.Conn, folder string, write func(path string) error) (file manifest.SourceFile, err error) {
	key := folder + "/source/rows.parquet"
	if err := s.config.Store.CreateWith(ctx, key, write); err != nil {
		return file, err
	}
	_, _, listed, err := source.Discover(ctx, conn, s.config.Store.Locate(key), nil)
	if err != nil {
		return file, err
	}
	listed[0].ETag, listed[0].Shape = "", ""
	return listed[0], nil
}

// draftAgain starts a version with the rows of the latest one, whose source is owned.
func (s *Service) draftAgain(latest *manifest.Manifest) (*manifest.Manifest, error) {
	draft, err := s.catalog.Draft(latest.Name)
	if err != nil {
		return nil, err
	}
	draft.Source, draft.Columns, draft.Segments = latest.Source, latest.Columns, []manifest.Segment{{Files: sourceFiles(latest)}}
	if latest.Structure != nil {
		draft.Segments[0].Making = readingLayouts(latest.Segments)
	}
	return draft, nil
}

// discard removes the files of a draft that failed.
func (s *Service) discard(ctx context.Context, draft *manifest.Manifest, cause error) error {
	return errors.Join(cause, s.config.Store.DeleteFolder(context.WithoutCancel(ctx), job.Folder(draft)))
}
