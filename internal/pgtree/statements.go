package pgtree

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// ChangedTable returns the one table whose rows a statement changes, or nil if it is not that simple.
func ChangedTable(tree *pg.Node) *pg.RangeVar {
	if slices.ContainsFunc(WithClauseOf(tree).GetCtes(), func(cte *pg.Node) bool { return cte.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil }) {
		return nil
	}
	return TargetOf(tree)
}

// TargetOf returns the table that an INSERT, UPDATE, DELETE, MERGE or COPY names, or nil.
func TargetOf(tree *pg.Node) *pg.RangeVar {
	return cmp.Or(tree.GetInsertStmt().GetRelation(), tree.GetUpdateStmt().GetRelation(), tree.GetDeleteStmt().GetRelation(),
		tree.GetMergeStmt().GetRelation(), tree.GetCopyStmt().GetRelation())
}

// WithClauseOf returns the WITH of a query or of a change of rows, or nil.
func WithClauseOf(tree *pg.Node) *pg.WithClause {
	return cmp.Or(tree.GetSelectStmt().GetWithClause(), tree.GetInsertStmt().GetWithClause(), tree.GetUpdateStmt().GetWithClause(),
		tree.GetDeleteStmt().GetWithClause(), tree.GetMergeStmt().GetWithClause())
}
