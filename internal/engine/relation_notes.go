package engine

import (
	"crypto/rand"
	"maps"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
)

// notes are what the catalog keeps of an object besides its definition.
type notes struct {
	// ID outlasts a rename, and the object's OID follows from it.
	ID      string `json:"id,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Comments are those on columns, by name.
	Comments map[string]string `json:"comments,omitempty"`
}

func newNotes() notes { return notes{ID: rand.Text()[:16]} }

// commentOnColumn removes the comment if text is empty. It leaves the old map as it was, since snapshots share it.
func (n *notes) commentOnColumn(column, text string) {
	comments := map[string]string{}
	maps.Copy(comments, n.Comments)
	if comments[column] = text; text == "" {
		delete(comments, column)
	}
	n.Comments = comments
}

// notesSchema is DuckDB's own, which no client can name. A schema or a dataset has no comment in DuckDB,
// so a view in this schema holds its notes.
const notesSchema = "main"

func notesOnSchema(name string) string { return "schema " + name }

func notesOnDataset(m *manifest.Manifest) string { return "dataset " + m.ID }

func notesHolder(key string) *relation {
	return placed(manifest.Name{Schema: notesSchema, Name: key}, kindView)
}

func (x *execution) changeHeldNotes(key string, change func(*notes)) error {
	known, err := x.relations(x.ctx)
	if err != nil {
		return err
	}
	d, holder := decodeDefinition(known.notes[key]), notesHolder(key)
	if err := x.define("CREATE VIEW IF NOT EXISTS " + holder.duckName() + " AS SELECT NULL"); err != nil {
		return err
	}
	change(&d.notes)
	return x.keep(holder, d)
}

func (x *execution) changeNotes(r *relation, change func(*notes)) (err error) {
	if err := x.authorizeChange(r); err != nil {
		return err
	}
	var d *definition
	switch {
	case r.damage != nil:
		return r.damage
	case r.dataset != nil:
		return x.changeHeldNotes(notesOnDataset(r.dataset), change)
	case r.index != nil:
		return x.changeHeldNotes(notesOnIndex(r.index.Index), change)
	case r.view != nil:
		v := decodeView(r.comment)
		change(&v.Notes)
		return x.storeDefinition(r, v)
	case r.kind == kindIndex:
		// If a comment on an index is rolled back, DuckDB loses the index's data and cannot open the database again.
		d = indexDefinition(r)
		change(&d.notes)
		return x.rebuildIndex(r, r, d)
	case r.kind == kindSequence:
		d = sequenceDefinition(r)
	case r.kind == kindTable:
		d, err = x.defineTable(r)
	default:
		err = checkIsTable(r)
	}
	if err != nil {
		return err
	}
	change(&d.notes)
	return x.keep(r, d)
}

func (x *execution) comment(c *pg.CommentStmt) (pgwire.Result, error) {
	parts, kind := pgtree.Strings(c.Object.GetList().GetItems()), relationKinds[c.Objtype]
	whole := func(n *notes) { n.Comment = c.Comment }
	return x.changeCatalog("COMMENT", func() error {
		switch {
		case c.Objtype == pg.ObjectType_OBJECT_SCHEMA:
			schema := c.Object.GetString_().GetSval()
			if err := x.needSchema(schema); err != nil {
				return err
			}
			return x.changeHeldNotes(notesOnSchema(schema), whole)
		case c.Objtype == pg.ObjectType_OBJECT_COLUMN || c.Objtype == pg.ObjectType_OBJECT_TABCONSTRAINT:
			return x.commentOnPart(parts, c)
		case kind == "":
			return x.unsupported()
		}
		r, err := x.need(dottedName(parts))
		if err != nil {
			return err
		}
		if r.kind != kind && (r.kind != kindDataset || kind != kindTable) {
			return wrongKind(r, kind)
		}
		return x.changeNotes(r, whole)
	})
}

// commentOnPart is for a column or a constraint, whose name follows its table's.
func (x *execution) commentOnPart(parts []string, c *pg.CommentStmt) error {
	last := len(parts) - 1
	if last == 0 {
		return errs.New(errs.Syntax, "column name must be qualified")
	}
	r, err := x.need(dottedName(parts[:last]))
	if err != nil {
		return err
	}
	d, err := x.modelOf(r)
	switch name := parts[last]; {
	case err != nil:
		return err
	case c.Objtype == pg.ObjectType_OBJECT_COLUMN && d.column(name) == nil:
		return noSuchColumn(r, name)
	case c.Objtype == pg.ObjectType_OBJECT_COLUMN:
		return x.changeNotes(r, func(n *notes) { n.commentOnColumn(name, c.Comment) })
	case d.constraint(name) == nil:
		return noSuchConstraint(r, name)
	default:
		d.constraint(name).Comment = c.Comment
		return x.keep(r, d)
	}
}
