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

// dropStored drops relations that DuckDB keeps, with what belongs to them.
func (x *execution) dropStored(list []*relation) error {
	known, err := x.relations(x.ctx)
	if err != nil {
		return err
	}
	ordered := known.referrersFirst(list)
	if others := outside(ordered, list); len(others) > 0 {
		return stillNeeded(listOf(list), others).WithHint("Drop their foreign keys first: CASCADE does not.")
	}
	sequences := slices.DeleteFunc(slices.Clone(ordered), func(r *relation) bool { return r.kind != kindSequence })
	for _, r := range append(outside(ordered, sequences), sequences...) {
		if err := x.dropOne(r); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) dropOne(r *relation) error {
	if err := x.authorizeChange(r); err != nil {
		return err
	}
	if err := x.define("DROP " + string(r.kind) + " IF EXISTS " + r.duckName()); err != nil || r.kind != kindTable {
		return err
	}
	return x.dropOwned(r, decodeDefinition(r.comment).Columns...)
}

// ownedSequences returns the sequences of a table's serial and identity columns.
func ownedSequences(table *relation, columns []pgcatalog.Column) (owned []*relation) {
	for _, c := range columns {
		if c.Sequence != "" {
			owned = append(owned, placed(manifest.Name{Schema: table.name.Schema, Name: c.Sequence}, kindSequence))
		}
	}
	return owned
}

func (x *execution) dropOwned(table *relation, columns ...pgcatalog.Column) error {
	for _, sequence := range ownedSequences(table, columns) {
		if err := x.dropOne(sequence); err != nil {
			return err
		}
	}
	return nil
}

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
		for _, table := range tables {
			if err := x.define("DELETE FROM " + table.duckName()); err != nil {
				return err
			}
			if t.RestartSeqs {
				if err := x.restartSequences(table, known); err != nil {
					return err
				}
			}
		}
		return nil
	})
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
