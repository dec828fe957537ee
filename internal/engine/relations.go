package engine

import (
	"context"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const (
	defaultSchema = "public"
	tempSchema    = "pg_temp"
	systemSchema  = "pg_catalog"
)

// relationKind is worded for messages.
type relationKind string

const (
	kindTable    relationKind = "table"
	kindView     relationKind = "view"
	kindIndex    relationKind = "index"
	kindDataset  relationKind = "dataset"
	kindSequence relationKind = "sequence"
	kindSystem   relationKind = "system view"
)

// relation is anything that has a name in a schema.
type relation struct {
	name manifest.Name
	kind relationKind
	// duckCatalog and duckSchema are where DuckDB keeps it, if it does.
	duckCatalog, duckSchema string

	view   *view
	system *systemView
	// A dataset has its manifest, or else the reason why that cannot be read.
	dataset *manifest.Manifest
	damage  error
}

// placed returns a relation that DuckDB keeps, or is about to.
func placed(name manifest.Name, kind relationKind) *relation {
	if name.Schema == tempSchema {
		return &relation{name: name, kind: kind, duckCatalog: "temp", duckSchema: "main"}
	}
	return &relation{name: name, kind: kind, duckCatalog: sql.Database, duckSchema: name.Schema}
}

func (r *relation) duckName() string {
	return types.QuoteName(r.duckCatalog) + "." + types.QuoteName(r.duckSchema) + "." + types.QuoteName(r.name.Name)
}

// String names the relation for a message.
func (r *relation) String() string { return string(r.kind) + " " + spellRelation(r.name) }

// spellRelation writes a name as a query would under the default search path.
func spellRelation(name manifest.Name) string {
	if name.Schema == defaultSchema || name.Schema == tempSchema || name.Schema == "" {
		return spellName(name.Name)
	}
	return spellName(name.Schema) + "." + spellName(name.Name)
}

// relations is a copy of DuckDB's catalog, so that resolving a name costs no query. It is never changed.
type relations struct {
	// generation is the engine's count of catalog changes from just before the copy was made.
	generation uint64
	schemas    map[string]bool
	byName     map[manifest.Name]*relation
}

// relations returns the current copy. Sessions share one unless they see something of their own.
func (s *Session) relations(ctx context.Context) (*relations, error) {
	generation := s.engine.generation.Load()
	if s.known != nil && s.known.generation == generation {
		return s.known, nil
	}
	ordinary := !s.hasTemporaries && !s.txn.changedCatalog
	if shared := s.engine.relations.Load(); ordinary && shared != nil && shared.generation == generation {
		return shared, nil
	}
	loaded, err := s.loadRelations(ctx, generation)
	if err != nil {
		return nil, err
	}
	if s.known = loaded; ordinary && !s.txn.begun {
		s.engine.relations.Store(loaded)
	}
	return loaded, nil
}

const listRelations = `
SELECT 'table', database_name, schema_name, table_name, '' FROM system.main.duckdb_tables()
UNION ALL SELECT 'view', database_name, schema_name, view_name, coalesce(comment, '') FROM system.main.duckdb_views()
UNION ALL SELECT 'index', database_name, schema_name, index_name, '' FROM system.main.duckdb_indexes()
UNION ALL SELECT 'schema', database_name, schema_name, '', '' FROM system.main.duckdb_schemas() WHERE NOT internal`

func (s *Session) loadRelations(ctx context.Context, generation uint64) (*relations, error) {
	rows, err := s.conn.All(ctx, listRelations)
	if err != nil {
		return nil, err
	}
	all := &relations{generation: generation, schemas: map[string]bool{}, byName: map[manifest.Name]*relation{}}
	for _, row := range rows {
		r := &relation{kind: relationKind(row[0].(string)), duckCatalog: row[1].(string), duckSchema: row[2].(string)}
		r.name = manifest.Name{Schema: r.duckSchema, Name: row[3].(string)}
		switch {
		case r.kind == "schema":
			all.schemas[r.duckSchema] = true
			continue
		case r.duckCatalog == "temp":
			r.name.Schema = tempSchema
		case r.duckCatalog == "system":
			if r.kind = kindSystem; r.duckSchema == "main" {
				r.name.Schema = systemSchema
			}
		}
		if r.kind == kindView {
			r.view = decodeView(row[4].(string))
		}
		all.byName[r.name] = r
	}
	return all, nil
}
