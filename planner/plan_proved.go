package planner

import (
	"context"
	"maps"
	"math/bits"
	"slices"
)

// branchBytes take about as long to decode as one more reader in a statement takes to plan and start.
const branchBytes = 256 << 10

// spared marks, among the columns that only a filter reads, those that some nodes can be scanned without.
type spared uint8

// mostSpared bounds the columns that are considered.
const mostSpared = 8

// spareProved splits a plan's scan so that a column is not read where every condition on it is proved to hold in every row.
// A cell at the edge of a region mostly crosses just one of its sides. Needed are the columns that are read besides the filter's.
func (p *Plan) spareProved(ctx context.Context, needed []int) error {
	d := p.d
	columns := slices.DeleteFunc(d.columnsIn(p.filter.exprs()...), func(c int) bool { return slices.Contains(needed, c) })
	// On S3, branches would wait for their round trips in turn.
	if len(columns) == 0 || p.BytesRead < 2*branchBytes || len(p.Indexes) > 0 || d.NoPruning || d.NoSummaries || d.Cache.Remote() {
		return nil
	}
	columns = columns[:min(len(columns), mostSpared)]
	l, reads := d.levelOf(p.scanned), make([]spared, len(p.filter.conjuncts))
	marks := slices.Repeat([]spared{spared(1<<len(columns) - 1)}, len(p.scanned))
	for i, c := range p.filter.conjuncts {
		if c.expr == nil {
			continue
		}
		for _, column := range d.columnsIn(c.expr) {
			if bit := slices.Index(columns, column); bit >= 0 {
				reads[i] |= 1 << bit
			}
		}
		verdicts, err := judgeAll(ctx, c.test, l)
		if err != nil {
			return err
		}
		for n, v := range verdicts {
			if !v.inside(l.rows[n]) {
				marks[n] &^= reads[i]
			}
		}
	}
	sizes := make([][]int64, len(columns))
	for bit := range columns {
		var err error
		if sizes[bit], err = bytesOf(ctx, l, columns[bit:bit+1]); err != nil {
			return err
		}
	}
	branches := joinSmallBranches(marks, sizes)
	for _, mark := range slices.Sorted(maps.Keys(branches)) {
		branch := d.newPlan(Filter{})
		for i, c := range p.filter.conjuncts {
			if reads[i]&mark == 0 {
				branch.filter.conjuncts = append(branch.filter.conjuncts, c)
			}
		}
		var nodes []node
		for _, n := range branches[mark] {
			nodes, p.BytesRead = append(nodes, p.scanned[n]), p.BytesRead-mark.bytes(sizes, n)
		}
		branch.addNodes(nodes, needed)
		p.branches = append(p.branches, branch)
	}
	return nil
}

// bytes is what a node need not read.
func (s spared) bytes(sizes [][]int64, node int) (total int64) {
	for bit := range sizes {
		total += sizes[bit][node] * int64(s>>bit&1)
	}
	return total
}

// joinSmallBranches lists the nodes of each mark. Those of a mark that saves too little go with the nodes that spare one column fewer.
func joinSmallBranches(marks []spared, sizes [][]int64) map[spared][]int {
	branches := map[spared][]int{}
	for n, mark := range marks {
		branches[mark] = append(branches[mark], n)
	}
	for mark := spared(1<<len(sizes) - 1); mark > 0; mark-- {
		var saved int64
		for _, n := range branches[mark] {
			saved += mark.bytes(sizes, n)
		}
		if nodes := branches[mark]; nodes != nil && saved < branchBytes*int64(1+bits.OnesCount8(uint8(mark))) {
			fewer := mark & (mark - 1)
			branches[fewer] = append(branches[fewer], nodes...)
			delete(branches, mark)
		}
	}
	return branches
}
