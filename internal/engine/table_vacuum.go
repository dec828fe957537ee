package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
)

// vacuum only checks its names: DuckDB keeps its statistics up to date and reclaims space by itself.
func (x *execution) vacuum(v *pg.VacuumStmt) (pgwire.Result, error) {
	if v.IsVacuumcmd && x.txn.explicit {
		return nil, errs.New(errs.ActiveTransaction, "VACUUM cannot run inside a transaction block")
	}
	for _, n := range v.Rels {
		r, err := x.need(n.GetVacuumRelation().Relation)
		if err != nil {
			return nil, err
		}
		for _, column := range pgtree.Strings(n.GetVacuumRelation().VaCols) {
			d, err := x.modelOf(r)
			if err != nil {
				return nil, err
			}
			if d.column(column) == nil {
				return nil, noSuchColumn(r, column)
			}
		}
	}
	if v.IsVacuumcmd {
		return done("VACUUM"), nil
	}
	return done("ANALYZE"), nil
}
