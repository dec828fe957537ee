package engine

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// reference fills in what a foreign key references.
func (t *draft) reference(k *pgcatalog.Constraint, written *pg.Constraint) error {
	k.OnUpdate, k.OnDelete, k.References = written.FkUpdAction, written.FkDelAction, written.Pktable.Relname
	if strings.Trim(k.OnUpdate+k.OnDelete, "ar") != "" || written.FkMatchtype == "f" && len(k.Columns) > 1 {
		return notInTables("a foreign key with CASCADE, SET NULL, SET DEFAULT or MATCH FULL")
	}
	other := t.definition
	if t.beside(k.References) != t.table.name || cmp.Or(written.Pktable.Schemaname, t.table.name.Schema) != t.table.name.Schema {
		r, err := t.need(written.Pktable)
		switch {
		case err != nil:
			return err
		case r.kind != kindTable:
			return wrongKind(r, kindTable)
		case r.name != t.beside(k.References):
			return notInTables("a foreign key to a table in another schema")
		}
		if other, err = t.defineTable(r); err != nil {
			return err
		}
	}
	if other != t.definition && slices.ContainsFunc(t.known.referrersFirst([]*relation{t.table}), func(r *relation) bool { return r.name == t.beside(k.References) }) {
		return notInTables("a cycle of foreign keys through several tables")
	}
	if k.ReferencedColumns = pgtree.Strings(written.PkAttrs); len(k.ReferencedColumns) == 0 {
		k.ReferencedColumns = slices.Clone(other.primaryKey())
	}
	if !other.hasKey(k.ReferencedColumns) || len(k.ReferencedColumns) != len(k.Columns) {
		return errs.New(errs.InvalidForeignKey, "there is no unique constraint matching given keys for referenced table %q", k.References)
	}
	return nil
}

// referrersOf returns the other tables that have a foreign key to one.
func (known *relations) referrersOf(table *relation) []*relation {
	return known.where(func(r *relation) bool {
		return r.name.Schema == table.name.Schema && r.name != table.name && r.references(table.name.Name)
	})
}

// references reports whether a table has a foreign key to one of some name, in its schema.
func (r *relation) references(table string) bool {
	return r.kind == kindTable && strings.Contains(r.comment, `"references":`+jsonText(table)+",")
}

// referrersFirst orders tables so that each comes before those that it references. It adds the referrers that are missing.
func (known *relations) referrersFirst(list []*relation) (ordered []*relation) {
	seen := map[string]bool{}
	var visit func(r *relation)
	visit = func(r *relation) {
		if seen[r.duckName()] {
			return
		}
		if seen[r.duckName()] = true; r.kind == kindTable {
			for _, referrer := range known.referrersOf(r) {
				visit(referrer)
			}
		}
		ordered = append(ordered, r)
	}
	for _, r := range list {
		visit(r)
	}
	return ordered
}

// outside returns the relations of one list that are not in another.
func outside(list, other []*relation) []*relation {
	return slices.DeleteFunc(slices.Clone(list), func(r *relation) bool {
		return slices.ContainsFunc(other, func(o *relation) bool { return o.name == r.name })
	})
}

// dropConstraints removes some from the definition, unless another table's foreign key needs one.
func (t *draft) dropConstraints(what string, doomed func(pgcatalog.Constraint) bool) error {
	t.Constraints = slices.DeleteFunc(t.Constraints, doomed)
	for _, referrer := range t.known.referrersOf(t.table) {
		for _, k := range decodeDefinition(referrer.comment).Constraints {
			if k.References == t.table.name.Name && !t.hasKey(k.ReferencedColumns) {
				return stillNeeded(what, []*relation{referrer}).WithHint("Drop its foreign key %s first.", types.SpellName(k.Name))
			}
		}
	}
	return nil
}

func (d *definition) hasKey(columns []string) bool {
	wanted := slices.Sorted(slices.Values(columns))
	return slices.ContainsFunc(d.Constraints, func(key pgcatalog.Constraint) bool {
		return key.HasIndex() && slices.Equal(slices.Sorted(slices.Values(key.Columns)), wanted)
	})
}
