package functions

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// nameColumns makes an expression name each column that it reads, since the planner fetches only those. DuckDB has two
// other ways to read one: by position, as #2, and by the dataset's name, which stands for the whole row.
func (c *call) nameColumns(expr *pg.Node) (err error) {
	m := c.dataset.Manifest
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if fields := n.GetColumnRef().GetFields(); len(fields) == 1 && n != expr {
			if name := pgtree.LastName(fields); types.FoldName(name) == types.FoldName(m.Name.Name) && types.Find(m.Columns, name) < 0 {
				n.Node = wholeRow(m.Columns).Node
				return false
			}
		}
		op := n.GetAExpr()
		if op == nil || op.Lexpr != nil || pgtree.LastName(op.Name) != "#" {
			return n.GetSelectStmt() == nil
		}
		// PostgreSQL's parser takes #2 + 1 for #(2 + 1).
		switch position := op.Rexpr.GetAConst().GetIval(); {
		case position == nil:
			err = errs.New(errs.Syntax, "a position must stand by itself after #").WithHint("Name the column, or use parentheses, as in (#2) + 1.")
		case position.Ival < 1 || int(position.Ival) > len(m.Columns):
			err = errs.New(errs.UndefinedColumn, "there is no column #%d", position.Ival).WithHint("The dataset has %d columns, counted from 1.", len(m.Columns))
		default:
			n.Node = pgtree.Column(m.Columns[position.Ival-1].Name).Node
		}
		return false
	})
	return err
}

func wholeRow(columns []types.Column) *pg.Node {
	members := make([]*pg.Node, len(columns))
	for i, c := range columns {
		members[i] = &pg.Node{Node: &pg.Node_NamedArgExpr{NamedArgExpr: &pg.NamedArgExpr{Name: c.Name, Arg: pgtree.Column(c.Name)}}}
	}
	return pgtree.Call("struct_pack", members...)
}
