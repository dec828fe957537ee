package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
)

// runDefinition runs any other statement that defines or maintains relations, such as COMMENT.
func (x *execution) runDefinition(tree *pg.Node) (pgwire.Result, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_CommentStmt:
		return x.comment(n.CommentStmt)
	case *pg.Node_CreateSeqStmt:
		return x.createSequence(n.CreateSeqStmt)
	case *pg.Node_VacuumStmt:
		return x.vacuum(n.VacuumStmt)
	case *pg.Node_LockStmt:
		return x.lockTables(n.LockStmt)
	case *pg.Node_ConstraintsSetStmt:
		return x.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_AlterOwnerStmt:
		if a := n.AlterOwnerStmt; a.ObjectType == pg.ObjectType_OBJECT_SCHEMA {
			if err := x.needSchema(a.Object.GetString_().GetSval()); err != nil {
				return nil, err
			}
			return done("ALTER SCHEMA"), x.checkOwner(a.Newowner)
		}
	}
	return nil, x.unsupported()
}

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
