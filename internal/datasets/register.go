package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/sql"
)

// Create registers a source as a dataset with no layouts.
func (s *Service) Create(ctx context.Context, statement *sql.CreateDataset, caller Caller) error {
	options, err := parseOptions(statement.Options, createOptions)
	if err == nil && statement.Query != nil {
		err = options.checkFormat(&manifest.Manifest{})
	}
	if err != nil {
		return err
	}
	err = s.change(ctx, statement.Name, func(ctx context.Context) error {
		switch existing, err := s.catalog.Get(statement.Name); {
		case statement.OrReplace && existing != nil && len(existing.Indexes) > 0:
			return errIndexed
		case statement.OrReplace:
		case err != nil:
			return err
		case existing != nil && statement.IfNotExists:
			caller.notify(fmt.Sprintf("dataset %q already exists, skipping", statement.Name.Name))
			return nil
		case existing != nil:
			return errs.New(errs.DuplicateTable, "dataset %q already exists", statement.Name.Name).
				WithHint("Use CREATE OR REPLACE DATASET to replace it.")
		}
		conn, err := s.config.DB.Connect()
		if err != nil {
			return err
		}
		defer conn.Close()
		if statement.Query != nil {
			return s.createOwned(ctx, conn, statement, caller.Export)
		}
		draft, err := s.draft(ctx, conn, statement.Name, statement.Location, options, manifest.Source{}, caller)
		if err != nil {
			return err
		}
		return s.catalog.Commit(ctx, draft)
	})
	if errors.Is(err, errIndexed) {
		return s.replaceIndexed(ctx, statement, options, caller)
	}
	return err
}

// Drop removes a dataset, even one whose manifest is damaged. What depends on it is the caller's concern.
func (s *Service) Drop(ctx context.Context, statement *sql.DropDataset, caller Caller) error {
	return s.change(ctx, statement.Name, func(ctx context.Context) error {
		if existing, err := s.catalog.Get(statement.Name); existing != nil || err != nil {
			return s.catalog.Drop(ctx, statement.Name)
		}
		if !statement.IfExists {
			return noSuchDataset(statement.Name).WithHint("weft_datasets lists the datasets.")
		}
		caller.notify(fmt.Sprintf("dataset %q does not exist, skipping", statement.Name.Name))
		return nil
	})
}

// Rename gives a dataset a name that no other has.
func (s *Service) Rename(ctx context.Context, from, to manifest.Name) error {
	// Claims are taken in one order, so that two renames cannot wait for each other.
	first, second := from, to
	if to.String() < from.String() {
		first, second = to, from
	}
	taken := errs.New(errs.DuplicateTable, "dataset %q already exists", to.Name)
	if from == to {
		return taken
	}
	return s.change(ctx, first, func(ctx context.Context) error {
		return s.change(ctx, second, func(ctx context.Context) error {
			if other, damage := s.catalog.Get(to); other != nil || damage != nil {
				return taken
			}
			m, err := s.catalog.Get(from)
			if m == nil {
				return cmp.Or(err, error(noSuchDataset(from)))
			}
			return s.catalog.Rename(ctx, m, to)
		})
	})
}

// draft lists a source as the dataset's next version. It is read as kept was, but for what the options say.
func (s *Service) draft(ctx context.Context, conn *duck.Conn, name manifest.Name, location string, options options, kept manifest.Source, caller Caller,
) (*manifest.Manifest, error) {
	draft, err := s.catalog.Draft(name)
	if err != nil {
		return nil, err
	}
	draft.Segments = make([]manifest.Segment, 1)
	reading := options.forSource(kept)
	reading.Allowed, reading.Notice = s.allowed, caller.notify
	draft.Source, draft.Columns, draft.Segments[0].Files, err = source.Discover(ctx, conn, location, reading)
	if err == nil {
		err = source.CheckTypes(draft.Source, draft.Segments[0].Files, options.types)
	}
	if err != nil {
		return nil, err
	}
	return draft, nil
}
