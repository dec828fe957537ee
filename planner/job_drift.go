package planner

import (
	"slices"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// Carry returns a segment of one version as it stands in the next, whose columns may have been added to or widened. It lacks
// any index that must be built again. If its layouts cannot serve the new columns, it has only its files, and stays is false.
func Carry(segment manifest.Segment, from, to *manifest.Manifest) (carried manifest.Segment, stays bool) {
	built := from.Columns
	if segment.Columns != nil {
		built = segment.Columns
	}
	if segment.Columns = nil; len(segment.Layouts) > 0 && !sameColumns(built, to.Columns) {
		if !serves(built, to.Columns) || !sameKeys(from, to) {
			return manifest.Segment{Files: segment.Files}, false
		}
		segment.Columns = built
	}
	segment.Indexes = slices.DeleteFunc(slices.Clone(segment.Indexes), func(index manifest.BuiltIndex) bool {
		i := slices.IndexFunc(to.Indexes, func(defined manifest.Index) bool { return defined.ID == index.ID })
		return i < 0 || !sameEntries(&to.Indexes[i], from.Columns, to.Columns)
	})
	return segment, true
}

func sameColumns(a, b []types.Column) bool {
	return slices.EqualFunc(a, b, func(a, b types.Column) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// serves reports whether the summaries of some columns are also those of the first of some others.
func serves(built, columns []types.Column) bool {
	return len(built) <= len(columns) && slices.EqualFunc(built, columns[:len(built)], func(a, b types.Column) bool {
		return a.Name == b.Name && sameOrdinals(a.Type, b.Type)
	})
}

// sameOrdinals reports whether each value of a type has the same ordinal in a wider one. Sums, hashes and buckets of exact
// numbers depend on nothing but that and the scale. A FLOAT's ordinal is not its DOUBLE's, and a UBIGINT's is not biased.
func sameOrdinals(t, wider types.Type) bool {
	biased := func(t types.Type) bool { return t.IsExact() && t.ID != types.UBigInt && t.ID != types.UHugeInt }
	return t.Equal(wider) || t.ID == types.Null || biased(t) && biased(wider) && t.Scale == wider.Scale && ordinal.Narrow(t) == ordinal.Narrow(wider)
}

// sameKeys reports whether each derived key is sure to have the values that it had. A function such as hash tells widths apart.
func sameKeys(from, to *manifest.Manifest) bool {
	return slices.EqualFunc(from.Structure.Derived, to.Structure.Derived, func(a, b manifest.Derived) bool {
		expr, err := sql.ParseExpr(a.SQL)
		if err != nil || a.SQL != b.SQL || !a.Type.Equal(b.Type) {
			return false
		}
		_, used, unknown := resolveColumns(expr, from.Columns, "")
		return unknown == nil && !slices.ContainsFunc(used, func(c int) bool { return !from.Columns[c].Type.Equal(to.Columns[c].Type) })
	})
}

// sameEntries reports whether an index is stored alike under two lists of columns.
func sameEntries(index *manifest.Index, before, after []types.Column) bool {
	a, errBefore := keyindex.NewShape(before, index)
	b, errAfter := keyindex.NewShape(after, index)
	return errBefore == nil && errAfter == nil && sameColumns(a.Columns, b.Columns)
}
