package engine

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// place chooses the schema of a new relation, and returns what has the name already, if anything does.
func (x *execution) place(name manifest.Name, temporary bool) (manifest.Name, *relation, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return name, nil, err
	}
	switch {
	case temporary && name.Schema != "" && name.Schema != tempSchema:
		err = errs.New(errs.InvalidDefinition, "cannot create temporary relation in non-temporary schema")
	case temporary || name.Schema == tempSchema:
		name.Schema, x.hasTemporaries = tempSchema, true
	case name.Schema == "":
		if name.Schema, err = x.currentSchema(); name.Schema == "" && err == nil {
			err = errs.New(errs.UndefinedSchema, "no schema has been selected to create in").
				WithHint("Name a schema, or put one that exists in search_path.")
		}
	case name.Schema == systemSchema || name.Schema == pgcatalog.InformationSchema:
		err = errs.New(errs.InsufficientPrivilege, "permission denied to create %q", written(name)).WithHint("Choose another schema.")
	case !known.schemas[name.Schema]:
		err = errs.New(errs.UndefinedSchema, "schema %q does not exist", name.Schema).WithHint("CREATE SCHEMA makes one.")
	}
	if err == nil && systemViews[name.Name] != nil {
		err = errs.New(errs.ReservedName, "%q is the name of a system view", name.Name).WithHint("Choose another name.")
	}
	if err != nil {
		return name, nil, err
	}
	existing, err := x.find(name)
	if existing == nil && x.engine.datasets.IndexInProgress(name) {
		existing = &relation{name: name, kind: kindIndex}
	}
	return name, existing, err
}

// placeTable is place for a table or a view, which also cannot take a name that a job is about to.
func (x *execution) placeTable(table *pg.RangeVar) (manifest.Name, *relation, error) {
	name, err := nameOf(table)
	if err != nil {
		return name, nil, err
	}
	name, existing, err := x.place(name, table.Relpersistence == "t")
	if err == nil && existing == nil && slices.Contains(x.engine.datasetsInProgress(), name) {
		existing = &relation{name: name, kind: kindDataset}
	}
	if err == nil && existing == nil {
		err = x.checkCase(name)
	}
	return name, existing, err
}

// checkCase refuses a name that DuckDB would take for that of another relation.
func (x *execution) checkCase(name manifest.Name) error {
	known, err := x.relations(x.ctx)
	if err != nil {
		return err
	}
	for other := range known.byName {
		if other.Schema == name.Schema && differInCase(other.Name, name.Name) {
			return onlyCase(other.Name, name.Name)
		}
	}
	return nil
}

func differInCase(a, b string) bool {
	return a != b && len(a) == len(b) && types.FoldName(a) == types.FoldName(b)
}

func onlyCase(a, b string) error {
	return errs.New(errs.FeatureNotSupported, "the names %q and %q differ only in case", a, b).WithHint("Choose another name.")
}

func alreadyExists(r *relation) error {
	return errs.New(errs.DuplicateTable, "relation %q already exists", r.name.Name).
		WithHint("Choose another name, or drop the %s first.", r.kind)
}

// claimAs returns the place of a new relation, or nil if IF NOT EXISTS leaves nothing to do.
func (x *execution) claimAs(kind relationKind, table *pg.RangeVar, ifNotExists bool) (*relation, error) {
	name, existing, err := x.placeTable(table)
	if err != nil {
		return nil, err
	}
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	if existing == nil && known.keyedBy(name) != nil {
		existing = placed(name, kindIndex)
	}
	switch {
	case existing != nil && ifNotExists:
		x.noticeExists(existing)
		return nil, nil
	case existing != nil:
		return nil, alreadyExists(existing)
	}
	r := placed(name, kind)
	if err := x.authorizeChange(r); err != nil {
		return nil, err
	}
	return r, nil
}

// claim reports whether a name is free for a table.
func (x *execution) claim(table *pg.RangeVar, ifNotExists bool) (bool, error) {
	r, err := x.claimAs(kindTable, table, ifNotExists)
	return r != nil, err
}

func (x *execution) noticeExists(r *relation) {
	x.notify(pgwire.Notice{Code: errs.DuplicateTable, Message: fmt.Sprintf("relation %q already exists, skipping", r.name.Name)})
}
