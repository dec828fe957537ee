package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
)

const (
	// A scan of fewer cells than this gets no advice, since little of it could be spared.
	smallScan = 4
	// Advice must promise to read at most one row in this many: with a partitioning, and with an index that holds the rows.
	partitioningGain, coveringGain = 4, 32
	// An index of more columns than this is another copy of the data.
	mostCoveredColumns = 6
)

// condition is a conjunct, and how it fares by itself.
type condition struct {
	conjunct
	// ranged is set if it limits one field to some values or ranges, which a key or an index could find.
	ranged bool
	// served is set if it is proved or disproved in most cells, or is a range of a partitioning.
	served bool
	// matches is an estimate. It is made for ranges, unless all of them are of partitionings.
	matches int64
}

func (c condition) alone() Filter { return Filter{[]conjunct{c.conjunct}} }

// measureConditions measures only what advice can depend on, since one end of a narrow range may take in half of all partitions.
func (x *explainer) measureConditions(ctx context.Context) error {
	for _, each := range x.filter.conjuncts {
		c := condition{conjunct: each}
		_, compares := each.test.(*comparison)
		c.ranged = len(each.fields) == 1 && (compares || depthOf(keyColumns(each.fields).casesOf(c.alone())) > 0)
		c.served = c.ranged && x.partitionedBy(each.fields[0])
		x.conditions = append(x.conditions, c)
	}
	mayAdvise := slices.ContainsFunc(x.conditions, func(c condition) bool { return c.ranged && !c.served })
	for i := range x.conditions {
		c := &x.conditions[i]
		if c.ranged && mayAdvise {
			estimate, _, err := x.Estimate(ctx, c.alone())
			if err != nil {
				return err
			}
			c.matches = estimate.Guess
		}
		if !c.served {
			plan := x.newPlan(c.alone())
			if err := plan.addUnindexed(ctx, x.segments, &request{filter: c.alone(), summarize: wholeIfInside}); err != nil {
				return err
			}
			c.served = 2*plan.RowsScanned <= x.Manifest.Rows()
		}
	}
	return nil
}

// explainConditions says why cells were not skipped, if most of their rows are not wanted.
func (x *explainer) explainConditions(ctx context.Context) error {
	estimate, _, err := x.Estimate(ctx, x.filter)
	if err != nil {
		return err
	}
	for _, c := range x.conditions {
		switch {
		case c.served || c.expr == nil:
		case c.test == unknownTest{}:
			x.note("No cell can be skipped by %s, which is not a condition on one column.", describe(c.expr))
		case !c.ranged:
			x.note("Cells cannot be skipped by their bounds for %s, which is not a range of one column.", describe(c.expr))
		default:
			x.note("Rows that meet %s are spread over most cells.", describe(c.expr))
		}
	}
	if partitioningGain*estimate.Guess <= x.read.RowsScanned {
		x.adviseForCondition()
	}
	return nil
}

// narrowest is the condition that an index or a partitioning would do most for, or nil.
func (x *explainer) narrowest() (best *condition) {
	for i, c := range x.conditions {
		if c.ranged && c.expr != nil && c.fields[0] < len(x.Manifest.Columns) && (best == nil || c.matches < best.matches) {
			best = &x.conditions[i]
		}
	}
	return best
}

// adviseForCondition prefers an index, which costs no copy.
func (x *explainer) adviseForCondition() {
	c := x.narrowest()
	if c == nil || x.adviseIndex(c) || c.served || partitioningGain*c.matches > x.read.RowsScanned || x.read.CellsScanned < 4*smallScan {
		return
	}
	if s := x.withPartitioning(c.fields[0]); s != nil {
		x.adviseStructure(s)
	}
}

func (x *explainer) adviseIndex(c *condition) bool {
	key := c.fields[0]
	// A partitioning has gathered the matches already.
	if x.read.CellsScanned < smallScan || x.partitionedBy(key) || !keyindex.Sortable(x.fields[key].Type) {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(x.columns), func(column int) bool { return column == key })
	switch {
	case 2*c.matches < x.read.CellsScanned:
		return x.suggestIndex(key, nil)
	case coveringGain*c.matches <= x.read.RowsScanned && len(others) < mostCoveredColumns:
		return x.suggestIndex(key, others)
	}
	return false
}

// suggestIndex reports false if the dataset has such an index, which then has a note of its own.
func (x *explainer) suggestIndex(key int, included []int) bool {
	if slices.ContainsFunc(x.indexes, func(h heldColumns) bool { return h.keys[0] == key && h.holds(included) }) {
		return false
	}
	x.result.Index = &manifest.Index{Keys: []manifest.IndexKey{{Column: x.fields[key].Name}}}
	for _, column := range included {
		x.result.Index.Include = append(x.result.Index.Include, x.fields[column].Name)
	}
	return true
}

// explainOrder says why ORDER BY with LIMIT reads most of the cells.
func (x *explainer) explainOrder(ctx context.Context) error {
	if x.read.CellsScanned < smallScan || 2*x.read.CellsScanned < x.read.CellsTotal {
		return nil
	}
	field := x.top.field
	whole, err := x.wholeColumn(ctx, field)
	if err != nil {
		return err
	}
	if x.top.nullsFirst && whole.Nulls > 0 {
		x.note("NULLs of %s come first, so every cell with one is read. NULLS LAST would put values first.", x.fieldName(field))
		return nil
	}
	x.note("The first rows by %s may be in any of the scanned cells.", x.fieldName(field))
	return nil
}
