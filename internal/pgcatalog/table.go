package pgcatalog

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

//go:embed relations.txt
var relationsText string

// Table is a table or a view of the catalog.
type Table struct {
	Name    manifest.Name
	Columns []types.Column

	kind Kind
	oid  uint32
}

var catalogTables = sync.OnceValue(func() (tables []*Table) {
	for line := range strings.Lines(relationsText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		head, columns, _ := strings.Cut(strings.TrimSpace(line), ": ")
		words := strings.Fields(head)
		oid, _ := strconv.ParseUint(words[3], 10, 32)
		t := &Table{Name: manifest.Name{Schema: words[1], Name: words[2]}, kind: Kind(words[0]), oid: uint32(oid)}
		for column := range strings.SplitSeq(columns, ", ") {
			name, typeName, _ := strings.Cut(column, " ")
			t.Columns = append(t.Columns, types.Column{Name: name, Type: def.Type(typeName)})
		}
		tables = append(tables, t)
	}
	return tables
})

var tablesByName = sync.OnceValue(func() map[manifest.Name]*Table {
	byName := map[manifest.Name]*Table{}
	for _, t := range catalogTables() {
		byName[t.Name] = t
	}
	return byName
})

// Lookup returns the catalog table of a name, or nil.
func Lookup(name manifest.Name) *Table { return tablesByName()[name] }

// classOID is the OID of a table of pg_catalog.
func classOID(name string) uint32 { return Lookup(manifest.Name{Schema: SystemSchema, Name: name}).oid }

func (t *Table) relation() *Relation {
	return &Relation{Name: t.Name, Identity: t.Name.String(), Kind: t.kind, Columns: PlainColumns(t.Columns), oid: t.oid}
}

// PlainColumns are columns that have no more than a name and a type.
func PlainColumns(columns []types.Column) []Column {
	plain := make([]Column, len(columns))
	for i, c := range columns {
		plain[i] = Column{Name: c.Name, Type: c.Type}
	}
	return plain
}

// row has values by the names of their columns. A column that it leaves out is NULL, but for a
// number, a boolean, a "char" or a vector in a table, which PostgreSQL never leaves NULL.
type row map[string]any

// sharedRows are the tables that follow from the snapshot alone.
var sharedRows = map[string]func(*Snapshot, func(row)){
	"pg_am": accessMethods, "pg_attrdef": defaults, "pg_attribute": attributes, "pg_class": classes, "pg_collation": collations,
	"pg_constraint": constraints, "pg_depend": dependencies, "pg_description": descriptions, "pg_index": indexes,
	"pg_language": languages, "pg_namespace": namespaces, "pg_opclass": operatorClasses, "pg_proc": procedures,
	"pg_rewrite": rules, "pg_sequence": sequences, "pg_tablespace": tablespaces, "pg_type": typeRows,
}

// sessionRows are the others that have rows. No name is both in pg_catalog and in information_schema.
var sessionRows = map[string]func(*catalog, func(row)) error{
	"pg_authid": roles, "pg_roles": roles, "pg_shadow": logins, "pg_user": logins, "pg_database": databases,
	"pg_settings": settings, "pg_stat_activity": activities, "pg_cursors": cursors, "pg_timezone_names": zones,
	"pg_tables": tableList, "pg_views": viewList, "pg_indexes": indexList, "pg_sequences": sequenceList,
	"pg_stat_all_tables": tableStatistics, "pg_stat_user_tables": tableStatistics,
	"pg_statio_all_tables": tableReads, "pg_statio_user_tables": tableReads,
	"pg_stat_all_indexes": indexStatistics, "pg_stat_user_indexes": indexStatistics,

	"information_schema_catalog_name": standardCatalogName, "character_sets": standardCharacterSets, "enabled_roles": standardRoles,
	"schemata": standardSchemas, "tables": standardTables, "views": standardViews, "view_table_usage": standardViewTables,
	"columns": standardColumns, "sequences": standardSequences, "routines": standardRoutines, "parameters": standardParameters,
	"table_privileges": standardPrivileges, "role_table_grants": standardPrivileges,
	"table_constraints": standardConstraints, "key_column_usage": standardKeyColumns, "constraint_column_usage": standardConstraintColumns,
	"referential_constraints": standardForeignKeys, "check_constraints": standardChecks,
}

// Rows returns the table's rows, which the caller must not change.
func (t *Table) Rows(session *Session) ([][]any, error) {
	shared, own := sharedRows[t.Name.Name], sessionRows[t.Name.Name]
	if shared == nil && own == nil {
		return nil, nil
	}
	c, err := session.catalog()
	if err != nil {
		return nil, err
	}
	if rows, ok := c.built.Load(t.Name); ok {
		return rows.([][]any), nil
	}
	var rows [][]any
	blank, places := t.blank()
	add := func(r row) {
		values := append([]any(nil), blank...)
		for name, value := range r {
			place, known := places[name]
			if !known {
				panic(fmt.Sprintf("pgcatalog: %s has no column %s", t.Name, name))
			}
			values[place] = held(value)
		}
		rows = append(rows, values)
	}
	if own != nil {
		err = own(c, add)
		return rows, err
	}
	shared(c.Snapshot, add)
	c.built.Store(t.Name, rows)
	return rows, nil
}

// WithTableOID adds PostgreSQL's system column tableoid to the table's rows.
func (t *Table) WithTableOID(rows [][]any) ([]types.Column, [][]any) {
	wider := make([][]any, len(rows))
	for i, values := range rows {
		wider[i] = append(slices.Clip(values), int64(t.oid))
	}
	return append(slices.Clip(t.Columns), types.Column{Name: "tableoid", Type: def.Type("oid")}), wider
}

// blank returns a row that leaves out every column, and each column's place.
func (t *Table) blank() ([]any, map[string]int) {
	values, places := make([]any, len(t.Columns)), map[string]int{}
	for i, c := range t.Columns {
		switch places[c.Name] = i; {
		case t.kind != KindTable:
		case c.Type.IsInteger():
			values[i] = int64(0)
		case c.Type.ID == types.Float:
			values[i] = float32(0)
		case c.Type.ID == types.Boolean:
			values[i] = false
		case c.Type.As == "char":
			values[i] = ""
		case strings.HasSuffix(c.Type.As, "vector"):
			values[i] = []any{}
		}
	}
	return values, places
}
