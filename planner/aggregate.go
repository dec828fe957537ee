package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// obstacle is why a query cannot be answered from summaries, as a sentence for EXPLAIN.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func obstacleIn(format string, expr *pg.Node) error {
	return obstacle(fmt.Sprintf(format, describe(expr)))
}

// insensitive are the aggregates that give the same however often a value is repeated.
var insensitive = map[string]bool{"min": true, "max": true, "bool_and": true, "bool_or": true, "every": true, "bit_and": true, "bit_or": true}

// aggregation rewrites a SELECT to read partial aggregates in the place of an input's rows. What it
// computed from single rows becomes the rollup's keys, and its aggregates merge the rollup's states.
type aggregation struct {
	in     *input
	rollup *rollup
	query  *pg.SelectStmt
	scope  scope
	// grouped names the keys that GROUP BY uses, and done marks the select-list entries that it named.
	grouped []string
	done    map[*pg.Node]bool
	// edits are made only if summaries turn out to be of use.
	edits      []func()
	aggregates int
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
	perRow := func(n *pg.Node, grouping bool) {
		steps = append(steps, func() error { return a.perRow(ctx, n, grouping) })
	}
	perGroup := func(n *pg.Node) { steps = append(steps, func() error { return a.perGroup(ctx, n) }) }

	for _, condition := range append(conjunctsOf(s.WhereClause), joinConditions(s.FromClause)...) {
		if slices.Contains(taken, condition) {
			a.replace(condition, pgtree.Bool(true))
		} else {
			perRow(condition, false)
		}
	}
	for _, entry := range s.GroupClause {
		a.eachGrouping(entry, func(n *pg.Node) { perRow(n, true) })
	}
	onlyDistinct := len(s.GroupClause) == 0 && s.HavingClause == nil && len(s.DistinctClause) == 1 && s.DistinctClause[0].Node == nil
	for _, entry := range s.TargetList {
		target := entry.GetResTarget()
		if name := a.in.nameOf(target); name != target.Name {
			a.edits = append(a.edits, func() { target.Name = name })
		}
		if level, _, err := stabilityOf(ctx, a.in.Conn, target.Val); err != nil || level > stable {
			onlyDistinct = false
		}
	}
	for _, entry := range s.TargetList {
		if value := entry.GetResTarget().Val; onlyDistinct {
			perRow(value, true)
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

var errNotAggregate = obstacle("The query returns rows, and summaries hold only totals.")

func joinConditions(from []*pg.Node) (conditions []*pg.Node) {
	for _, item := range from {
		if join := item.GetJoinExpr(); join != nil {
			conditions = slices.Concat(conditions, conjunctsOf(join.Quals), joinConditions([]*pg.Node{join.Larg, join.Rarg}))
		}
	}
	return conditions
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

// keyFor returns the name of the key that an expression is, or "" if it is not wholly the input's.
func (a *aggregation) keyFor(ctx context.Context, n *pg.Node) (string, error) {
	if !isExpression(n) || !contains[*pg.Node_ColumnRef](n) {
		return "", nil
	}
	expr, err := a.in.translate(ctx, n)
	if expr == nil {
		return "", err
	}
	return a.rollup.addKey(ctx, expr)
}

// isExpression is false for the parts of an expression that have no value of their own.
func isExpression(n *pg.Node) bool {
	switch n.Node.(type) {
	case *pg.Node_List, *pg.Node_CaseWhen, *pg.Node_SortBy, *pg.Node_NamedArgExpr, *pg.Node_AIndices, *pg.Node_WindowDef, *pg.Node_RowExpr:
		return false
	}
	return true
}

// perRow turns the largest parts of an expression that are the input's alone into keys.
func (a *aggregation) perRow(ctx context.Context, root *pg.Node, grouping bool) (err error) {
	pgtree.Walk(root, func(n *pg.Node) bool {
		var key string
		if err == nil {
			key, err = a.keyFor(ctx, n)
		}
		if key != "" {
			if a.replace(n, pgtree.Column(a.in.alias, key)); grouping {
				a.grouped = append(a.grouped, key)
			}
			return false
		}
		if err == nil {
			err = a.check(ctx, n)
		}
		return err == nil && n.GetSelectStmt() == nil
	})
	return err
}

// check refuses a node that needs the input's rows, or their number, and that no key stands for.
func (a *aggregation) check(ctx context.Context, n *pg.Node) error {
	switch x := n.Node.(type) {
	case *pg.Node_ColumnRef:
		if isStar(n) || a.in.mentions(n) {
			return obstacleIn("The query needs %s in each row.", n)
		}
	case *pg.Node_SelectStmt:
		level, _, err := stabilityOf(ctx, a.in.Conn, n)
		if err == nil && (level == volatile || a.correlated(x.SelectStmt)) {
			return obstacle("A subquery is volatile, or may refer to the dataset's rows.")
		}
		return err
	case *pg.Node_FuncCall:
		level, err := callStability(ctx, a.in.Conn, x.FuncCall)
		if err == nil && level > stable {
			return obstacleIn("%s cannot be computed from summaries.", n)
		}
		return err
	}
	return nil
}

// correlated is false only if a subquery cannot refer to the input: it mentions none of its names,
// or reads a single dataset that has them itself.
func (a *aggregation) correlated(s *pg.SelectStmt) (found bool) {
	var inner *input
	if len(s.FromClause) == 1 && a.in.bound[s.FromClause[0]] != nil {
		inner, _ = a.in.inputOf(context.Background(), itemsOf(s, nil)[0])
	}
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		if ref := n.GetColumnRef(); ref != nil && (inner == nil || len(inner.ownName(ref, inner.has)) != 1) {
			found = found || a.in.mentions(n)
		}
		return !found
	})
	return found
}

// perGroup rewrites what is computed once for each group.
func (a *aggregation) perGroup(ctx context.Context, root *pg.Node) (err error) {
	pgtree.Walk(root, func(n *pg.Node) bool {
		if err != nil {
			return false
		}
		var handled bool
		if handled, err = a.groupedKey(ctx, n); handled || err != nil {
			return false
		}
		if call := n.GetFuncCall(); call != nil && call.Over != nil {
			return true
		} else if call != nil {
			if handled, err = a.aggregate(ctx, n, call); handled || err != nil {
				a.aggregates++
				return false
			}
		}
		if err = a.check(ctx, n); n.GetColumnRef() != nil && err != nil && len(a.query.GroupClause) == 0 {
			err = errNotAggregate
		}
		return err == nil && n.GetSelectStmt() == nil
	})
	return err
}

func (a *aggregation) groupedKey(ctx context.Context, n *pg.Node) (bool, error) {
	if len(a.grouped) == 0 || !isExpression(n) {
		return false, nil
	}
	expr, err := a.in.translate(ctx, n)
	for _, key := range a.rollup.keys {
		if expr != nil && slices.Contains(a.grouped, key.name) && pgtree.Equal(key.expr, expr) {
			a.replace(n, pgtree.Column(a.in.alias, key.name))
			return true, nil
		}
	}
	return false, err
}

// aggregate rewrites a call if it is an aggregate that partial aggregates can give.
func (a *aggregation) aggregate(ctx context.Context, n *pg.Node, call *pg.FuncCall) (handled bool, err error) {
	name := pgtree.FuncName(call)
	merger, mergeable := mergers[name]
	if len(call.Funcname) > 1 && pgtree.Strings(call.Funcname)[0] != "pg_catalog" || !mergeable && !call.AggDistinct && !insensitive[name] {
		return false, nil
	}
	if mergeable && !call.AggDistinct && len(call.AggOrder) == 0 && len(call.Args) <= 1 {
		if handled, err := a.merge(ctx, n, call, merger); handled || err != nil {
			return true, err
		}
	}
	// min(x, n) lists repeats.
	if !call.AggDistinct && (!insensitive[name] || len(call.Args) != 1) {
		return true, obstacleIn("%s cannot be computed from summaries, which hold totals of columns and of their sums.", n)
	}
	pgtree.Children(n, func(child *pg.Node) { err = errors.Join(err, a.perRow(ctx, child, false)) })
	return true, err
}

// merge rewrites an aggregate to merge a measure's states, if there is a measure for it.
func (a *aggregation) merge(ctx context.Context, n *pg.Node, call *pg.FuncCall, merger merger) (handled bool, err error) {
	name, m, filter := pgtree.FuncName(call), &a.rollup.rowCount, call.AggFilter
	orZero := false
	if len(call.Args) == 1 {
		arg := call.Args[0]
		// sum(CASE WHEN c THEN x END) is sum(x) FILTER (WHERE c).
		if c := arg.GetCaseExpr(); c != nil && c.Arg == nil && len(c.Args) == 1 && filter == nil {
			zero := c.Defresult.GetAConst().GetIval()
			if orZero = zero != nil && zero.Ival == 0 && name == "sum"; orZero || c.Defresult == nil || c.Defresult.GetAConst().GetIsnull() {
				arg, filter = c.Args[0].GetCaseWhen().Result, c.Args[0].GetCaseWhen().Expr
			}
		}
		expr, err := a.in.translate(ctx, arg)
		if expr == nil {
			return false, err
		}
		if m, err = a.rollup.measureFor(ctx, name, expr); m == nil {
			return false, err
		}
	} else if name != "count" {
		return false, nil
	}
	if filter != nil {
		if err := a.perRow(ctx, filter, false); err != nil {
			return true, err
		}
	}
	if orZero {
		// A row that takes the ELSE makes the sum 0 where it would be NULL.
		merger.sql = "coalesce(" + merger.sql + ", CASE WHEN count(*) > count(*)# THEN 0 END)"
	}
	merger.spell(a.in.alias, m, "")
	a.edits = append(a.edits, func() {
		clause := ""
		if filter != nil {
			// The filter's own edits came first.
			text, _ := sql.ToDuck(filter)
			clause = " FILTER (WHERE " + text + ")"
		}
		n.Node = pgtree.RawExpr(merger.spell(a.in.alias, m, clause)).Node
	})
	if filter != nil && contains[*pg.Node_SubLink](filter) {
		return true, obstacleIn("%s has a subquery in its condition.", n)
	}
	return true, nil
}

// exposeUsing adds the keys that USING needs under their own names, and returns the select list that gives them.
func (a *aggregation) exposeUsing(ctx context.Context) (list string, err error) {
	var exposed []int
	for _, name := range a.in.using {
		i := a.in.index(name)
		if i < 0 || slices.Contains(exposed, i) {
			continue
		}
		var key string
		if exposed = append(exposed, i); a.in.exprs[i] != nil {
			key, err = a.rollup.addKey(ctx, a.in.exprs[i])
		}
		if key == "" {
			return "", errors.Join(err, obstacle("A column of USING is not one that summaries can be split by."))
		}
		list += ", " + types.QuoteName(key) + " AS " + types.QuoteName(a.in.names[i])
	}
	return list, nil
}
