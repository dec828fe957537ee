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
		_, err = x.conn.Exec(x.ctx, "CREATE SCHEMA "+duckSchema(c.Schemaname))
		return err
	})
}

func (x *execution) dropSchemas(names []string, ifExists, cascade bool) (pgwire.Result, error) {
	return x.changeCatalog("DROP SCHEMA", func() error {
		known, err := x.relations(x.ctx)
		if err != nil {
			return err
		}
		for _, name := range names {
			switch {
			case known.schemas[name]:
				err = x.dropSchema(name, known, cascade)
			case ifExists:
				x.notice(fmt.Sprintf("schema %q does not exist, skipping", name))
			default:
				err = errs.New(errs.UndefinedSchema, "schema %q does not exist", name)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *execution) dropSchema(schema string, known *relations, cascade bool) error {
	what := "schema " + spellName(schema)
	if schema == defaultSchema {
		return errs.New(errs.DependentObjectsExist, "cannot drop %s because the database needs it", what).
			WithHint("Drop what is in it instead.")
	}
	if datasets := x.engine.datasetsIn(schema); len(datasets) > 0 {
		return stillNeeded(what, datasets).WithHint("Drop each dataset first: unlike a table, it cannot come back in a rollback.")
	}
	var contents []*relation
	for _, r := range known.byName {
		if r.name.Schema == schema && r.kind != kindIndex {
			contents = append(contents, r)
		}
	}
	sortByName(contents)
	if len(contents) > 0 && !cascade {
		return stillNeeded(what, contents)
	}
	above, err := x.dependents(contents...)
	if err != nil {
		return err
	}
	x.announceCascade(slices.Concat(contents, above))
	if err := x.dropAll(above); err != nil {
		return err
	}
	_, err = x.conn.Exec(x.ctx, "DROP SCHEMA IF EXISTS "+duckSchema(schema)+" CASCADE")
	return err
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
