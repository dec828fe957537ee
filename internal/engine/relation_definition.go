package engine

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
)

const definitionFormat = 1

// definition is what PostgreSQL knows of a table, an index or a sequence and DuckDB does not. It is kept as JSON in the
// comment of DuckDB's object, so it is created, renamed, dropped and rolled back with that.
type definition struct {
	notes
	Format      int                    `json:"format"`
	Unlogged    bool                   `json:"unlogged,omitempty"`
	OnCommit    commitAction           `json:"on_commit,omitempty"`
	Columns     []pgcatalog.Column     `json:"columns,omitempty"`
	Constraints []pgcatalog.Constraint `json:"constraints,omitempty"`
	Index       *pgcatalog.Index       `json:"index,omitempty"`
	Sequence    *pgcatalog.Sequence    `json:"sequence,omitempty"`
}

// decodeDefinition gives an empty one, of no format, for an object that DuckDB made by itself.
func decodeDefinition(comment string) *definition {
	d := &definition{}
	if json.Unmarshal([]byte(comment), d) != nil || d.Format != definitionFormat {
		return &definition{}
	}
	return d
}

func (x *execution) keep(r *relation, d *definition) error {
	if d.Format = definitionFormat; d.ID == "" {
		d.ID = newNotes().ID
	}
	comment, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return x.define("COMMENT ON " + string(r.kind) + " " + r.duckName() + " IS " + types.QuoteText(string(comment)))
}

// define runs a statement that is already DuckDB's SQL.
func (x *execution) define(text string) error {
	_, err := x.conn.Exec(x.ctx, text)
	return err
}

// id outlasts a rename. It is "" for a relation that has none.
func (r *relation) id() string {
	switch {
	case r.dataset != nil:
		return r.dataset.ID
	case r.view != nil:
		return r.view.Notes.ID
	}
	// It comes first in a definition, which need not be decoded for it.
	if rest, ok := strings.CutPrefix(r.comment, `{"id":"`); ok {
		id, _, _ := strings.Cut(rest, `"`)
		return id
	}
	return ""
}

// column returns nil if there is none of that name.
func (d *definition) column(name string) *pgcatalog.Column {
	if i := slices.IndexFunc(d.Columns, func(c pgcatalog.Column) bool { return c.Name == name }); i >= 0 {
		return &d.Columns[i]
	}
	return nil
}

func (d *definition) constraint(name string) *pgcatalog.Constraint {
	if i := slices.IndexFunc(d.Constraints, func(c pgcatalog.Constraint) bool { return c.Name == name }); i >= 0 {
		return &d.Constraints[i]
	}
	return nil
}

func (d *definition) typedColumns() []types.Column {
	columns := make([]types.Column, len(d.Columns))
	for i, c := range d.Columns {
		columns[i] = types.Column{Name: c.Name, Type: c.Type}
	}
	return columns
}

func noColumn(name string) error {
	return errs.New(errs.UndefinedColumn, "column %q does not exist", name)
}

func columnRepeated(name string) *errs.Error {
	return errs.New(errs.DuplicateColumn, "column %q specified more than once", name)
}

func columnExists(r *relation, name string) error {
	return errs.New(errs.DuplicateColumn, "column %q of relation %q already exists", name, r.name.Name)
}

func noSuchColumn(r *relation, name string) error {
	return errs.New(errs.UndefinedColumn, "column %q of relation %q does not exist", name, r.name.Name)
}

// columnsOf lists a table's columns, with the types that they were declared with. The caller must not change them.
func (x *execution) columnsOf(r *relation) ([]types.Column, error) {
	if cached := r.columns.Load(); cached != nil {
		return *cached, nil
	}
	described, err := x.conn.Describe(x.ctx, "SELECT * FROM "+r.duckName())
	if err != nil {
		return nil, err
	}
	columns, d := slices.Clip(described.Columns), decodeDefinition(r.comment)
	for i, c := range columns {
		if declared := d.column(c.Name); declared != nil && declared.Type.Equal(c.Type) {
			columns[i].Type = declared.Type
		}
	}
	r.columns.Store(&columns)
	return columns, nil
}

// defineTable returns a table's definition, for the caller to change.
func (x *execution) defineTable(r *relation) (*definition, error) {
	all, err := x.defineTables([]*relation{r})
	return all[r.name], err
}

// defineTables goes by what DuckDB has wherever a definition is missing or out of date, as a statement in its dialect may leave it.
func (x *execution) defineTables(tables []*relation) (map[manifest.Name]*definition, error) {
	kept, all, filter := map[manifest.Name]*definition{}, map[manifest.Name]*definition{}, " WHERE database_name <> 'system'"
	for _, r := range tables {
		d := *decodeDefinition(r.comment)
		kept[r.name], all[r.name] = &definition{Columns: d.Columns}, &d
		d.Columns = nil
	}
	if len(tables) == 1 {
		filter += " AND table_name = " + types.QuoteText(tables[0].name.Name)
	}
	rows, err := x.conn.All(x.ctx, `SELECT database_name, schema_name, table_name, column_name, data_type, NOT is_nullable,
		coalesce(column_default, ''), is_generated FROM system.main.duckdb_columns()`+filter+" ORDER BY column_index")
	if err != nil {
		return nil, err
	}
	spelled := map[string]types.Type{}
	for _, row := range rows {
		name, duckType := nameInDuck(row), row[4].(string)
		if all[name] == nil {
			continue
		}
		if _, known := spelled[duckType]; !known {
			if spelled[duckType], err = x.typeInDuck("NULL::" + duckType); err != nil {
				return nil, err
			}
		}
		c := pgcatalog.Column{Name: row[3].(string), Type: spelled[duckType], Default: row[6].(string), Generated: row[7].(bool)}
		if declared := kept[name].column(c.Name); declared != nil && declared.Type.Equal(c.Type) {
			c = *declared
		}
		c.NotNull = row[5].(bool)
		all[name].Columns = append(all[name].Columns, c)
	}
	if slices.ContainsFunc(tables, func(r *relation) bool { return all[r.name].Format == 0 }) {
		err = x.adoptConstraints(all, filter)
	}
	return all, err
}

func (x *execution) typeInDuck(expression string) (types.Type, error) {
	described, err := x.conn.Describe(x.ctx, "SELECT "+expression)
	if err != nil {
		return types.Type{}, err
	}
	return described.Columns[0].Type, nil
}

// adoptConstraints gives DuckDB's to the tables that have no definition.
func (x *execution) adoptConstraints(tables map[manifest.Name]*definition, filter string) error {
	rows, err := x.conn.All(x.ctx, `SELECT database_name, schema_name, table_name, constraint_name, lower(constraint_type[1]),
		constraint_column_names, coalesce(expression, ''), coalesce(referenced_table, ''), referenced_column_names
		FROM system.main.duckdb_constraints()`+filter+" AND constraint_type <> 'NOT NULL'")
	texts := func(list any) (texts []string) {
		values, _ := list.([]any)
		for _, value := range values {
			texts = append(texts, value.(string))
		}
		return texts
	}
	for _, row := range rows {
		if d := tables[nameInDuck(row)]; d != nil && d.Format == 0 {
			d.Constraints = append(d.Constraints, pgcatalog.Constraint{
				Name: row[3].(string), Kind: pgcatalog.ConstraintKind(row[4].(string)), Columns: texts(row[5]),
				Check: row[6].(string), References: row[7].(string), ReferencedColumns: texts(row[8]),
			})
		}
	}
	return err
}

// jsonText spells a string as a definition does, so that those which mention it can be found without decoding all.
func jsonText(text string) string {
	spelled, _ := json.Marshal(text)
	return string(spelled)
}
