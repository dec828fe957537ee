package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// settleChanges follows the end of a transaction, whose rollback may have taken away a dataset's
// schema or brought back a table whose name a dataset had taken.
func (s *Session) settleChanges(changes []datasetChange) {
	for _, change := range slices.Backward(changes) {
		kind, name := change.subject()
		moved, err := s.engine.settle(change)
		if err != nil {
			s.warn(errs.Warning, fmt.Sprintf("%s %s may be out of reach until the server restarts: %v", kind, spellRelation(name), err))
		} else if moved != name {
			s.warn(errs.Warning, fmt.Sprintf("%s %s is now named %s, since the rollback gave its name back to another relation",
				kind, spellRelation(name), spellRelation(moved)))
		}
	}
}

// settleIndex gives a dataset's index a name of its own, which it returns.
func (e *Engine) settleIndex(name manifest.Name) (manifest.Name, error) {
	owner, exists := e.datasets.IndexOwner(name)
	taken, err := e.storedNames()
	if err != nil || !exists || !taken[name] {
		return name, err
	}
	free := freeName(name, "_index", func(name manifest.Name) bool {
		_, isIndex := e.datasets.IndexOwner(name)
		return taken[name] || isIndex
	})
	return free, e.datasets.RenameIndex(context.Background(), owner, name.Name, free.Name)
}

func freeName(like manifest.Name, suffix string, taken func(manifest.Name) bool) manifest.Name {
	const room = 50
	for n := 1; ; n++ {
		free := manifest.Name{Schema: like.Schema, Name: fmt.Sprint(strings.ToValidUTF8(like.Name[:min(len(like.Name), room)], ""), suffix, n)}
		if !taken(free) {
			return free
		}
	}
}

// settleDatasets does the same at the start, for the transactions that a crash ended.
func (e *Engine) settleDatasets() error {
	taken, err := e.storedNames()
	for _, m := range e.datasets.List() {
		for _, index := range m.Indexes {
			if name := (manifest.Name{Schema: m.Name.Schema, Name: index.Name}); taken[name] {
				e.config.Logger.Warn("an index is hidden by a relation with its name; rename that to reach it", "index", name.String())
			}
		}
		if err == nil && taken[m.Name] && !e.dir.Holds(e.config.Store) {
			// It may be another server's, whose users would lose it.
			e.config.Logger.Warn("a dataset is hidden by a relation with its name; rename that to reach it", "dataset", m.Name.String())
		} else if err == nil && taken[m.Name] {
			var moved manifest.Name
			if moved, err = e.settle(datasetChange{name: m.Name, former: m.Renames.Name}); err == nil {
				e.config.Logger.Warn("a dataset was renamed, since another relation has its name", "from", m.Name.String(), "to", moved.String())
			}
		}
	}
	return err
}

// settle gives a dataset its schema and a name of its own, which it returns.
func (e *Engine) settle(change datasetChange) (manifest.Name, error) {
	kind, name := change.subject()
	if kind == kindIndex {
		return e.settleIndex(name)
	}
	isDataset := func(name manifest.Name) bool {
		m, damage := e.datasets.Get(name)
		return m != nil || damage != nil || slices.Contains(e.datasetsInProgress(), name)
	}
	if !isDataset(name) {
		return name, nil
	}
	if err := e.administer("CREATE SCHEMA IF NOT EXISTS " + duckSchema(name.Schema)); err != nil {
		return name, err
	}
	e.generation.Add(1)
	taken, err := e.storedNames()
	if err != nil || !taken[name] {
		return name, err
	}
	free, inUse := change.former, func(name manifest.Name) bool { return taken[name] || isDataset(name) }
	if free.Name == "" || inUse(free) {
		free = freeName(name, "_dataset", inUse)
	}
	return free, e.datasets.Rename(context.Background(), name, free)
}

// storedNames are those of the tables and views that have been committed.
func (e *Engine) storedNames() (map[manifest.Name]bool, error) {
	rows, err := e.db.All(context.Background(), fmt.Sprintf(`SELECT schema_name, table_name FROM system.main.duckdb_tables() WHERE database_name = %s
		UNION ALL SELECT schema_name, view_name FROM system.main.duckdb_views() WHERE database_name = %[1]s`, types.QuoteText(sql.Database)))
	names := map[manifest.Name]bool{}
	for _, row := range rows {
		names[manifest.Name{Schema: row[0].(string), Name: row[1].(string)}] = true
	}
	return names, err
}
