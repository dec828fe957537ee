package planner

import (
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
	expr = asWritten(expr)
	text, err := sql.ToPostgres(expr)
	if err != nil || strings.Contains(text, "weft_") || strings.Contains(text, `\x{`) {
		return describeByColumns(expr)
	}
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// describeByColumns is for an expression that lowering has made unlike what the user wrote.
func describeByColumns(expr *pg.Node) string {
	var names []string
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if name := pgtree.LastName(n.GetColumnRef().GetFields()); name != "" && !slices.Contains(names, spellName(name)) {
			names = append(names, spellName(name))
		}
		return true
	})
	if len(names) == 0 {
		return "an expression"
	}
	return "an expression of " + strings.Join(names, " and ")
}

var (
	likeOperators    = map[string]pg.A_Expr_Kind{"~~": pg.A_Expr_Kind_AEXPR_LIKE, "!~~": pg.A_Expr_Kind_AEXPR_LIKE, "~~*": pg.A_Expr_Kind_AEXPR_ILIKE, "!~~*": pg.A_Expr_Kind_AEXPR_ILIKE}
	loweredOperators = map[string]string{"weft_divide": "/", "weft_multiply": "*"}
)

// asWritten takes back the qualifiers, guards and conversions between numbers that lowering adds, to be nearer to the user's words.
func asWritten(expr *pg.Node) *pg.Node {
	expr = pgtree.Clone(expr)
	// In sum(flag::int) the cast is the point.
	var summed []*pg.Node
	if call := expr.GetFuncCall(); pgtree.FuncName(call) == "sum" {
		summed = call.Args
	}
	pgtree.Walk(expr, func(n *pg.Node) bool {
		n.Node = usualBranch(n).Node
		for cast := n.GetTypeCast(); cast != nil && (cast.Arg.GetColumnRef() == nil || !slices.Contains(summed, n)) &&
			castFamilies[pgtree.LastName(cast.TypeName.Names)] == numberFamily; cast = n.GetTypeCast() {
			n.Node = cast.Arg.Node
		}
		switch ref, call, op := n.GetColumnRef(), n.GetFuncCall(), n.GetAExpr(); {
		case len(ref.GetFields()) == 2:
			ref.Fields = ref.Fields[1:]
		case pgtree.LastName(op.GetName()) == "//":
			op.Name = pgtree.Names("/")
		case op.GetKind() == pg.A_Expr_Kind_AEXPR_OP && likeOperators[pgtree.LastName(op.Name)] != 0:
			op.Kind = likeOperators[pgtree.LastName(op.Name)]
		case loweredOperators[pgtree.FuncName(call)] != "":
			n.Node = pgtree.Op(loweredOperators[pgtree.FuncName(call)], call.Args[0], call.Args[1]).Node
		}
		return true
	})
	return expr
}

func (d *Dataset) fieldName(field int) string {
	if field < len(d.Manifest.Columns) {
		return spellName(d.fields[field].Name)
	}
	return d.Manifest.Structure.Derived[field-len(d.Manifest.Columns)].Text
}

// conditionAsKey spells a condition for SUMMARIZE BY. It returns "" unless STRUCTURE would make of that text the very
// expression that the query has. One of a time is left out, since it may hold the moment at which the query ran.
func (x *explainer) conditionAsKey(expr *pg.Node) string {
	op := expr.GetAExpr()
	isCondition := expr.GetBoolExpr() != nil || expr.GetNullTest() != nil ||
		op != nil && (op.Kind != pg.A_Expr_Kind_AEXPR_NULLIF && op.Kind != pg.A_Expr_Kind_AEXPR_OP || mirrored[pgtree.LastName(op.Name)] != "" || strings.Contains(pgtree.LastName(op.Name), "~~"))
	if !isCondition || slices.ContainsFunc(x.columnsIn(expr), func(column int) bool { return x.fields[column].Type.IsCalendar() }) {
		return ""
	}
	text, err := sql.ToPostgres(asWritten(expr))
	if err != nil {
		return ""
	}
	key, err := sql.ParseExpr(text)
	if err != nil || x.lower(key, x.Manifest.Columns) != nil {
		return ""
	}
	keySQL, _ := sql.ToDuck(key)
	if querySQL, err := sql.ToDuck(x.Resolve(expr)); err != nil || keySQL != querySQL {
		return ""
	}
	return text
}

// holdsDerivedKey reports whether some part of an expression is one of the structure's keys.
func (d *Dataset) holdsDerivedKey(expr *pg.Node) bool {
	return pgtree.Any(d.Resolve(expr), func(n *pg.Node) bool {
		text, _ := sql.ToDuck(n)
		return slices.ContainsFunc(d.Manifest.Structure.Derived, func(key manifest.Derived) bool { return key.SQL == text })
	})
}

// spellName quotes a name only if SQL needs it to be.
func spellName(name string) string {
	text, _ := sql.ToPostgres(pgtree.Column(name))
	return text
}

// notFromSummaries is the obstacle of a call. Lowering makes a percentile of a list of the values.
func notFromSummaries(n *pg.Node) error {
	call := n.GetFuncCall()
	name := pgtree.FuncName(call)
	switch {
	case name == "list" && call.AggFilter != nil && len(call.Args) == 1:
		return obstacleIn("A percentile or a list of %s needs every value. dataset_summary has approximate quartiles.", call.Args[0])
	case name == "median" || strings.HasPrefix(name, "quantile") || strings.HasPrefix(name, "percentile"):
		return obstacleIn("%s needs every value. dataset_summary has approximate quartiles.", n)
	case name == "approx_count_distinct":
		return obstacleIn("%s needs every value. dataset_summary has an approximate distinct_count.", n)
	}
	return obstacleIn("%s cannot be computed from summaries.", n)
}
