package pgcatalog

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/pgtypes"
)

// This file has the views of information_schema, which the SQL standard defines.

func yesOrNo(condition bool) string { return either(condition, "YES", "NO") }

// named adds the three columns that name an object, such as table_catalog, table_schema and table_name.
func (c *catalog) named(r row, prefix, schema, name string) row {
	r[prefix+"_catalog"], r[prefix+"_schema"], r[prefix+"_name"] = c.session.Database, schema, name
	return r
}

func (c *catalog) ofTable(table *Relation, r row) row {
	return c.named(r, "table", table.Schema, table.Name.Name)
}

func standardCatalogName(c *catalog, add func(row)) error {
	add(row{"catalog_name": c.session.Database})
	return nil
}

func standardCharacterSets(c *catalog, add func(row)) error {
	add(c.named(row{"character_set_name": "UTF8", "character_repertoire": "UCS", "form_of_use": "UTF8"}, "default_collate", SystemSchema, "C"))
	return nil
}

func standardRoles(c *catalog, add func(row)) error {
	for _, u := range c.session.Users {
		if c.session.User.Superuser || u == c.session.User {
			add(row{"role_name": u.Name})
		}
	}
	return nil
}

func standardSchemas(c *catalog, add func(row)) error {
	for _, schema := range c.schemas {
		add(row{"catalog_name": c.session.Database, "schema_name": schema.Name, "schema_owner": c.session.owner()})
	}
	return nil
}

func (r *Relation) writable() bool {
	return r.Kind == KindTable && !r.ReadOnly && r.schema.oid != systemOID
}

func standardTables(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindTable, KindView) {
		kind := either(r.temporary(), "LOCAL TEMPORARY", either(r.Kind == KindView, "VIEW", "BASE TABLE"))
		add(c.ofTable(r, row{"table_type": kind, "is_insertable_into": yesOrNo(r.writable()), "is_typed": "NO"}))
	}
	return nil
}

func standardViews(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindView) {
		add(c.ofTable(r, row{
			"view_definition": r.viewDefinition(), "check_option": "NONE", "is_updatable": "NO", "is_insertable_into": "NO",
			"is_trigger_updatable": "NO", "is_trigger_deletable": "NO", "is_trigger_insertable_into": "NO",
		}))
	}
	return nil
}

func standardViewTables(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindView) {
		for _, read := range r.Reads {
			add(c.named(c.named(row{}, "view", r.Schema, r.Name.Name), "table", read.Schema, read.Name))
		}
	}
	return nil
}

func standardPrivileges(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindTable, KindView) {
		for _, privilege := range []string{"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER"} {
			if u := c.session.User; may(u, privilege, r.temporary()) {
				add(c.ofTable(r, row{
					"grantor": c.session.owner(), "grantee": u.Name, "privilege_type": privilege, "is_grantable": "NO",
					"with_hierarchy": yesOrNo(privilege == "SELECT"),
				}))
			}
		}
	}
	return nil
}

func (t *pgType) standardName() string { return either(t.Category == 'A', "ARRAY", t.Shown) }

// typed adds the columns that name a type.
func (c *catalog) typed(r row, prefix string, t *pgType) row {
	r["data_type"] = t.standardName()
	return c.named(r, prefix, SystemSchema, t.Name)
}

// measures returns those of a type's lengths and precisions that it has.
func (t *pgType) measures(modifier int64) row {
	const mostBytes, bytesPerCharacter, microseconds = 1 << 30, 4, 6
	switch t.Name {
	case "text", "varchar", "bpchar":
		if length := modifier - modifierHeader; modifier >= 0 {
			return row{"character_maximum_length": length, "character_octet_length": length * bytesPerCharacter}
		}
		return row{"character_octet_length": mostBytes}
	case "bit", "varbit":
		return row{"character_maximum_length": when(modifier >= 0, modifier)}
	case "int2", "int4", "int8":
		return row{"numeric_precision": 8 * t.Size, "numeric_precision_radix": 2, "numeric_scale": 0}
	case "float4", "float8":
		return row{"numeric_precision": either(t.Size == 4, 24, 53), "numeric_precision_radix": 2}
	case "numeric":
		precision, scale := numericDigits(modifier)
		return row{"numeric_precision": when(modifier >= 0, precision), "numeric_precision_radix": 10, "numeric_scale": when(modifier >= 0, scale)}
	case "date":
		return row{"datetime_precision": 0}
	case "time", "timetz", "timestamp", "timestamptz", "interval":
		_, fields, _ := strings.Cut(t.format(modifier), "interval ")
		return row{
			"datetime_precision": either(modifier&anyPrecision == anyPrecision, microseconds, modifier&anyPrecision),
			"interval_type":      orNull(strings.ToUpper(fields)),
		}
	}
	return row{}
}

func standardColumns(c *catalog, add func(row)) error {
	for table := range c.ofKind(KindTable, KindView) {
		for i, column := range table.Columns {
			r := row{
				"column_name": column.Name, "ordinal_position": i + 1, "column_default": when(column.Default != "" && !column.Generated, column.Default),
				"is_nullable": yesOrNo(!column.NotNull), "dtd_identifier": strconv.Itoa(i + 1), "is_self_referencing": "NO",
				"is_identity": yesOrNo(column.Identity != ""), "identity_cycle": "NO", "is_generated": either(column.Generated, "ALWAYS", "NEVER"),
				"generation_expression": when(column.Generated, column.Default), "is_updatable": yesOrNo(table.writable()),
			}
			maps.Copy(r, column.pgType().measures(int64(pgtypes.Modifier(column.Type))))
			if owned := c.beside(table, column.Sequence); column.Identity != "" && owned != nil {
				q := owned.Sequence
				maps.Copy(r, row{
					"identity_generation": either(column.Identity == "a", "ALWAYS", "BY DEFAULT"), "identity_start": fmt.Sprint(q.Start),
					"identity_increment": fmt.Sprint(q.Increment), "identity_maximum": fmt.Sprint(q.Max), "identity_minimum": fmt.Sprint(q.Min),
					"identity_cycle": yesOrNo(q.Cycle),
				})
			}
			add(c.ofTable(table, c.typed(r, "udt", column.pgType())))
		}
	}
	return nil
}

func standardSequences(c *catalog, add func(row)) error {
	identities := map[*Relation]bool{}
	for table := range c.ofKind(KindTable) {
		for _, column := range table.Columns {
			if column.Identity != "" {
				identities[c.beside(table, column.Sequence)] = true
			}
		}
	}
	for sequence := range c.ofKind(KindSequence) {
		if q, t := sequence.Sequence, typeCalled(sequence.Sequence.Type); !identities[sequence] {
			r := row{
				"data_type": t.Shown, "start_value": fmt.Sprint(q.Start), "minimum_value": fmt.Sprint(q.Min), "maximum_value": fmt.Sprint(q.Max),
				"increment": fmt.Sprint(q.Increment), "cycle_option": yesOrNo(q.Cycle),
			}
			maps.Copy(r, t.measures(-1))
			add(c.named(r, "sequence", sequence.Schema, sequence.Name.Name))
		}
	}
	return nil
}

func (c *catalog) ofRoutine(f *routine, r row) row {
	return c.named(r, "specific", SystemSchema, fmt.Sprint(f.Name, "_", f.oid))
}

func standardRoutines(c *catalog, add func(row)) error {
	for _, f := range c.routines.all {
		r := row{"routine_type": when(!f.Aggregate, "FUNCTION"), "routine_body": "EXTERNAL", "external_language": "INTERNAL"}
		add(c.ofRoutine(f, c.named(c.typed(r, "type_udt", signatureType(f.Result)), "routine", SystemSchema, f.Name)))
	}
	return nil
}

func standardParameters(c *catalog, add func(row)) error {
	for _, f := range c.routines.all {
		for i, p := range f.Params {
			r := row{"ordinal_position": i + 1, "parameter_mode": "IN", "parameter_name": orNull(p.Name), "parameter_default": orNull(p.Default)}
			add(c.ofRoutine(f, c.typed(r, "udt", f.paramType(i))))
		}
	}
	return nil
}
