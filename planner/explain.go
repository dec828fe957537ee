package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/summary"
)

// Explanation says why a read scans what it does, and what would make it scan less.
type Explanation struct {
	Notes []string
	// Dataset is the version that was read. At most one of the others is set: a new structure for it, or an index to add.
	Dataset   *manifest.Manifest
	Structure *manifest.Structure
	Index     *manifest.Index
}

// cause is what planning leaves for EXPLAIN, so that no other statement pays for reasons.
type cause struct {
	filter  Filter
	columns []int
	// obstacles say why the query is not a rollup. If it is one, rollup is set.
	obstacles []string
	rollup    *rollup
	// top is set for ORDER BY with LIMIT.
	top *topRows
	d   *Dataset
}

// explainer measures a read's conditions and keys against the summaries, so that its advice holds for this data.
type explainer struct {
	*Dataset
	*cause
	read       Read
	lower      Lower
	conditions []condition
	result     Explanation
}

// Explain has an entry for each of Reads. Lower is the one that STRUCTURE would be given.
func (e *Env) Explain(ctx context.Context, lower Lower) ([]Explanation, error) {
	all := make([]Explanation, len(e.reads))
	for i, read := range e.reads {
		all[i].Notes = slices.Clone(read.unusedIndexes)
		if read.CellsScanned == 0 || len(read.Indexes) > 0 {
			continue
		}
		x := &explainer{Dataset: e.causes[i].d, cause: e.causes[i], read: read, lower: lower, result: all[i]}
		if err := x.explain(ctx); err != nil {
			return nil, err
		}
		all[i], all[i].Dataset = x.result, x.Manifest
	}
	return all, nil
}

func (x *explainer) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if rest, found := strings.CutPrefix(note, "an expression"); found {
		note = "An expression" + rest
	}
	if !slices.Contains(x.result.Notes, note) {
		x.result.Notes = append(x.result.Notes, note)
	}
}

func (x *explainer) advised() bool { return x.result.Structure != nil || x.result.Index != nil }

func (x *explainer) explain(ctx context.Context) error {
	if x.Manifest.Structure == nil {
		x.note("The dataset has no summaries. STRUCTURE DATASET would make them.")
		return nil
	}
	for _, obstacle := range x.obstacles {
		x.note("%s", obstacle)
	}
	if x.NoSummaries && x.rollup != nil {
		x.note("weft.summaries is off.")
	}
	if x.NoPruning {
		x.note("weft.pruning is off.")
	}
	if x.NoPruning || x.NoSummaries {
		return nil
	}
	if x.missesDerivedKeys() {
		x.note("Keys that are expressions serve only the time zone that they were computed in, %s.", x.Manifest.Structure.TimeZone)
		return nil
	}
	err := x.measureConditions(ctx)
	if err == nil && x.rollup != nil {
		err = x.explainRollup(ctx)
	}
	if err == nil && !x.advised() {
		err = x.explainConditions(ctx)
	}
	if err == nil && x.top != nil {
		err = x.explainOrder(ctx)
	}
	return err
}

// missesDerivedKeys reports whether the query names a key's expression, and the connection's zone keeps the key from use.
func (x *explainer) missesDerivedKeys() bool {
	if x.Manifest.Structure.TimeZone == x.Zone.String() {
		return false
	}
	exprs := x.filter.exprs()
	for i := 0; x.rollup != nil && i < len(x.rollup.keys); i++ {
		exprs = append(exprs, x.rollup.keys[i].expr)
	}
	return slices.ContainsFunc(exprs, x.holdsDerivedKey)
}

// wholeColumn summarizes a field over all of the dataset.
func (x *explainer) wholeColumn(ctx context.Context, field int) (*summary.Summary, error) {
	roots, err := x.roots(ctx, x.segments)
	if err != nil {
		return nil, err
	}
	p := x.newPlan(Filter{})
	for _, root := range roots {
		p.answers = append(p.answers, &answer{node: root})
	}
	merger := summary.Merger{Type: x.fields[field].Type, Wanted: summary.AllParts, Limits: summary.DatasetLimits}
	err = p.MergeInto(ctx, field, &merger)
	return merger.Result(), err
}

func (d *Dataset) partitionedBy(field int) bool {
	return slices.ContainsFunc(d.Manifest.Structure.Partitionings, func(p manifest.Partitioning) bool { return slices.Contains(p.Fields, field) })
}

// withPartitioning returns a copy of the structure with one more, or nil if it has no room.
func (d *Dataset) withPartitioning(field int) *manifest.Structure {
	s := *d.Manifest.Structure
	if len(s.Partitionings) == mostPartitionings || d.partitionedBy(field) {
		return nil
	}
	s.Partitionings = append(slices.Clone(s.Partitionings), manifest.Partitioning{Text: d.fieldName(field), Fields: []int{field}})
	return &s
}

// adviseStructure says what a structure costs, if that is more copies.
func (x *explainer) adviseStructure(s *manifest.Structure) {
	if now, then := len(x.Manifest.Structure.Layouts()), len(s.Layouts()); then > now {
		x.note("One more partitioning makes %d copies of the data in place of %d.", then, now)
	}
	x.result.Structure = s
}
