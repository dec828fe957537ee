package engine

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// commitAction is what a commit does to a temporary table.
type commitAction string

const dropOnCommit, emptyOnCommit commitAction = "drop", "empty"

var commitActions = map[pg.OnCommitAction]commitAction{
	pg.OnCommitAction_ONCOMMIT_DROP: dropOnCommit, pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: emptyOnCommit,
}

// obeyOnCommit drops or empties the temporary tables that ask for it. That waits for the next transaction's
// first statement, which is the first that could tell.
func (x *execution) obeyOnCommit() error {
	if !x.catalog.usesOnCommit || x.txn.queried || x.txn.begun || x.txn.failed {
		return nil
	}
	known, err := x.relations(x.ctx)
	if err != nil {
		return err
	}
	tables := known.where(func(r *relation) bool {
		return r.name.Schema == tempSchema && strings.Contains(r.comment, `"on_commit":`)
	})
	x.catalog.usesOnCommit = len(tables) > 0
	for _, table := range tables {
		switch decodeDefinition(table.comment).OnCommit {
		case emptyOnCommit:
			err = x.define("DELETE FROM " + table.duckName())
		case dropOnCommit:
			var above []*relation
			if above, err = x.dependents(table); err == nil {
				err = x.dropStored(append(above, table))
			}
			x.known = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}
