package planner

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/stability"
)

// wholeNumber reads a constant of LIMIT or OFFSET, as written or as a parameter gives it.
func wholeNumber(n *pg.Node) (int64, bool) {
	if n == nil {
		return 0, true
	}
	if text := textLiteral(n); text != "" {
		number, err := strconv.ParseInt(text, 10, 32)
		return number, err == nil && number >= 0
	}
	number, ok := numberLiteral(n)
	return int64(math.Ceil(number)), ok && number >= 0 && number < 1<<40
}

// limitOf returns how many of the rows that the filter takes a query needs, if each of them is one row of its result.
func (in *input) limitOf(ctx context.Context, s *pg.SelectStmt, n narrowed) (rows int64, limited bool, err error) {
	limit, known := wholeNumber(s.LimitCount)
	offset, offsetKnown := wholeNumber(s.LimitOffset)
	if s.LimitCount == nil || !known || !offsetKnown || len(n.taken) < len(in.conditions) || s.HavingClause != nil || len(s.GroupClause)+len(s.DistinctClause) > 0 {
		return 0, false, nil
	}
	for _, entry := range slices.Concat(s.TargetList, s.SortClause) {
		if level, _, err := stability.Of(ctx, in.Conn, entry); !isStar(entry.GetResTarget().GetVal()) && level > stability.Stable || err != nil {
			return 0, false, err
		}
	}
	return limit + offset, true, nil
}

// sortKey returns an entry of ORDER BY in the dataset's columns, or nil.
func (in *input) sortKey(ctx context.Context, s *pg.SelectStmt, by *pg.SortBy) (*pg.Node, error) {
	output := outputOf(s, by.Node)
	// A star shifts the positions after it, and may hide a name.
	hasStar := slices.ContainsFunc(s.TargetList, func(n *pg.Node) bool { return isStar(n.GetResTarget().Val) })
	if by.SortbyDir == pg.SortByDir_SORTBY_USING || hasStar && output != nil {
		return nil, nil
	}
	return in.translate(ctx, cmp.Or(output, by.Node))
}

// scanUpToLimit scans only the cells that LIMIT needs.
func (r *reading) scanUpToLimit(ctx context.Context) (bool, error) {
	if len(r.items) > 1 || r.NoPruning {
		return false, nil
	}
	in, s, n := r.in, r.query, r.matches
	rows, limited, err := in.limitOf(ctx, s, n)
	if !limited || in.Manifest.Structure == nil {
		return false, err
	}
	if len(s.SortClause) == 0 {
		return in.scanAny(ctx, s, n.Filter, rows)
	}

	by := s.SortClause[0].GetSortBy()
	key, err := in.sortKey(ctx, s, by)
	if key == nil {
		return false, err
	}
	t, err := in.analyze(ctx, key)
	if t == nil || in.fieldOf(t.expr) < 0 || !ordinal.Ordered(in.fields[t.fields[0]].Type) {
		return false, err
	}
	top := &topRows{Dataset: in.Dataset, filter: n.Filter, field: t.fields[0], rows: rows, sign: 1}
	if by.SortbyDir == pg.SortByDir_SORTBY_DESC {
		top.sign = -1
	}
	if err := top.find(ctx); err != nil || top.last == nil {
		return false, err
	}
	bound := span{high: end{*top.last, true, false}}
	if top.sign < 0 {
		bound.low, bound.high = bound.high, bound.low
	}
	tests := []test{spanTest{field: top.field, typ: in.fields[top.field].Type, spans: []span{bound}}}
	top.nullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || top.sign < 0 && by.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
	if top.nullsFirst {
		tests = append(tests, isNullTest{top.field})
	}
	p, err := in.Scan(ctx, n.and(conjunct{test: anyOf(tests)}), in.columnsFor(s))
	if err == nil {
		p.cause.filter, p.cause.top = n.Filter, top
		in.useScan(in.leaf, p, []string{string(errNotAggregate)})
	}
	return true, err
}

// topRows looks for a value by which some number of matching rows are sure to have come, in one order of a field.
type topRows struct {
	*Dataset
	filter Filter
	field  int
	rows   int64
	// sign is 1 for ascending and -1 for descending.
	sign       int
	nullsFirst bool
	last       *ordinal.Value
}

func (t *topRows) find(ctx context.Context) error {
	t.openIndexes(ctx, t.segments, false)
	for layout := range t.layouts() {
		nodes, err := t.partitions(ctx, layout, t.filter, t.segments...)
		if err == nil {
			nodes, err = t.tighten(ctx, nodes)
		}
		if err == nil && len(nodes) <= alwaysRefined {
			if nodes, err = t.cells(ctx, nodes); err == nil {
				_, err = t.tighten(ctx, nodes)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tighten brings last forward by what some nodes prove, and returns those that start before it.
func (t *topRows) tighten(ctx context.Context, nodes []node) (early []node, err error) {
	l := t.levelOf(nodes)
	l.counting = true
	verdicts, err := judgeAll(ctx, t.filter.test(), l)
	if err != nil {
		return nil, err
	}
	stats, err := l.stats(ctx, t.field)
	if err != nil {
		return nil, err
	}
	// A milestone is some matches that come no later than a value. Bounds are values that occur, so where all of a node's
	// rows match, one of them comes at its very first value. The tenth of those is enough for LIMIT 10 on a column in no order.
	type milestone struct {
		at   ordinal.Value
		rows int64
	}
	var milestones []milestone
	firsts, typ := make([]*ordinal.Value, len(nodes)), t.fields[t.field].Type
	for i, s := range stats {
		if s.Count() == 0 || verdicts[i].outside() {
			continue
		}
		first, last, sure := ordinal.Canonical(typ, s.Min), ordinal.Canonical(typ, s.Max), max(0, verdicts[i].yes.least-s.Nulls)
		if t.sign < 0 {
			first, last = last, first
		}
		if firsts[i] = &first; verdicts[i].inside(nodes[i].rows) {
			milestones, sure = append(milestones, milestone{first, 1}), sure-1
		}
		milestones = append(milestones, milestone{last, sure})
	}
	compare := func(a, b ordinal.Value) int { return t.sign * ordinal.Compare(a, b) }
	slices.SortFunc(milestones, func(a, b milestone) int { return compare(a.at, b.at) })
	var sure int64
	for _, m := range milestones {
		if sure += m.rows; sure >= t.rows && (t.last == nil || compare(m.at, *t.last) < 0) {
			t.last = &m.at
		}
	}
	for i, first := range firsts {
		if first != nil && (t.last == nil || compare(*first, *t.last) <= 0) {
			early = append(early, nodes[i])
		}
	}
	return early, nil
}

// scanAny scans the first cells that are sure to hold enough matches, if any are.
func (in *input) scanAny(ctx context.Context, s *pg.SelectStmt, filter Filter, rows int64) (bool, error) {
	p, columns := in.newPlan(filter), in.columnsFor(s)
	for layout := range in.layouts() {
		nodes, err := in.firstMatches(ctx, layout, filter, rows)
		if err != nil {
			return false, err
		}
		if nodes == nil {
			continue
		}
		bytes, err := bytesOf(ctx, in.levelOf(nodes), columns)
		for _, segment := range in.segments {
			c := &choice{segment: segment, layout: &segment.Layouts[layout]}
			for i := range bytes {
				if nodes[i].segment == segment {
					c.scan(nodes[i], false, bytes[i])
				}
			}
			p.CellsTotal += c.layout.Cells
			p.add(c, columns)
		}
		in.useScan(in.leaf, p, []string{string(errNotAggregate)})
		return true, err
	}
	return false, nil
}

func (d *Dataset) firstMatches(ctx context.Context, layout int, filter Filter, rows int64) ([]node, error) {
	enough := func(nodes []node) (taken []node, err error) {
		l := d.levelOf(nodes)
		l.counting = true
		verdicts, err := judgeAll(ctx, filter.test(), l)
		var sure int64
		for i, v := range verdicts {
			if v.yes.least > 0 {
				if taken, sure = append(taken, nodes[i]), sure+v.yes.least; sure >= rows {
					return taken, nil
				}
			}
		}
		return nil, err
	}
	nodes, err := d.partitions(ctx, layout, filter, d.segments...)
	if err == nil {
		nodes, err = enough(nodes)
	}
	if err != nil || nodes == nil {
		return nil, err
	}
	cells, err := d.cells(ctx, nodes)
	if err == nil {
		cells, err = enough(cells)
	}
	if cells != nil && source.Splittable(d.Manifest.Columns) {
		nodes = cells
	}
	return nodes, err
}
