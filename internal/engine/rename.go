package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

func (x *execution) rename(stmt *pg.RenameStmt) (pgwire.Result, error) {
	tag := "ALTER TABLE"
	switch stmt.RenameType {
	case pg.ObjectType_OBJECT_VIEW:
		tag = "ALTER VIEW"
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_COLUMN:
	default:
		return nil, x.unsupported()
	}
	return x.changeCatalog(tag, func() error {
		if x.skipMissing(stmt.Relation, stmt.MissingOk) {
			return nil
		}
		r, err := x.need(stmt.Relation)
		switch {
		case err != nil:
			return err
		case r.kind == kindView && stmt.RenameType != pg.ObjectType_OBJECT_COLUMN:
			return x.renameRelation(r, "ALTER VIEW ", stmt.Newname)
		case stmt.RenameType == pg.ObjectType_OBJECT_VIEW:
			return wrongKind(r, kindView)
		case r.kind != kindTable:
			return checkIsTable(r)
		case stmt.RenameType == pg.ObjectType_OBJECT_TABLE:
			return x.renameRelation(r, "ALTER TABLE ", stmt.Newname)
		}
		_, err = x.conn.Exec(x.ctx, "ALTER TABLE "+r.duckName()+" RENAME COLUMN "+types.QuoteName(stmt.Subname)+" TO "+types.QuoteName(stmt.Newname))
		return err
	})
}

// renameRelation also rewrites the views that read it, so that they follow it as in PostgreSQL.
func (x *execution) renameRelation(r *relation, alter, newName string) error {
	if _, err := x.claim(&pg.RangeVar{Schemaname: r.name.Schema, Relname: newName}, false); err != nil {
		return err
	}
	above, err := x.dependents(r)
	if err != nil {
		return err
	}
	for _, reader := range above {
		if slices.Contains(reader.view.Reads, r.name) {
			if err := x.redirect(reader, r.name, newName); err != nil {
				return err
			}
		}
	}
	_, err = x.conn.Exec(x.ctx, alter+r.duckName()+" RENAME TO "+types.QuoteName(newName))
	return err
}

func (x *execution) redirect(reader *relation, from manifest.Name, newName string) error {
	query, err := queryOf(reader)
	if err != nil {
		return err
	}
	q := &qualifier{rename: func(table *pg.RangeVar) (manifest.Name, error) {
		name, err := nameOf(table)
		if name == from {
			name.Name = newName
		}
		return name, err
	}}
	if err := visitNames(query, q); err != nil {
		return err
	}
	text, err := sql.ToPostgres(query)
	if err != nil {
		return err
	}
	return x.storeDefinition(reader, &view{Format: viewFormat, Query: text, Columns: reader.view.Columns, Reads: q.reads})
}
