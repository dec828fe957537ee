package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/sql"
)

// describe spells an expression briefly, for a note.
func describe(expr *pg.Node) string {
	const longest = 80
	text, err := sql.ToPostgres(asWritten(expr))
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	if err != nil {
		return "an expression"
	}
	return text
}

// asWritten takes back the qualifiers and the conversions between numbers that lowering adds, to be nearer to the user's words.
func asWritten(expr *pg.Node) *pg.Node {
	expr = pgtree.Clone(expr)
	pgtree.Walk(expr, func(n *pg.Node) bool {
		for cast := n.GetTypeCast(); cast != nil && castFamilies[pgtree.LastName(cast.TypeName.Names)] == numberFamily; cast = n.GetTypeCast() {
			n.Node = cast.Arg.Node
		}
		switch ref, call := n.GetColumnRef(), n.GetFuncCall(); {
		case len(ref.GetFields()) == 2:
			ref.Fields = ref.Fields[1:]
		case pgtree.LastName(n.GetAExpr().GetName()) == "//":
			n.GetAExpr().Name = pgtree.Names("/")
		case pgtree.FuncName(call) == "weft_divide":
			n.Node = pgtree.Op("/", call.Args[0], call.Args[1]).Node
		}
		return true
	})
	return expr
}

func (d *Dataset) fieldNames(fields []int) string {
	var names []string
	for _, field := range fields {
		if field < len(d.Manifest.Columns) {
			names = append(names, describe(pgtree.Column(d.fields[field].Name)))
		} else {
			names = append(names, d.Manifest.Structure.Derived[field-len(d.Manifest.Columns)].Text)
		}
	}
	if len(names) > 1 {
		return "(" + strings.Join(names, ", ") + ")"
	}
	return names[0]
}

func (d *Dataset) partitionedBy(field int) bool {
	return slices.ContainsFunc(d.Manifest.Structure.Partitionings, func(p manifest.Partitioning) bool { return slices.Contains(p.Fields, field) })
}

// scanNotes say why more cells were not skipped.
func (d *Dataset) scanNotes(filter Filter, read *Read) (notes []string) {
	if d.Manifest.Structure == nil {
		return []string{"The dataset has no summaries. STRUCTURE DATASET would make them."}
	}
	if d.NoPruning {
		return []string{"weft.pruning is off."}
	}
	for _, c := range filter.conjuncts {
		switch {
		case c.expr == nil || read.CellsScanned < read.CellsTotal:
		case c.test == unknownTest{}:
			notes = append(notes, fmt.Sprintf("No cell can be skipped by %s, which is not a condition on one column.", describe(c.expr)))
		case len(c.fields) > 0 && !slices.ContainsFunc(c.fields, d.partitionedBy):
			notes = append(notes, fmt.Sprintf("Rows that meet %s may be in any cell. Having %s in PARTITION BY would gather them.", describe(c.expr), d.fieldNames(c.fields)))
		}
	}
	return notes
}

// notes say why a rollup scanned some cells.
func (r *rollup) notes(filter Filter, read *Read) (notes []string) {
	if r.NoSummaries {
		return []string{"weft.summaries is off."}
	}
	needed := slices.Clone(r.keyFields)
	for _, c := range filter.conjuncts {
		if c.test != (unknownTest{}) && !slices.ContainsFunc(c.fields, r.partitionedBy) {
			needed = append(needed, c.fields...)
		}
	}
	byTime := slices.Contains(r.keyFields, r.timeField())
	needed = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(needed, func(field int) bool { return field == r.timeField() }))))
	if len(r.segments) == 0 {
		return nil
	}
	sets := slices.MaxFunc(r.segments, func(a, b *manifest.Segment) int { return cmp.Compare(a.Layouts[0].Bytes, b.Layouts[0].Bytes) }).SliceSets
	set := r.bestSet(&sets, needed)
	switch {
	case len(needed) > 0 && set < 0:
		notes = append(notes, fmt.Sprintf("No summary is split by %s. If it has few values, SUMMARIZE BY %[1]s would help.", r.fieldNames(needed)))
	case byTime && read.CellsScanned*2 > read.CellsTotal && set >= 0 && sets[set].Grain != "":
		zone := ""
		if r.Manifest.Structure.CalendarZone != "" {
			zone = " in " + r.Manifest.Structure.CalendarZone
		}
		notes = append(notes, fmt.Sprintf("Slices are by %s%s, and the query may cut through them. Another time_grain or time_zone may help.", sets[set].Grain, zone))
	case len(filter.conjuncts) > 0:
		notes = append(notes, "The scanned cells hold rows that may or may not meet the condition.")
	}
	for _, m := range r.measures {
		if len(m.fields()) > 1 && read.CellsSummarized == 0 {
			notes = append(notes, fmt.Sprintf("%s is summed from summaries only where none of its columns is NULL.", describe(m.expr)))
		}
	}
	return notes
}
