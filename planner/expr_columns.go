package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// resolveColumns copies an expression with each column spelled as the dataset spells it, and without
// the relation's name. It also returns the columns used, and the first reference to anything else.
// It does not look inside subqueries.
func resolveColumns(expr *pg.Node, columns []types.Column, relation string) (resolved *pg.Node, used []int, unknown *pg.Node) {
	resolved = pgtree.Clone(expr)
	pgtree.Walk(resolved, func(n *pg.Node) bool {
		ref := n.GetColumnRef()
		if ref == nil {
			return n.GetSelectStmt() == nil
		}
		parts := pgtree.Strings(ref.Fields)
		if len(parts) > 1 && types.FoldName(parts[0]) == types.FoldName(relation) && types.FindParsed(columns, parts[1]) >= 0 {
			parts = parts[1:]
		}
		column := types.FindParsed(columns, parts[0])
		if column < 0 || pgtree.LastName(ref.Fields) == "" || len(parts) > 1 && !columns[column].Type.IsNested() {
			if unknown == nil {
				unknown = n
			}
			return false
		}
		parts[0] = columns[column].Name
		ref.Fields = pgtree.Names(parts...)
		if !slices.Contains(used, column) {
			used = append(used, column)
		}
		return false
	})
	return resolved, used, unknown
}

func unknownColumn(ref *pg.Node, columns []types.Column) *errs.Error {
	return UnknownColumn(strings.Join(pgtree.Strings(ref.GetColumnRef().Fields), "."), columns)
}

// UnknownColumn is the error for a name that is none of a dataset's columns.
func UnknownColumn(name string, columns []types.Column) *errs.Error {
	const mostListed = 40
	var names []string
	for _, c := range columns[:min(len(columns), mostListed)] {
		names = append(names, spellName(c.Name))
	}
	if len(columns) > mostListed {
		names = append(names, "…")
	}
	return errs.New(errs.UndefinedColumn, "column %q does not exist", name).WithHint("The dataset's columns are %s.", strings.Join(names, ", "))
}
