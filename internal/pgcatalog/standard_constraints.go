package pgcatalog

import (
	"fmt"
	"slices"
)

var constraintWords = map[ConstraintKind]string{PrimaryKey: "PRIMARY KEY", Unique: "UNIQUE", Check: "CHECK", ForeignKey: "FOREIGN KEY"}

func (c *catalog) ofConstraint(k *constraint, r row) row {
	return c.named(r, "constraint", k.table.Schema, k.Name)
}

// withNotNulls adds a check for each NOT NULL, as the standard has it.
func (s *Snapshot) withNotNulls() []*constraint {
	all := slices.Clone(s.constraints)
	for r := range s.ofKind(KindTable) {
		for i, c := range r.Columns {
			if c.NotNull {
				name := fmt.Sprintf("%d_%d_%d_not_null", r.schema.oid, r.oid, i+1)
				all = append(all, &constraint{Constraint: Constraint{Name: name, Kind: Check, Check: c.Name + " IS NOT NULL"}, table: r})
			}
		}
	}
	return all
}

func standardConstraints(c *catalog, add func(row)) error {
	for _, k := range c.withNotNulls() {
		add(c.ofConstraint(k, c.ofTable(k.table, row{
			"constraint_type": constraintWords[k.Kind], "is_deferrable": "NO", "initially_deferred": "NO", "enforced": "YES",
			"nulls_distinct": when(k.Kind == Unique, "YES"),
		})))
	}
	return nil
}

func standardChecks(c *catalog, add func(row)) error {
	for _, k := range c.withNotNulls() {
		if k.Kind == Check {
			add(c.ofConstraint(k, row{"check_clause": either(k.oid == 0, k.Check, "(("+k.Check+"))")}))
		}
	}
	return nil
}

func standardKeyColumns(c *catalog, add func(row)) error {
	for _, k := range c.constraints {
		if k.Kind == Check {
			continue
		}
		for i, name := range k.Columns {
			r := row{"column_name": name, "ordinal_position": i + 1}
			if key := k.target(); key != nil {
				r["position_in_unique_constraint"] = slices.Index(key.Columns, k.ReferencedColumns[i]) + 1
			}
			add(c.ofConstraint(k, c.ofTable(k.table, r)))
		}
	}
	return nil
}

// standardConstraintColumns gives a foreign key the columns that it references.
func standardConstraintColumns(c *catalog, add func(row)) error {
	for _, k := range c.constraints {
		table, columns := k.table, k.Columns
		if k.referenced != nil {
			table, columns = k.referenced, k.ReferencedColumns
		}
		for _, name := range columns {
			add(c.ofConstraint(k, c.ofTable(table, row{"column_name": name})))
		}
	}
	return nil
}

func standardForeignKeys(c *catalog, add func(row)) error {
	rule := func(action string) string { return either(action == "r", "RESTRICT", "NO ACTION") }
	for _, k := range c.constraints {
		if key := k.target(); key != nil {
			r := row{"match_option": "NONE", "update_rule": rule(k.OnUpdate), "delete_rule": rule(k.OnDelete)}
			add(c.ofConstraint(k, c.named(r, "unique_constraint", key.table.Schema, key.Name)))
		}
	}
	return nil
}
