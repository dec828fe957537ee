package engine

import (
	"context"
	"strings"
	"sync/atomic"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const (
	defaultSchema = pgcatalog.PublicSchema
	tempSchema    = "pg_temp"
	systemSchema  = pgcatalog.SystemSchema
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

	// comment is DuckDB's, in which Weft keeps a definition. An index has its table's name too.
	comment, table string
	// columns caches a table's.
	columns atomic.Pointer[[]types.Column]

	view   *view
	system *systemView
	// A dataset has its manifest, or else the reason why that cannot be read.
	dataset *manifest.Manifest
	damage  error
	// index is set for an index of a dataset.
	index *datasetIndex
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
		return types.SpellName(name.Name)
	}
	return types.SpellName(name.Schema) + "." + types.SpellName(name.Name)
}

// relations is a copy of DuckDB's catalog, so that resolving a name costs no query. Only its caches change.
type relations struct {
	// generation is the engine's count of catalog changes from just before the copy was made.
	generation uint64
	schemas    map[string]bool
	byName     map[manifest.Name]*relation
	// notes has the comments of the views in notesSchema, by name.
	notes map[string]string
	// guards are the indexes that back keys, and have no name in a schema.
	guards   []*relation
	snapshot atomic.Pointer[catalogSnapshot]
}

// relations returns the current copy. Sessions share one unless they see something of their own.
func (s *Session) relations(ctx context.Context) (*relations, error) {
	generation := s.engine.generation.Load()
	if !s.txn.begun {
		s.catalog.settled = generation
	}
	if s.known != nil && s.known.generation == generation {
		return s.known, nil
	}
	// A transaction does not see what has been committed since it began.
	ordinary := !s.hasTemporaries && !s.txn.changedCatalog && s.catalog.settled == generation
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
SELECT 'table', database_name, schema_name, table_name, coalesce(comment, ''), '' FROM system.main.duckdb_tables()
UNION ALL SELECT 'view', database_name, schema_name, view_name, coalesce(comment, ''), '' FROM system.main.duckdb_views() WHERE NOT internal
UNION ALL SELECT 'index', database_name, schema_name, index_name, coalesce(comment, sql, ''), table_name FROM system.main.duckdb_indexes()
UNION ALL SELECT 'sequence', database_name, schema_name, sequence_name, coalesce(comment, ''), '' FROM system.main.duckdb_sequences()
UNION ALL SELECT 'schema', database_name, schema_name, '', '', '' FROM system.main.duckdb_schemas() WHERE NOT internal`

func (s *Session) loadRelations(ctx context.Context, generation uint64) (*relations, error) {
	rows, err := s.conn.All(ctx, listRelations)
	if err != nil {
		return nil, err
	}
	all := &relations{generation: generation, schemas: map[string]bool{}, byName: map[manifest.Name]*relation{}, notes: map[string]string{}}
	for _, row := range rows {
		r := &relation{
			kind: relationKind(row[0].(string)), duckCatalog: row[1].(string), duckSchema: row[2].(string),
			name: nameInDuck(row[1:]), comment: row[4].(string), table: row[5].(string),
		}
		switch {
		case r.name.Schema == notesSchema:
			all.notes[r.name.Name] = r.comment
		case r.kind == "schema":
			all.schemas[r.duckSchema] = true
		case r.kind == kindIndex && strings.HasPrefix(r.name.Name, guardPrefix):
			all.guards = append(all.guards, r)
		case r.kind == kindView:
			r.view, all.byName[r.name] = decodeView(r.comment), r
		default:
			all.byName[r.name] = r
		}
	}
	return all, nil
}

// nameInDuck reads the database, the schema and the name that a row starts with.
func nameInDuck(row []any) manifest.Name {
	if row[0] == "temp" {
		return manifest.Name{Schema: tempSchema, Name: row[2].(string)}
	}
	return manifest.Name{Schema: row[1].(string), Name: row[2].(string)}
}

// where returns the relations that keep accepts, by name.
func (known *relations) where(keep func(*relation) bool) (found []*relation) {
	for _, r := range known.byName {
		if keep(r) {
			found = append(found, r)
		}
	}
	sortByName(found)
	return found
}

// relationKinds are those that a statement such as DROP or COMMENT can name.
var relationKinds = map[pg.ObjectType]relationKind{
	pg.ObjectType_OBJECT_TABLE: kindTable, pg.ObjectType_OBJECT_VIEW: kindView, pg.ObjectType_OBJECT_INDEX: kindIndex,
	pg.ObjectType_OBJECT_SEQUENCE: kindSequence,
}
