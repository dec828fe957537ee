package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/types"
)

// rewriteWith plans a SELECT's CTEs, and returns the scope of its body. A CTE that is an input is
// copied to wherever it is used, so that each use is pruned or rolled up for itself.
func (e *Env) rewriteWith(ctx context.Context, s *pg.SelectStmt, sc scope) (scope, error) {
	clause := s.WithClause
	sc.dependent = sc.dependent || clause.Recursive
	for i, entry := range clause.Ctes {
		cte := entry.GetCommonTableExpr()
		in, err := e.inputOfQuery(ctx, cte.Ctequery.GetSelectStmt())
		if err != nil {
			return sc, err
		}
		if in != nil && !clause.Recursive && e.inline(s, i) {
			e.Shape(cte.Ctequery)
			continue
		}
		uses, _ := e.usesOf(s, i)
		shared := len(uses) > 1 && (pgtree.Contains[*pg.Node_RangeVar](cte.Ctequery) || pgtree.Contains[*pg.Node_RangeFunction](cte.Ctequery))
		before := append(slices.Clone(sc.with), &pg.WithClause{Ctes: clause.Ctes[:i]})
		if err := e.rewriteBelow(ctx, cte.Ctequery, cte.Ctequery, scope{with: before, dependent: sc.dependent || cte.Ctequery.GetSelectStmt() == nil}); err != nil {
			return sc, err
		}
		// A CTE must give the same rows to all its readers, so one that is volatile or writes is run only once.
		// So is one that several read: ties under a LIMIT, or a float sum, may come out otherwise the second time.
		level, _, err := stability.Of(ctx, e.Conn, cte.Ctequery)
		if sc.dependent = sc.dependent || shared || level == stability.Volatile || cte.Ctequery.GetSelectStmt() == nil; err != nil {
			return sc, err
		}
	}
	sc.with = append(slices.Clone(sc.with), clause)
	return sc, nil
}

// usesOf lists the references to a CTE. If it is shadowed, some may be to another of its name.
func (e *Env) usesOf(s *pg.SelectStmt, index int) (uses []*pg.Node, shadowed bool) {
	ctes := s.WithClause.Ctes
	cte := ctes[index].GetCommonTableExpr()
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		if slices.Contains(ctes[:index+1], n) {
			return false
		}
		shadowed = shadowed || n.GetCommonTableExpr() != nil && hasName([]string{cte.Ctename}, n.GetCommonTableExpr().Ctename)
		if table := n.GetRangeVar(); table != nil && e.bound[n] == nil && table.Schemaname == "" && hasName([]string{cte.Ctename}, table.Relname) {
			uses = append(uses, n)
		}
		return true
	})
	return uses, shadowed
}

// inline copies a CTE to each of its uses, unless those are hard to tell.
func (e *Env) inline(s *pg.SelectStmt, index int) bool {
	cte := s.WithClause.Ctes[index].GetCommonTableExpr()
	uses, shadowed := e.usesOf(s, index)
	if shadowed {
		return false
	}
	for _, use := range uses {
		alias, query := aliasOf(use), pgtree.Clone(cte.Ctequery)
		if len(alias.Colnames) < len(cte.Aliascolnames) {
			alias.Colnames = slices.Concat(alias.Colnames, cte.Aliascolnames[len(alias.Colnames):])
		}
		// An input has one relation, which is its dataset.
		pgtree.Walk(query, func(n *pg.Node) bool {
			if n.GetRangeVar() != nil {
				e.bound[n] = e.bound[e.boundIn(cte.Ctequery)[0]]
			}
			return true
		})
		use.Node = pgtree.Subquery(query, alias).Node
	}
	return true
}

// shareSubqueries makes one tree of equal subqueries that GROUP BY or DISTINCT may have to match. Planned apart, they would differ.
func (q *selection) shareSubqueries(context.Context) error {
	s := q.query
	if len(s.GroupClause)+len(s.DistinctClause) == 0 {
		return nil
	}
	var seen []*pg.Node
	for _, root := range slices.Concat(s.GroupClause, s.DistinctClause, s.TargetList, s.SortClause, s.WindowClause, []*pg.Node{s.HavingClause}) {
		pgtree.Walk(root, func(n *pg.Node) bool {
			if link := n.GetSubLink(); link != nil {
				if i := slices.IndexFunc(seen, func(other *pg.Node) bool { return pgtree.Equal(other, link.Subselect) }); i >= 0 {
					link.Subselect = seen[i]
				} else {
					seen = append(seen, link.Subselect)
				}
			}
			return n.GetSelectStmt() == nil
		})
	}
	return nil
}

// rewriteSubquery plans an item of FROM that is not an input, and hands it the conditions that it can use.
func (e *Env) rewriteSubquery(ctx context.Context, item *fromItem, sc scope) (err error) {
	sub := item.node.GetRangeSubselect()
	s := sub.GetSubquery().GetSelectStmt()
	if s == nil || len(e.boundIn(item.node)) == 0 {
		return nil
	}
	inner := scope{with: sc.with, dependent: sc.dependent || sub.Lateral}
	if s.LimitCount == nil && s.LimitOffset == nil && len(sub.Alias.GetColnames()) == 0 && len(item.conditions) > 0 {
		if s.Larg != nil {
			err = e.pruneUnion(ctx, item, s)
		} else {
			inner.inherited, err = e.inherit(ctx, item, s)
		}
	}
	if err != nil {
		return err
	}
	return e.rewriteSelect(ctx, s, inner)
}

// inherit restates an item's conditions in the terms of its subquery, where they involve only
// columns that follow from single rows: a row that fails them goes only into results that do.
func (e *Env) inherit(ctx context.Context, item *fromItem, s *pg.SelectStmt) (inherited []*pg.Node, err error) {
	whole := &pg.SelectStmt{TargetList: s.TargetList, GroupClause: s.GroupClause}
	mixesRows := len(s.DistinctClause) > 0 && s.DistinctClause[0].Node != nil || pgtree.Contains[*pg.Node_GroupingSet](pgtree.Query(whole))
	pgtree.Walk(pgtree.Query(whole), func(n *pg.Node) bool {
		mixesRows = mixesRows || n.GetFuncCall().GetOver() != nil
		return true
	})
	stars := slices.DeleteFunc(slices.Clone(s.TargetList), func(n *pg.Node) bool { return !isStar(n.GetResTarget().Val) })
	if mixesRows || len(stars) > 1 || len(stars) == 1 && len(stars[0].GetResTarget().Val.GetColumnRef().Fields) == 1 && len(itemsOf(s, nil)) > 1 {
		return nil, nil
	}
	column := func(parts []string) (found *pg.Node) {
		named := slices.IndexFunc(s.TargetList, func(n *pg.Node) bool { return hasName(parts[:1], targetName(n.GetResTarget())) })
		switch star := slices.Index(s.TargetList, firstOf(stars)); {
		case len(parts) > 1 || named >= 0 && star >= 0 && star < named:
			return nil
		case named >= 0 && pgtree.Contains[*pg.Node_ColumnRef](s.TargetList[named]):
			return s.TargetList[named].GetResTarget().Val
		case named < 0 && star >= 0:
			qualifier := pgtree.Strings(stars[0].GetResTarget().Val.GetColumnRef().Fields)
			return pgtree.Column(append(qualifier[:len(qualifier)-1], parts[0])...)
		}
		return nil
	}
	for _, condition := range item.conditions {
		restated := item.substitute(condition, func(name string) bool { return column([]string{name}) != nil }, column)
		if restated == nil {
			continue
		}
		level, _, err := stability.Of(ctx, e.Conn, restated)
		if err != nil {
			return nil, err
		}
		if level == stability.Immutable {
			inherited = append(inherited, restated)
		}
	}
	return inherited, nil
}

func firstOf(nodes []*pg.Node) *pg.Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

// pruneUnion prunes each arm of a UNION by the item's conditions, if all arms are inputs. Only
// columns whose type is the same in every arm count, since the others are cast before they are compared.
func (e *Env) pruneUnion(ctx context.Context, item *fromItem, s *pg.SelectStmt) error {
	var arms []*input
	for queue := []*pg.SelectStmt{s}; len(queue) > 0; {
		arm := queue[0]
		if queue = queue[1:]; arm.Op == pg.SetOperation_SETOP_UNION && arm.LimitCount == nil && arm.LimitOffset == nil && arm.WithClause == nil {
			queue = append([]*pg.SelectStmt{arm.Larg, arm.Rarg}, queue...)
			continue
		}
		in, err := e.inputOfQuery(ctx, arm)
		if in == nil || len(arms) > 0 && len(in.names) != len(arms[0].names) {
			return err
		}
		arms = append(arms, in)
	}
	typeOf := func(in *input, column int) string {
		if field := in.fieldOf(in.exprs[column]); field >= 0 {
			return in.fields[field].Type.String()
		}
		return string(types.Unknown)
	}
	usable := make([]bool, len(arms[0].names))
	for column := range usable {
		usable[column] = !slices.ContainsFunc(arms, func(in *input) bool {
			return typeOf(in, column) == string(types.Unknown) || typeOf(in, column) != typeOf(arms[0], column)
		})
	}
	for _, in := range arms {
		columns := in.columnsIn(in.exprs...)
		in.fromItem, in.names = item, arms[0].names
		for column := range usable {
			if !usable[column] {
				in.exprs[column] = nil
			}
		}
		n, err := in.narrow(ctx)
		if err == nil {
			err = in.scanAs(ctx, in.leaf, n.Filter, columns, string(errNotAggregate))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
