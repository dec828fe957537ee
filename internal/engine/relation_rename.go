package engine

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

func (x *execution) rename(stmt *pg.RenameStmt) (pgwire.Result, error) {
	if stmt.RenameType == pg.ObjectType_OBJECT_INDEX {
		if r, _ := x.findTable(stmt.Relation); r != nil && r.index != nil {
			return done("ALTER INDEX"), x.renameDatasetIndex(r, stmt.Newname)
		}
	}
	if !slices.Contains([]pg.ObjectType{pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_COLUMN}, stmt.RenameType) {
		return x.renameOther(stmt)
	}
	tag, ofView := "ALTER TABLE", stmt.RenameType == pg.ObjectType_OBJECT_VIEW || stmt.RelationType == pg.ObjectType_OBJECT_VIEW
	if ofView {
		tag = "ALTER VIEW"
	}
	if err := x.checkWritable(tag); err != nil || x.skipMissing(stmt.Relation, stmt.MissingOk) {
		return done(tag), err
	}
	r, err := x.need(stmt.Relation)
	switch {
	case err != nil:
	case ofView && r.kind != kindView:
		err = wrongKind(r, kindView)
	case stmt.RenameType == pg.ObjectType_OBJECT_COLUMN:
		err = x.redefine(func() error { return x.renameColumnOf(r, stmt.Subname, stmt.Newname) })
	case r.index != nil:
		err = x.renameDatasetIndex(r, stmt.Newname)
	case r.kind == kindTable, r.kind == kindView, r.kind == kindDataset:
		err = x.renameRelation(r, manifest.Name{Schema: r.name.Schema, Name: stmt.Newname})
	default:
		err = checkIsTable(r)
	}
	return done(tag), err
}

func (x *execution) renameRelation(r *relation, to manifest.Name) error {
	if _, err := x.claim(&pg.RangeVar{Schemaname: to.Schema, Relname: to.Name}, false); err != nil {
		return err
	}
	readers, err := x.readersByName(r)
	if err != nil {
		return err
	}
	if r.kind == kindDataset && len(readers) == 0 {
		return x.renameDataset(r, to)
	}
	return x.redefine(func() error {
		for _, reader := range readers {
			if err := x.redirect(reader, r, to); err != nil {
				return err
			}
		}
		switch r.kind {
		case kindDataset:
			return x.renameDataset(r, to)
		case kindTable:
			return x.renameTable(r, to.Name)
		}
		_, err := x.conn.Exec(x.ctx, "ALTER VIEW "+r.duckName()+" RENAME TO "+types.QuoteName(to.Name))
		return err
	})
}

func (x *execution) renameDataset(r *relation, to manifest.Name) error {
	if err := x.checkNotReplaying(r); err != nil {
		return err
	}
	err := x.engine.datasets.Rename(x.ctx, r.name, to)
	if err == nil {
		x.tookEffect(datasetChange{verb: "RENAME", name: to, former: r.name})
	}
	return err
}

// readersByName returns the views that read a relation but do not know its id, and so would not follow it.
func (x *execution) readersByName(r *relation) ([]*relation, error) {
	above, err := x.dependents(r)
	return slices.DeleteFunc(above, func(reader *relation) bool {
		i := slices.Index(reader.view.Reads, r.name)
		if i < 0 {
			return true
		}
		read, _ := x.locate(reader.view, i)
		return read == nil || read.name != r.name || r.id() != "" && reader.view.readID(i) == r.id()
	}), err
}

func (x *execution) redirect(reader, renamed *relation, to manifest.Name) error {
	query, err := x.queryOf(reader)
	if err != nil {
		return err
	}
	v, q := *reader.view, &qualifier{rename: nameOf}
	if err := pgtree.VisitNames(query, q); err != nil {
		return err
	}
	if err := x.setQuery(&v, query, q.reads); err != nil {
		return err
	}
	if err := renameIn(query, map[manifest.Name]manifest.Name{renamed.name: to}); err != nil {
		return err
	}
	v.Reads[slices.Index(v.Reads, renamed.name)] = to
	if v.Query, err = sql.ToPostgres(query); err != nil {
		return err
	}
	return x.storeDefinition(reader, &v)
}

// renameColumnOf refuses to change what a name in a view's query means.
func (x *execution) renameColumnOf(r *relation, name, newName string) error {
	if r.kind != kindView {
		if err := checkIsTable(r); err != nil {
			return err
		}
	}
	for _, column := range []string{name, newName} {
		readers, err := x.viewsNaming(r, column)
		if err != nil {
			return err
		}
		if len(readers) > 0 {
			return errs.New(errs.FeatureNotSupported, "cannot rename column %q of %s, since %q is named by %s", name, r, column, listOf(readers)).
				WithHint("Drop the views, and create them again afterwards.")
		}
	}
	if r.kind == kindTable {
		return x.renameColumn(r, name, newName)
	}
	return x.renameViewColumn(r, name, newName)
}

func (x *execution) renameViewColumn(r *relation, name, newName string) error {
	columns, err := x.viewColumns(r)
	if err != nil {
		return err
	}
	v, i := *r.view, types.Find(columns, name)
	switch {
	case i < 0:
		return noColumn(name)
	case types.Find(columns, newName) >= 0:
		return columnExists(r, newName)
	}
	v.Columns, v.Notes.Comments = slices.Clone(v.Columns), maps.Clone(v.Notes.Comments)
	if comment, ok := v.Notes.Comments[v.Columns[i]]; ok {
		delete(v.Notes.Comments, v.Columns[i])
		v.Notes.Comments[newName] = comment
	}
	v.Columns[i] = newName
	return x.storeView(r, &v, columns)
}
