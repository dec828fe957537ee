package planner

import (
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
)

// obstacle is why a query cannot be answered from summaries, as a sentence for EXPLAIN.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func obstacleIn(format string, expr *pg.Node) error {
	return obstacle(fmt.Sprintf(format, describe(expr)))
}

// aggregation rewrites a SELECT to read partial aggregates in the place of an input's rows. What it
// computed from single rows becomes the rollup's keys, and its aggregates merge the rollup's states.
type aggregation struct {
	in     *input
	rollup *rollup
	query  *pg.SelectStmt
	scope  scope
	// guarded is set if a join or a condition drops rows only after the rollup has seen them.
	guarded bool
	// grouped has the expressions of GROUP BY that are keys, and composite the others.
	grouped   []groupedKey
	composite []*pg.Node
	// done marks the select-list entries that GROUP BY named.
	done map[*pg.Node]bool
	// exposed is what the select list of the partial aggregates needs for USING.
	exposed string
	// edits are made only if summaries turn out to be of use.
	edits      []func()
	aggregates int
	// regrouped is set if some aggregate looks at keys, and finished once the partials are known to be the groups.
	regrouped, finished bool
}

// groupedKey is matched as the query wrote it: two columns of a view may be one key, and only one of them grouped.
type groupedKey struct {
	written *pg.Node
	name    string
}

func (a *aggregation) replace(n, with *pg.Node) {
	a.edits = append(a.edits, func() { n.Node = with.Node })
}

// analyze returns an obstacle if the query is not of a shape that can be rewritten.
func (a *aggregation) analyze(ctx context.Context, items []*fromItem, taken []*pg.Node) error {
	s := a.query
	if a.in.padded || a.in.tangled {
		return obstacle("The dataset is on the side of an outer join that may be NULL, or in a NATURAL or renamed join.")
	}
	for _, item := range items {
		if lateral := item.node.GetRangeFunction() != nil || item.node.GetRangeSubselect().GetLateral(); lateral && a.in.mentions(item.node) {
			return obstacle("A lateral item of FROM needs the dataset's rows.")
		}
	}
	var steps []func() error
	perRow := func(n *pg.Node) { steps = append(steps, func() error { return a.perRow(ctx, n) }) }
	groupBy := func(n *pg.Node) { steps = append(steps, func() error { return a.groupBy(ctx, n) }) }
	perGroup := func(n *pg.Node) { steps = append(steps, func() error { return a.perGroup(ctx, n) }) }

	a.guarded = len(items) > 1
	joined, _ := joinConditions(s.FromClause, a.in.node)
	for _, condition := range append(conjunctsOf(s.WhereClause), joined...) {
		if slices.Contains(taken, condition) {
			a.replace(condition, pgtree.Bool(true))
		} else {
			a.guarded = true
			perRow(condition)
		}
	}
	for _, entry := range s.GroupClause {
		a.eachGrouping(entry, groupBy)
	}
	onlyDistinct := len(s.GroupClause) == 0 && s.HavingClause == nil && len(s.DistinctClause) > 0
	for _, n := range slices.Concat(s.TargetList, s.DistinctClause, s.SortClause) {
		if onlyDistinct && n.Node != nil {
			level, _, err := stability.Of(ctx, a.in.Conn, n)
			onlyDistinct = err == nil && level <= stability.Stable
		}
	}
	for _, entry := range s.TargetList {
		target := entry.GetResTarget()
		if name := a.in.nameOf(target); name != target.Name && a.in.mentions(target.Val) {
			a.edits = append(a.edits, func() { target.Name = name })
		}
	}
	for _, entry := range s.TargetList {
		if value := entry.GetResTarget().Val; onlyDistinct {
			groupBy(value)
		} else if !a.done[value] {
			perGroup(value)
		}
	}
	for _, n := range slices.Concat(s.SortClause, s.DistinctClause) {
		if by := n.GetSortBy(); by != nil {
			n = by.Node
		}
		if n.Node != nil && a.outputNamed(n) == nil {
			perGroup(n)
		}
	}
	for _, n := range append(slices.Clone(s.WindowClause), s.HavingClause) {
		if n != nil {
			perGroup(n)
		}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	if len(s.GroupClause) == 0 && a.aggregates == 0 && !onlyDistinct {
		return errNotAggregate
	}
	return nil
}

const (
	errNotAggregate obstacle = "The query returns rows, and summaries hold only totals."
	errInnerRows    obstacle = "A subquery or one side of a UNION takes its rows. Summaries serve only a SELECT that aggregates them itself."
)

// joinConditions are those of the joins above an item. In any other join's, a name is not the item's.
func joinConditions(from []*pg.Node, item *pg.Node) (conditions []*pg.Node, found bool) {
	for _, entry := range from {
		if join := entry.GetJoinExpr(); join != nil {
			if below, found := joinConditions([]*pg.Node{join.Larg, join.Rarg}, item); found {
				return append(conjunctsOf(join.Quals), below...), true
			}
		}
	}
	return nil, slices.Contains(from, item)
}

// outputNamed returns the select-list entry that a bare name or a position stands for, or nil.
func (a *aggregation) outputNamed(n *pg.Node) *pg.Node {
	return outputOf(a.query, n)
}

func outputOf(s *pg.SelectStmt, n *pg.Node) (found *pg.Node) {
	position, fields := int(n.GetAConst().GetIval().GetIval()), n.GetColumnRef().GetFields()
	for i, entry := range s.TargetList {
		target := entry.GetResTarget()
		if i+1 == position || len(fields) == 1 && !isStar(n) && hasName([]string{targetName(target)}, pgtree.LastName(fields)) {
			// Which of two entries a name means is left to DuckDB.
			if found != nil && !pgtree.Equal(found, target.Val) {
				return pgtree.Star()
			}
			found = target.Val
		}
	}
	return found
}

// eachGrouping finds the expressions of an entry of GROUP BY. There a column comes before an output of its name.
func (a *aggregation) eachGrouping(entry *pg.Node, use func(*pg.Node)) {
	if members := slices.Concat(entry.GetGroupingSet().GetContent(), entry.GetRowExpr().GetArgs()); entry.GetGroupingSet() != nil || len(members) > 0 {
		for _, member := range members {
			a.eachGrouping(member, use)
		}
		return
	}
	if output := a.outputNamed(entry); output != nil && (entry.GetColumnRef() == nil || a.in.ownName(entry.GetColumnRef(), a.in.has) == nil) {
		entry = output
	}
	if !a.done[entry] {
		a.done[entry] = true
		use(entry)
	}
}
