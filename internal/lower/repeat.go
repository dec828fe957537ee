package lower

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// once builds an expression that may repeat some values, and has each volatile one computed a single time.
func (l *lowerer) once(values []expr, build func([]expr) expr) expr {
	values = append([]expr{}, values...)
	var variables, bound []*pg.Node
	binds := slices.ContainsFunc(values, func(e expr) bool { return def.IsVolatile(e.Node) })
	for i, e := range values {
		// DuckDB takes no subquery in a lambda.
		if binds && (def.IsVolatile(e.Node) || pgtree.Contains[*pg.Node_SubLink](e.Node)) {
			values[i] = expr{Node: pgtree.Variable(fmt.Sprint("lowered_once_", i)), Type: e.Type}
			variables, bound = append(variables, pgtree.Clone(values[i].Node)), append(bound, e.Node)
		}
	}
	e := build(values)
	if len(bound) == 0 {
		return e
	}
	return expr{Node: pgtree.Invoke(variables, bound, e.Node), Type: e.Type}
}

// mostCopiedNodes stops a nest of forms that each repeat their operand, which would grow without bound.
const mostCopiedNodes = 1_000_000

func (l *lowerer) cloned(e expr) expr {
	l.countCopies(e.Node, 1)
	e.Node = pgtree.Clone(e.Node)
	return e
}

func (l *lowerer) countCopies(tree *pg.Node, copies int) {
	if *l.copied += copies * sizeOf(tree); *l.copied > mostCopiedNodes {
		fail(errs.New(errs.TooComplex, "the statement is too complex").WithHint("Compute its inner parts in a subquery."))
	}
}

// sizeOf counts the nodes of a tree once DuckDB has repeated the subject of a CASE for each WHEN.
func sizeOf(tree *pg.Node) (nodes int) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		nodes++
		c := n.GetCaseExpr()
		if c.GetArg() == nil {
			return true
		}
		nodes += len(c.Args)*sizeOf(c.Arg) + sizeOf(pg.MakeListNode(c.Args)) + sizeOf(c.Defresult)
		return false
	})
	return nodes
}
