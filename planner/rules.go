package planner

import (
	"context"
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// rewriteSelect plans one SELECT by these rules, in order.
func (e *Env) rewriteSelect(ctx context.Context, s *pg.SelectStmt, sc scope) error {
	if len(e.boundIn(pgtree.Query(s))) == 0 {
		return nil
	}
	q := &selection{Env: e, query: s, scope: sc}
	for _, rule := range []func(context.Context) error{
		q.planCTEs,
		q.shareSubqueries,
		q.planSetOperands,
		q.findInputs,
		q.orderInputs,
		q.foldScalarSubqueries,
		q.readInputs,
		q.planOtherSubqueries,
	} {
		if err := rule(ctx); err != nil {
			return err
		}
	}
	return nil
}

// readRule reports whether it has put something in its dataset's place, which ends the list.
type readRule func(context.Context) (replaced bool, err error)

// rules are the ways to read a dataset, from the one that reads least. The last always applies.
func (r *reading) rules(isLargest bool) []readRule {
	if !isLargest {
		return []readRule{
			r.narrowByJoins,
			r.scanBesideLarger,
		}
	}
	return []readRule{
		r.rollUpUnscanned,
		r.narrowByJoins,
		r.rollUp,
		r.lookUpFirstRows,
		r.scanUpToLimit,
		r.scanMatches,
	}
}

// selection is a SELECT that is being planned.
type selection struct {
	*Env
	query *pg.SelectStmt
	scope scope
	items []*fromItem
	// inputs are the items that are datasets. Once they are ordered, the largest is last.
	inputs []*input
	// large marks the items that scan much of a dataset, or may yet.
	large map[*pg.Node]bool
}

// reading is an input whose turn has come.
type reading struct {
	*selection
	in      *input
	matches narrowed
	// why is what kept the input from being rolled up.
	why obstacle
}

func (q *selection) planCTEs(ctx context.Context) (err error) {
	if q.query.WithClause != nil {
		q.scope, err = q.rewriteWith(ctx, q.query, q.scope)
	}
	return err
}

func (q *selection) planSetOperands(ctx context.Context) error {
	if q.query.Larg == nil {
		return nil
	}
	inner := scope{with: q.scope.with, dependent: q.scope.dependent}
	return errors.Join(q.rewriteSelect(ctx, q.query.Larg, inner), q.rewriteSelect(ctx, q.query.Rarg, inner))
}

// findInputs also plans the subqueries of FROM that are not inputs.
func (q *selection) findInputs(ctx context.Context) error {
	q.items, q.large = itemsOf(q.query, append(conjunctsOf(q.query.WhereClause), q.scope.inherited...)), map[*pg.Node]bool{}
	for _, item := range q.items {
		in, err := q.inputOf(ctx, item)
		if in != nil {
			if q.inputs, q.large[in.node] = append(q.inputs, in), true; len(in.indexes) > 0 {
				in.mayRead = in.columnsFor(q.query)
			}
		} else if err == nil {
			err = q.rewriteSubquery(ctx, item, q.scope)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *selection) foldScalarSubqueries(ctx context.Context) error {
	if len(q.inputs) == 0 || q.scope.dependent || q.NoPruning {
		return nil
	}
	return q.foldSubqueries(ctx, q.query.WhereClause, q.scope)
}

// readInputs replaces each dataset by the first of its rules that applies.
func (q *selection) readInputs(ctx context.Context) (err error) {
	for i, in := range q.inputs {
		r := &reading{selection: q, in: in}
		if r.matches, err = in.narrow(ctx); err != nil {
			return err
		}
		for _, rule := range r.rules(i == len(q.inputs)-1) {
			if replaced, err := rule(ctx); err != nil {
				return err
			} else if replaced {
				break
			}
		}
	}
	return nil
}

func (q *selection) planOtherSubqueries(ctx context.Context) (err error) {
	whole := pgtree.Query(q.query)
	pgtree.Within(q.query, func(n *pg.Node) {
		if err == nil {
			err = q.rewriteBelow(ctx, whole, n, scope{with: q.scope.with, dependent: true})
		}
	})
	return err
}

// rollUpUnscanned takes a dataset of a join if summaries answer for all of it, which spares computing the other side first.
func (r *reading) rollUpUnscanned(ctx context.Context) (bool, error) {
	if len(r.items) == 1 {
		return false, nil
	}
	a, err := r.asAggregation(ctx)
	if errors.As(err, new(obstacle)) {
		return false, nil
	}
	var plans []*Plan
	if err == nil {
		plans, err = a.rollup.plans(ctx, r.matches.Filter)
	}
	if err != nil || slices.ContainsFunc(plans, (*Plan).Scans) {
		return false, err
	}
	return true, a.rewrite(ctx, r.items, r.matches.Filter, plans)
}

// rollUp answers an aggregate from summaries as far as they reach, and scans the rest.
func (r *reading) rollUp(ctx context.Context) (bool, error) {
	a, err := r.asAggregation(ctx)
	if errors.As(err, &r.why) {
		if r.why == errNotAggregate && r.statement != nil && r.query != r.statement {
			r.why = errInnerRows
		}
		return false, nil
	} else if err != nil {
		return false, err
	}
	plans, err := a.rollup.plans(ctx, r.matches.Filter)
	if err != nil {
		return false, err
	}
	return true, a.rewrite(ctx, r.items, r.matches.Filter, plans)
}

// scanMatches reads the cells, or through an index the rows, that may match.
func (r *reading) scanMatches(ctx context.Context) (bool, error) {
	return true, r.in.scanAs(ctx, r.in.leaf, r.matches.Filter, r.in.columnsFor(r.query), string(r.why))
}

// scanBesideLarger also notes whether the rows are few enough to narrow the datasets that follow.
func (r *reading) scanBesideLarger(ctx context.Context) (bool, error) {
	r.why = "Only the largest dataset of a join is answered from summaries."
	if _, err := r.scanMatches(ctx); err != nil {
		return false, err
	}
	r.large[r.in.node] = r.reads[len(r.reads)-1].RowsScanned > mostScannedForJoin
	return true, nil
}
