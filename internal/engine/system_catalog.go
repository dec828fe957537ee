package engine

import (
	"cmp"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/sql"
)

// catalogState is what a session keeps for the catalog.
type catalogState struct {
	// settled is the engine's generation when the session was last seen outside a transaction.
	settled uint64
	// asker is the latest execution to ask about the catalog, and shown what it was shown.
	asker *execution
	shown *pgcatalog.Session
	// setter is the latest execution to call set_config, and pending what that has set.
	setter  *execution
	pending *pendingSettings
	// storing is set while an expression is lowered that a table will keep.
	storing bool
	// usesOnCommit is set once the session has made a table that a commit drops or empties.
	usesOnCommit bool
}

// readCatalog replaces a name of pg_catalog or information_schema by its rows.
func (r *resolver) readCatalog(n *pg.Node, found *relation, alias *pg.Alias) (err error) {
	table := pgcatalog.Lookup(found.name)
	var rows [][]any
	if !r.shapeOnly {
		if rows, err = table.Rows(r.catalogSession()); err != nil {
			return err
		}
	}
	columns := table.Columns
	// Lowering has no hidden columns, so only a statement that names this one gets it.
	if strings.Contains(r.statement.Text, "tableoid") {
		columns, rows = table.WithTableOID(rows)
	}
	n.Node = r.readRows(columns, rows, alias).Node
	return nil
}

// catalogSession gives all of a statement one snapshot.
func (x *execution) catalogSession() *pgcatalog.Session {
	if x.catalog.asker == x {
		return x.catalog.shown
	}
	s := &pgcatalog.Session{
		Database: sql.Database, SearchPath: x.searchPath(), Snapshot: sync.OnceValues(x.catalogSnapshot),
		Settings: func() []pgcatalog.Setting { return x.settings.List(x.startSettings) }, Cursors: x.listCursors, RowCounts: sync.OnceValues(x.tableSizes), Zones: x.listZones, OnClose: x.onClose,
		Activity: pgcatalog.Activity{
			PID: int64(x.client.ProcessID), Application: x.settings.Get("application_name"), Query: x.statement.Text, QueryStarted: x.started,
		},
	}
	for _, u := range x.engine.users.List() {
		if s.Users = append(s.Users, pgcatalog.User{Name: u.Name, OID: u.OID, Superuser: u.Superuser, Login: u.Login}); u.OID == x.userID {
			s.User = s.Users[len(s.Users)-1]
		}
	}
	x.catalog.asker, x.catalog.shown = x, s
	x.onClose(func() { x.catalog.asker, x.catalog.shown = nil, nil })
	return s
}

func (x *execution) listZones() ([][]any, error) {
	return x.conn.All(x.ctx, "SELECT name, abbrev, utc_offset, is_dst FROM system.main.pg_timezone_names()")
}

func (x *execution) tableSizes() (map[manifest.Name]int64, error) {
	rows, err := x.conn.All(x.ctx, "SELECT database_name, schema_name, table_name, estimated_size FROM system.main.duckdb_tables()")
	counts := map[manifest.Name]int64{}
	for _, row := range rows {
		counts[listedName(nameInDuck(row))], _ = row[3].(int64)
	}
	return counts, err
}

// listedName is a relation's name as the catalog shows it.
func listedName(name manifest.Name) manifest.Name {
	if name.Schema == tempSchema {
		name.Schema = pgcatalog.TempSchema
	}
	return name
}

// catalogSnapshot is good for as long as the relations are, and the datasets stay of one generation.
type catalogSnapshot struct {
	*pgcatalog.Snapshot
	datasets uint64
}

func (x *execution) catalogSnapshot() (*pgcatalog.Snapshot, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	generation := x.engine.datasets.Generation()
	if cached := known.snapshot.Load(); cached != nil && cached.datasets == generation {
		return cached.Snapshot, nil
	}
	listed, err := x.listStored(known)
	if err != nil {
		return nil, err
	}
	for _, m := range x.engine.datasets.List() {
		r := listing(m.Name, pgcatalog.KindTable, decodeDefinition(known.notes[notesOnDataset(m)]).notes)
		r.Identity, r.Columns = m.ID, pgcatalog.PlainColumns(m.Columns)
		indexes, stored := listDatasetIndexes(m, known), m.StoredBytes()
		for _, index := range indexes {
			stored -= index.Bytes
		}
		r.ReadOnly, r.Rows, r.Bytes = true, m.Rows(), cmp.Or(stored, m.SourceBytes())
		for _, option := range datasets.KeyOptions(m) {
			r.Options = append(r.Options, option)
		}
		listed = append(append(listed, r), indexes...)
	}
	for name, view := range systemViews {
		r := listing(manifest.Name{Schema: systemSchema, Name: name}, pgcatalog.KindView, notes{})
		r.Columns = pgcatalog.PlainColumns(view.columns)
		listed = append(listed, r)
	}
	var schemas []*pgcatalog.Schema
	for name := range known.schemas {
		schemas = append(schemas, &pgcatalog.Schema{Name: name, Comment: decodeDefinition(known.notes[notesOnSchema(name)]).Comment})
	}
	if x.hasTemporaries {
		schemas = append(schemas, &pgcatalog.Schema{Name: pgcatalog.TempSchema})
	}
	snapshot := pgcatalog.NewSnapshot(schemas, listed, x.engine.addons.routines())
	known.snapshot.Store(&catalogSnapshot{snapshot, generation})
	return snapshot, nil
}

func listing(name manifest.Name, kind pgcatalog.Kind, n notes) *pgcatalog.Relation {
	return &pgcatalog.Relation{
		Name: listedName(name), Kind: kind, Identity: cmp.Or(n.ID, name.String()), Comment: n.Comment, Comments: n.Comments,
	}
}

// listStored describes the relations that DuckDB keeps.
func (x *execution) listStored(known *relations) (listed []*pgcatalog.Relation, _ error) {
	tables, err := x.defineTables(known.where(func(r *relation) bool { return r.kind == kindTable }))
	if err != nil {
		return nil, err
	}
	for name, r := range known.byName {
		var entry *pgcatalog.Relation
		switch r.kind {
		case kindTable:
			d := tables[name]
			entry = listing(name, pgcatalog.KindTable, d.notes)
			entry.Columns, entry.Constraints, entry.Unlogged = d.Columns, d.Constraints, d.Unlogged
		case kindIndex:
			d := indexDefinition(r)
			entry = listing(name, pgcatalog.KindIndex, d.notes)
			entry.Index = d.Index
		case kindSequence:
			d := sequenceDefinition(r)
			entry = listing(name, pgcatalog.KindSequence, d.notes)
			entry.Sequence = d.Sequence
		default:
			if entry = x.listView(r); x.ctx.Err() != nil {
				return nil, x.ctx.Err()
			}
		}
		listed = append(listed, entry)
	}
	return listed, nil
}

// listView leaves out what cannot be told of a view that no longer works, so that the rest can still be listed.
func (x *execution) listView(r *relation) *pgcatalog.Relation {
	entry := listing(r.name, pgcatalog.KindView, r.view.Notes)
	columns, _ := x.viewColumns(r)
	reads, _ := x.readsOf(r)
	entry.Columns = pgcatalog.PlainColumns(columns)
	entry.Query, _ = x.definitionOf(r)
	for _, read := range reads {
		entry.Reads = append(entry.Reads, listedName(read.name))
	}
	return entry
}
