package pgtree

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// NameVisitor is told of each name in a tree that refers to something outside it.
type NameVisitor interface {
	// Read gets a RangeVar node that no CTE shadows. It may replace the node.
	Read(n *pg.Node) error
	// Write gets the target of an INSERT, UPDATE, DELETE or MERGE, which no CTE can shadow.
	Write(target *pg.RangeVar) error
	// Call gets each call of a function.
	Call(function *pg.FuncCall) error
}

// VisitNames walks a tree with PostgreSQL's scoping of CTEs.
func VisitNames(tree *pg.Node, visitor NameVisitor) error {
	w := scopeWalker{visitor: visitor}
	w.node(tree)
	return w.err
}

type scopeWalker struct {
	visitor NameVisitor
	ctes    []string
	err     error
}

func (w *scopeWalker) node(n *pg.Node) {
	if w.err != nil {
		return
	}
	switch t := n.Node.(type) {
	case *pg.Node_RangeVar:
		if t.RangeVar.Schemaname != "" || !slices.Contains(w.ctes, t.RangeVar.Relname) {
			w.err = w.visitor.Read(n)
		}
	case *pg.Node_FuncCall:
		if Children(n, w.node); w.err == nil {
			w.err = w.visitor.Call(t.FuncCall)
		}
	case *pg.Node_SelectStmt:
		w.query(t.SelectStmt)
	case *pg.Node_InsertStmt:
		w.change(t.InsertStmt, t.InsertStmt.Relation, &t.InsertStmt.WithClause)
	case *pg.Node_UpdateStmt:
		w.change(t.UpdateStmt, t.UpdateStmt.Relation, &t.UpdateStmt.WithClause)
	case *pg.Node_DeleteStmt:
		w.change(t.DeleteStmt, t.DeleteStmt.Relation, &t.DeleteStmt.WithClause)
	case *pg.Node_MergeStmt:
		w.change(t.MergeStmt, t.MergeStmt.Relation, &t.MergeStmt.WithClause)
	case *pg.Node_LockingClause:
		// FOR UPDATE OF names aliases, not relations.
	default:
		Children(n, w.node)
	}
}

func (w *scopeWalker) query(s *pg.SelectStmt) {
	w.with(&s.WithClause, func() {
		if s.Larg == nil {
			Within(s, w.node)
			return
		}
		// Each arm may have a WITH of its own.
		w.query(s.Larg)
		w.query(s.Rarg)
		Within(&pg.SelectStmt{SortClause: s.SortClause, LimitCount: s.LimitCount, LimitOffset: s.LimitOffset}, w.node)
	})
}

func (w *scopeWalker) change(statement any, target *pg.RangeVar, with **pg.WithClause) {
	w.err = w.visitor.Write(target)
	w.with(with, func() { Within(statement, w.node) })
}

// with walks the CTEs, then the body with them in scope. A CTE sees those before it, or under
// RECURSIVE all of them. The clause is detached meanwhile, so that the body's walk skips it.
func (w *scopeWalker) with(slot **pg.WithClause, body func()) {
	clause, outer := *slot, len(w.ctes)
	if clause.GetRecursive() {
		for _, cte := range clause.Ctes {
			w.ctes = append(w.ctes, cte.GetCommonTableExpr().Ctename)
		}
	}
	for _, cte := range clause.GetCtes() {
		w.node(cte)
		w.ctes = append(w.ctes, cte.GetCommonTableExpr().Ctename)
	}
	*slot = nil
	body()
	*slot, w.ctes = clause, w.ctes[:outer]
}
