package engine

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/sql"
)

// searchPath is the setting with "$user" filled in.
func (x *execution) searchPath() []string {
	path := slices.Clone(x.settings.Path)
	if i := slices.Index(path, "$user"); i >= 0 {
		path[i] = x.client.User
	}
	return path
}

// currentSchema is the first on the search path that exists, or "".
func (x *execution) currentSchema() (string, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return "", err
	}
	for _, schema := range x.searchPath() {
		if known.schemas[schema] {
			return schema, nil
		}
	}
	return "", nil
}

// find returns the relation that a name means, or nil.
func (x *execution) find(name manifest.Name) (*relation, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	schemas := []string{name.Schema}
	if name.Schema == "" {
		schemas = append([]string{tempSchema, systemSchema}, x.searchPath()...)
	}
	for _, name.Schema = range schemas {
		if system := systemViews[name.Name]; system != nil && (name.Schema == systemSchema || name.Schema == defaultSchema) {
			return &relation{name: name, kind: kindSystem, system: system}, nil
		}
		if pgcatalog.Lookup(name) != nil {
			return &relation{name: name, kind: kindSystem}, nil
		}
		if r := known.byName[name]; r != nil {
			return r, nil
		}
		if r := x.pin(name); r != nil {
			return r, nil
		}
		if r := x.pinIndex(name); r != nil {
			return r, nil
		}
	}
	return nil, nil
}

// pin returns a dataset in the version that the execution saw first, or nil.
func (x *execution) pin(name manifest.Name) *relation {
	r, seen := x.pinned[name]
	if seen {
		return r
	}
	if m, damage := x.pinVersion(name); m != nil || damage != nil {
		r = &relation{name: name, kind: kindDataset, dataset: m, damage: damage}
	}
	if x.pinned == nil {
		x.pinned = map[manifest.Name]*relation{}
	}
	x.pinned[name] = r
	return r
}

func nameOf(table *pg.RangeVar) (manifest.Name, error) {
	if table.Catalogname != "" && table.Catalogname != sql.Database {
		return manifest.Name{}, errs.New(errs.FeatureNotSupported, "cross-database references are not implemented: %q", table.Catalogname).
			WithHint("The database is named %s.", sql.Database)
	}
	if table.Schemaname == pgcatalog.TempSchema {
		return manifest.Name{Schema: tempSchema, Name: table.Relname}, nil
	}
	return manifest.Name{Schema: table.Schemaname, Name: table.Relname}, nil
}

// written spells a name with the parts that the user gave.
func written(name manifest.Name) string {
	return strings.TrimPrefix(name.Schema+"."+name.Name, ".")
}

// findTable is find for a name in a tree.
func (x *execution) findTable(table *pg.RangeVar) (*relation, error) {
	name, err := nameOf(table)
	if err != nil {
		return nil, err
	}
	return x.find(name)
}

// need is findTable for a relation that must exist.
func (x *execution) need(table *pg.RangeVar) (*relation, error) {
	r, err := x.findTable(table)
	if r == nil && err == nil {
		x.catchUp()
		r, err = x.findTable(table)
	}
	if r == nil && err == nil {
		return nil, errs.New(errs.UndefinedTable, "relation %q does not exist", written(manifest.Name{Schema: table.Schemaname, Name: table.Relname})).
			At(x.statement.PositionAt(table.Location))
	}
	return r, err
}

// needDataset finds a dataset, or says what the name is instead.
func (x *execution) needDataset(name manifest.Name) (*relation, error) {
	r, err := x.find(name)
	if r == nil && err == nil {
		x.catchUp()
		r, err = x.find(name)
	}
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		return nil, errs.New(errs.UndefinedTable, "dataset %q does not exist", written(name)).
			WithHint("weft_datasets lists the datasets, and CREATE DATASET makes one.")
	case r.kind != kindDataset:
		return nil, wrongKind(r, kindDataset)
	}
	return r, nil
}

func wrongKind(r *relation, wanted relationKind) *errs.Error {
	article := func(kind relationKind) string {
		if kind == kindIndex {
			return "an index"
		}
		return "a " + string(kind)
	}
	return errs.New(errs.WrongObjectType, "%q is %s, not %s", r.name.Name, article(r.kind), article(wanted))
}

// checkIsTable refuses to change any other kind of relation.
func checkIsTable(r *relation) error {
	switch r.kind {
	case kindTable:
		return nil
	case kindSystem:
		return errs.New(errs.InsufficientPrivilege, "permission denied: %q is part of the system catalog", r.name.Name)
	case kindDataset:
		hint := "Change its source files and run REFRESH DATASET, or copy it with CREATE TABLE ... AS."
		if r.dataset != nil && r.dataset.Source.Owned() {
			hint = "A plain INSERT adds rows to it, and ADD COLUMN in PostgreSQL's dialect adds columns. For any other change, replace it with a query of itself by CREATE OR REPLACE DATASET or STRUCTURE DATASET ... AS."
		}
		return errs.New(errs.WrongObjectType, "cannot change dataset %q", r.name.Name).WithHint("%s", hint)
	}
	return wrongKind(r, kindTable)
}

// point makes a name in a tree the one that DuckDB knows the relation by.
func point(table *pg.RangeVar, r *relation) {
	table.Catalogname, table.Schemaname, table.Inh = r.duckCatalog, r.duckSchema, true
}

// dottedName takes the parts of a relation's name.
func dottedName(parts []string) *pg.RangeVar {
	parts = append([]string{"", ""}, parts...)
	last := len(parts) - 1
	return &pg.RangeVar{Catalogname: parts[last-2], Schemaname: parts[last-1], Relname: parts[last], Location: -1}
}
