package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
)

// dropStored drops relations that DuckDB keeps, with what belongs to them.
func (x *execution) dropStored(list []*relation) error {
	ordered, err := x.freeOfForeignKeys(list)
	if err != nil {
		return err
	}
	sequences := slices.DeleteFunc(slices.Clone(ordered), func(r *relation) bool { return r.kind != kindSequence })
	for _, r := range append(outside(ordered, sequences), sequences...) {
		if err := x.dropOne(r); err != nil {
			return err
		}
	}
	return nil
}

// freeOfForeignKeys orders relations to be dropped. Under CASCADE, it takes away other tables' foreign keys to them.
func (x *execution) freeOfForeignKeys(doomed []*relation) ([]*relation, error) {
	for {
		known, err := x.relations(x.ctx)
		if err != nil {
			return nil, err
		}
		ordered := known.referrersFirst(doomed)
		others := outside(ordered, doomed)
		if len(others) == 0 {
			return ordered, nil
		}
		if x.statement.Tree.GetDropStmt().GetBehavior() != pg.DropBehavior_DROP_CASCADE {
			return nil, stillNeeded(listOf(doomed), others)
		}
		// Nothing that the last of them references is among them.
		t, err := x.redraft(others[len(others)-1])
		if err != nil {
			return nil, err
		}
		t.Constraints = slices.DeleteFunc(t.Constraints, func(k pgcatalog.Constraint) bool {
			return slices.ContainsFunc(doomed, func(r *relation) bool { return r.name == t.beside(k.References) })
		})
		if err := t.rebuild(change{}); err != nil {
			return nil, err
		}
		if err := t.store(); err != nil {
			return nil, err
		}
		x.txn.changedCatalog, x.known = true, nil
	}
}

func (x *execution) dropOne(r *relation) error {
	if err := x.authorizeChange(r); err != nil {
		return err
	}
	if err := x.define("DROP " + string(r.kind) + " IF EXISTS " + r.duckName()); err != nil || r.kind != kindTable {
		return err
	}
	return x.dropOwned(r, decodeDefinition(r.comment).Columns...)
}

// ownedSequences returns the sequences of a table's serial and identity columns.
func ownedSequences(table *relation, columns []pgcatalog.Column) (owned []*relation) {
	for _, c := range columns {
		if c.Sequence != "" {
			owned = append(owned, placed(manifest.Name{Schema: table.name.Schema, Name: c.Sequence}, kindSequence))
		}
	}
	return owned
}

func (x *execution) dropOwned(table *relation, columns ...pgcatalog.Column) error {
	for _, sequence := range ownedSequences(table, columns) {
		if err := x.dropOne(sequence); err != nil {
			return err
		}
	}
	return nil
}
