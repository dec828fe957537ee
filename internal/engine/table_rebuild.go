package engine

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
)

// isPlain reports whether the table has nothing that keeps DuckDB from changing a column in place.
func (t *draft) isPlain() bool {
	generated := func(c pgcatalog.Column) bool { return c.Generated }
	return len(t.Constraints)+len(t.indexes)+len(t.known.indexesOf(t.table)) == 0 && !slices.ContainsFunc(t.Columns, generated)
}

// change is how a table that is made anew differs from the old one, besides by its definition.
type change struct {
	name string
	// values has DuckDB's SQL for the columns that do not keep theirs.
	values map[string]string
	// renamed has the new names of columns.
	renamed map[string]string
}

// rebuild makes the table anew from its definition, for a change that DuckDB cannot make in place.
// DuckDB cannot take a foreign key from a table either, so those that reference this one are made anew with it.
func (t *draft) rebuild(how change) error {
	family := t.known.referrersFirst([]*relation{t.table})
	drafts, err := t.redraftAll(family[:len(family)-1])
	if err != nil {
		return err
	}
	drafts = append(drafts, t)
	copies := make([]string, len(drafts))
	for i, member := range drafts {
		var values map[string]string
		if member == t {
			values = how.values
		}
		if copies[i], err = member.takeDown(values); err != nil {
			return err
		}
		member.follow(t.table.name.Name, how)
	}
	t.table = placed(t.beside(cmp.Or(how.name, t.table.name.Name)), kindTable)
	for i, member := range slices.Backward(drafts) {
		if err = member.putUp(copies[i]); err == nil && member != t {
			err = member.store()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) redraftAll(tables []*relation) (drafts []*draft, _ error) {
	for _, table := range tables {
		t, err := x.redraft(table)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, t)
	}
	return drafts, nil
}

// follow keeps foreign keys pointing at a table that changes.
func (d *definition) follow(table string, how change) {
	for i, k := range d.Constraints {
		if k.References == table {
			d.Constraints[i].References = cmp.Or(how.name, table)
			for j, column := range k.ReferencedColumns {
				k.ReferencedColumns[j] = cmp.Or(how.renamed[column], column)
			}
		}
	}
}

func (d *definition) storedColumns() (names []string) {
	for _, c := range d.Columns {
		if !c.Generated {
			names = append(names, c.Name)
		}
	}
	return names
}

// takeDown drops the table, and returns the name of a temporary copy of its rows.
func (t *draft) takeDown(values map[string]string) (string, error) {
	selected := t.storedColumns()
	for i, name := range selected {
		selected[i] = cmp.Or(values[name], types.QuoteName(name))
	}
	if err := t.shutOutWriters(); err != nil {
		return "", err
	}
	rows := "temp.main." + types.QuoteName(rand.Text())
	if err := t.define("CREATE TEMPORARY TABLE " + rows + " AS SELECT " + strings.Join(selected, ", ") + " FROM " + t.table.duckName()); err != nil {
		return "", err
	}
	return rows, t.define("DROP TABLE " + t.table.duckName())
}

func (t *draft) putUp(rows string) error {
	if err := t.createEmpty(); err != nil {
		return err
	}
	insert := "INSERT INTO " + t.table.duckName() + " " + duckNames(t.storedColumns()) + " SELECT * FROM " + rows
	// DuckDB does not find a row that the same statement inserts, so those that are referenced go first.
	for ready := t.referencesNoneOf(rows); ready != ""; {
		moved, err := t.conn.Exec(t.ctx, insert+" AS waiting WHERE "+ready)
		if err != nil {
			return err
		}
		if moved == 0 {
			break
		}
		if err := t.define("DELETE FROM " + rows + " AS waiting WHERE " + ready); err != nil {
			return err
		}
	}
	if err := t.define(insert); err != nil {
		return err
	}
	return t.define("DROP TABLE " + rows)
}

// referencesNoneOf is a condition on a row named waiting, or "" if the table does not reference itself.
func (t *draft) referencesNoneOf(rows string) string {
	var conditions []string
	for _, k := range t.Constraints {
		if k.References != t.table.name.Name {
			continue
		}
		equal := make([]string, len(k.Columns))
		for i, name := range k.Columns {
			equal[i] = "other." + types.QuoteName(k.ReferencedColumns[i]) + " = waiting." + types.QuoteName(name)
		}
		conditions = append(conditions, "NOT EXISTS (SELECT 1 FROM "+rows+" AS other WHERE "+strings.Join(equal, " AND ")+")")
	}
	return strings.Join(conditions, " AND ")
}

// shutOutWriters makes sure that a copy of the table lacks no row. Once a column has been added, DuckDB fails any other
// transaction that writes to the table. That leaves those which have committed since this one's snapshot.
func (t *draft) shutOutWriters() error {
	if err := t.alterAlone("ADD COLUMN " + types.QuoteName(rand.Text()) + " BOOLEAN"); err != nil {
		return err
	}
	changed := func(f commitlog.Footprint) bool { return f.Changes(t.table.name.Name) }
	if t.table.name.Schema != tempSchema && t.engine.commits.AnySince(t.txn.since, changed) {
		return errs.New(errs.SerializationFailure, "could not change %s, since another transaction may have written to it", t.table).
			WithHint("Run the transaction again.")
	}
	return nil
}

// reshape makes a change that the definition already has, by DuckDB's action if that can be done in place.
func (t *draft) reshape(inPlace bool, action string, how change) error {
	if inPlace {
		return t.alter(action)
	}
	return t.rebuild(how)
}
