package engine

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

func duckSchema(name string) string { return sql.Database + "." + types.QuoteName(name) }

func (x *execution) createSchema(c *pg.CreateSchemaStmt) (pgwire.Result, error) {
	if c.Schemaname == "" || len(c.SchemaElts) > 0 {
		return nil, errs.New(errs.FeatureNotSupported, "CREATE SCHEMA takes a name and nothing more").
			WithHint("Create what is in it with statements of their own.")
	}
	if name := types.FoldName(c.Schemaname); strings.HasPrefix(name, "pg_") || name == "information_schema" || name == "main" {
		return nil, errs.New(errs.ReservedName, "unacceptable schema name %q", c.Schemaname).
			WithHint("The names main, information_schema and pg_* are kept for the system.")
	}
	return x.changeCatalog("CREATE SCHEMA", func() error {
		known, err := x.relations(x.ctx)
		switch {
		case err != nil:
			return err
		case known.schemas[c.Schemaname] && c.IfNotExists:
			x.notify(pgwire.Notice{Code: errs.DuplicateSchema, Message: fmt.Sprintf("schema %q already exists, skipping", c.Schemaname)})
			return nil
		case known.schemas[c.Schemaname]:
			return errs.New(errs.DuplicateSchema, "schema %q already exists", c.Schemaname)
		}
		for other := range known.schemas {
			if differInCase(other, c.Schemaname) {
				return onlyCase(other, c.Schemaname)
			}
		}
		if c.Authrole != nil {
			if err := x.checkOwner(c.Authrole); err != nil {
				return err
			}
		}
		return x.define("CREATE SCHEMA " + duckSchema(c.Schemaname))
	})
}

func (x *execution) needSchema(name string) error {
	known, err := x.relations(x.ctx)
	if err == nil && !known.schemas[name] {
		err = errs.New(errs.UndefinedSchema, "schema %q does not exist", name)
	}
	return err
}

func (x *execution) dropSchemas(names []string, ifExists, cascade bool) (pgwire.Result, error) {
	return x.changeCatalog("DROP SCHEMA", func() error {
		var datasets []*relation
		for _, name := range names {
			err := x.needSchema(name)
			if errs.Has(err, errs.UndefinedSchema) {
				err = x.skipIf(ifExists, err)
			} else if err == nil {
				within := x.engine.datasetsIn(name)
				datasets, err = append(datasets, within...), x.dropSchema(name, within, cascade)
			}
			if err != nil {
				return err
			}
		}
		// They go last, since no rollback brings a dataset back.
		return x.dropAll(datasets)
	})
}

// dropSchema leaves the schema's datasets to the caller.
func (x *execution) dropSchema(schema string, datasets []*relation, cascade bool) error {
	what := "schema " + types.SpellName(schema)
	if schema == defaultSchema {
		return errs.New(errs.DependentObjectsExist, "cannot drop %s because the database needs it", what).
			WithHint("Drop what is in it instead.")
	}
	for i, listed := range datasets {
		if datasets[i] = x.pin(listed.name); datasets[i] == nil {
			return stillNeeded(what, []*relation{listed}).WithHint("Wait for the job that is making it, or cancel that.")
		}
	}
	known, err := x.relations(x.ctx)
	if err != nil {
		return err
	}
	stored := known.where(func(r *relation) bool { return r.name.Schema == schema && r.kind != kindIndex })
	contents := slices.Concat(stored, datasets)
	if len(contents) > 0 && !cascade {
		return stillNeeded(what, contents)
	}
	above, err := x.dependents(contents...)
	if err != nil {
		return err
	}
	x.announceCascade(slices.Concat(contents, above))
	if err := x.dropStored(slices.Concat(above, stored, []*relation{notesHolder(notesOnSchema(schema))})); err != nil {
		return err
	}
	return x.define("DROP SCHEMA IF EXISTS " + duckSchema(schema) + " CASCADE")
}

func (e *Engine) datasetsIn(schema string) []*relation {
	names := e.datasetsInProgress()
	for _, m := range e.datasets.List() {
		names = append(names, m.Name)
	}
	var found []*relation
	for _, name := range names {
		if name.Schema == schema {
			found = append(found, &relation{name: name, kind: kindDataset})
		}
	}
	sortByName(found)
	return slices.CompactFunc(found, func(a, b *relation) bool { return a.name == b.name })
}
