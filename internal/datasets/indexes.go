package datasets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// CreateIndex builds an index as a job, and returns the job's id. Whether a table has its name is the caller's concern.
func (s *Service) CreateIndex(ctx context.Context, dataset manifest.Name, index manifest.Index, with []sql.Option, caller Caller) (id int64, err error) {
	options, err := parseOptions(with, []string{"wait"})
	if err != nil {
		return 0, err
	}
	settle, err := s.reserveIndexName(manifest.Name{Schema: dataset.Schema, Name: index.Name})
	if err != nil {
		return 0, err
	}
	defer func() { settle(id) }()
	index.ID = manifest.NewID()
	return s.startJob(ctx, dataset, caller, options.wait, func(ctx context.Context) (*manifest.Manifest, error) {
		draft, err := s.revision(dataset)
		if err != nil {
			return nil, err
		}
		if draft.Index(index.Name) != nil {
			return nil, indexExists(index.Name)
		}
		if index, err = fitIndex(draft, index); err != nil {
			return nil, err
		}
		draft.Indexes = append(draft.Indexes, index)
		return draft, source.Check(ctx, usersFiles(draft))
	})
}

// DropIndex commits a version without an index. Its files stay, since queries may still be reading them.
func (s *Service) DropIndex(ctx context.Context, dataset manifest.Name, name string) error {
	return s.changeIndex(ctx, dataset, name, func(draft *manifest.Manifest, id string) {
		draft.Indexes = slices.DeleteFunc(draft.Indexes, func(index manifest.Index) bool { return index.ID == id })
		for i := range draft.Segments {
			segment := &draft.Segments[i]
			segment.Indexes = slices.DeleteFunc(segment.Indexes, func(built manifest.BuiltIndex) bool { return built.ID == id })
		}
	})
}

// RenameIndex gives an index a name that no other has.
func (s *Service) RenameIndex(ctx context.Context, dataset manifest.Name, from, to string) error {
	settle, err := s.reserveIndexName(manifest.Name{Schema: dataset.Schema, Name: to})
	if err != nil {
		return err
	}
	defer settle(0)
	return s.changeIndex(ctx, dataset, from, func(draft *manifest.Manifest, _ string) { draft.Index(from).Name = to })
}

func (s *Service) changeIndex(ctx context.Context, dataset manifest.Name, name string, apply func(draft *manifest.Manifest, id string)) error {
	return s.change(ctx, dataset, func(ctx context.Context) error {
		draft, err := s.revision(dataset)
		if err != nil {
			return err
		}
		index := draft.Index(name)
		if index == nil {
			return errs.New(errs.UndefinedObject, "index %q does not exist", name)
		}
		apply(draft, index.ID)
		return s.catalog.Commit(ctx, draft)
	})
}

// fitIndex spells an index's columns as a version does, or says why that version cannot have it.
func fitIndex(m *manifest.Manifest, index manifest.Index) (manifest.Index, error) {
	if m.Structure == nil && !slices.Contains([]string{decoders.Parquet, decoders.Arrow, decoders.Avro}, m.Source.Format) {
		return index, errs.New(errs.FeatureNotSupported, "an unstructured %s source cannot have an index", strings.ToUpper(m.Source.Format)).
			WithHint("Run STRUCTURE DATASET first.")
	}
	if _, err := keyindex.NewShape(m.Columns, &index); err != nil {
		return index, err
	}
	index.Keys, index.Include = slices.Clone(index.Keys), slices.Clone(index.Include)
	for i, key := range index.Keys {
		index.Keys[i].Column = m.Columns[types.FindParsed(m.Columns, key.Column)].Name
	}
	for i, name := range index.Include {
		index.Include[i] = m.Columns[types.FindParsed(m.Columns, name)].Name
	}
	return index, nil
}

// keepIndexes gives a version that is made afresh those of the latest one's indexes that it can have, for its job to build.
func (s *Service) keepIndexes(draft *manifest.Manifest, caller Caller) {
	latest := s.catalog.Outline(draft.Name)
	if latest == nil {
		return
	}
	for _, index := range latest.Indexes {
		if kept, err := fitIndex(draft, index); err == nil {
			draft.Indexes = append(draft.Indexes, kept)
		} else {
			caller.notify(fmt.Sprintf("index %q will be dropped: %s", index.Name, errs.From(err).Message))
		}
	}
}

// errIndexed says that a dataset can be replaced only by a job.
var errIndexed = errors.New("the dataset has indexes")

// replaceIndexed is CREATE OR REPLACE DATASET as a job, which commits the new rows and their indexes together.
func (s *Service) replaceIndexed(ctx context.Context, statement *sql.CreateDataset, options options, caller Caller) error {
	if err := s.checkExecutors(ctx, statement.Query != nil); err != nil {
		return err
	}
	_, err := s.startJob(ctx, statement.Name, caller, true, func(ctx context.Context) (draft *manifest.Manifest, err error) {
		conn, err := s.config.DB.Connect()
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		if statement.Query != nil {
			draft, err = s.draftOwned(ctx, conn, statement, caller.Export)
		} else {
			draft, err = s.draft(ctx, conn, statement.Name, statement.Location, options, manifest.Source{}, caller)
		}
		if err == nil {
			s.keepIndexes(draft, caller)
		}
		return draft, err
	})
	return err
}
