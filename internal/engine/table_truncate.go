package engine

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

func (x *execution) truncate(t *pg.TruncateStmt) (pgwire.Result, error) {
	return x.changeCatalog("TRUNCATE TABLE", func() error {
		known, err := x.relations(x.ctx)
		if err != nil {
			return err
		}
		var named []*relation
		for _, name := range t.Relations {
			table, err := x.need(name.GetRangeVar())
			if err == nil {
				err = x.checkChange(table)
			}
			if named = append(named, table); err != nil {
				return err
			}
		}
		tables := known.referrersFirst(named)
		if others := outside(tables, named); len(others) > 0 && t.Behavior != pg.DropBehavior_DROP_CASCADE {
			return errs.New(errs.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
				WithHint("Truncate %s at the same time, or use TRUNCATE ... CASCADE.", listOf(others))
		}
		if err := x.empty(tables, known); err != nil || !t.RestartSeqs {
			return err
		}
		for _, table := range tables {
			if err := x.restartSequences(table, known); err != nil {
				return err
			}
		}
		return nil
	})
}

// empty makes tables with foreign keys anew, since DuckDB still finds the rows that a transaction has deleted from a referrer.
func (x *execution) empty(referrersFirst []*relation, known *relations) error {
	if !slices.ContainsFunc(referrersFirst, func(r *relation) bool { return len(known.referrersOf(r)) > 0 }) {
		for _, table := range referrersFirst {
			if err := x.define("DELETE FROM " + table.duckName()); err != nil {
				return err
			}
		}
		return nil
	}
	drafts, err := x.redraftAll(referrersFirst)
	if err != nil {
		return err
	}
	for _, t := range drafts {
		if err := t.setIndexesAside(); err != nil {
			return err
		}
		if err := x.define("DROP TABLE " + t.table.duckName()); err != nil {
			return err
		}
	}
	for _, t := range slices.Backward(drafts) {
		if err := t.create(); err != nil {
			return err
		}
	}
	return nil
}

// restartSequences takes effect at once, so it is refused where a rollback could leave rows with numbers that will be given out again.
func (x *execution) restartSequences(table *relation, known *relations) error {
	for _, sequence := range ownedSequences(table, decodeDefinition(table.comment).Columns) {
		if x.txn.explicit {
			return errs.New(errs.ActiveTransaction, "RESTART IDENTITY cannot run inside a transaction block").WithHint("A sequence cannot be rolled back.")
		}
		start := sequenceDefinition(known.byName[sequence.name]).Sequence.Start
		if err := x.define(fmt.Sprintf("SELECT setval(%s, %d, false)", types.QuoteText(sequence.duckName()), start)); err != nil {
			return err
		}
	}
	return nil
}
