package sql

import (
	"cmp"
	"crypto/rand"
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// ToDuck spells a statement or an expression in DuckDB's SQL. It does not change its input.
func ToDuck(node *pg.Node) (string, error) {
	// The planner prints many lone columns, and the deparser is slow to start.
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 && fields[0].GetString_() != nil {
		return types.QuoteName(pgtree.LastName(fields)), nil
	}
	return (&printer{rules: duckRules, forDuck: true}).print(node)
}

// ToPostgres spells a statement or an expression in PostgreSQL's SQL. It does not change its input.
func ToPostgres(node *pg.Node) (string, error) {
	return (&printer{}).print(node)
}

// A rule rewrites one node. The nodes that it makes below it are rewritten in their turn.
type rule func(n *pg.Node) error

// duckRules mend what the deparser prints and DuckDB refuses or reads otherwise.
var duckRules = []rule{
	spellIntervalFields,
	renameTypes,
	callLikeEscape,
	unqualifyBuiltins,
	dropInheritance,
	refuseExpressionsInFrom,
}

// marker starts the names that stand in a tree for what the deparser cannot print.
// It never leaves this package, so no user's name can begin with it.
var marker = "weft" + strings.ToLower(rand.Text()) + "_"

// treeDepth allows for the nodes, such as a select list's entries, that checkDepth does not count.
const treeDepth = 3 * maxDepth

type printer struct {
	rules   []rule
	forDuck bool
	splices []splice
	err     error
}

// splice is text that takes a marker's place.
type splice struct {
	text string
	// enclose asks for parentheses. A query's marker also takes the SELECT before it.
	enclose, isQuery bool
}

func (p *printer) mark(s splice) string {
	p.splices = append(p.splices, s)
	return marker + strconv.Itoa(len(p.splices)-1)
}

func (p *printer) print(node *pg.Node) (string, error) {
	if node.GetNode() == nil {
		return "", errs.New(errs.Internal, "there is no tree to print")
	}
	if statement := node.GetCopyStmt(); statement != nil && p.forDuck {
		return printCopy(statement)
	}
	root, prefix := pgtree.Clone(node), ""
	if !isStatement(root) {
		root, prefix = pgtree.Select([]*pg.Node{pgtree.Target(root, "")}), exprPrefix
	}
	if p.rewrite(root, 0); p.err != nil {
		return "", p.err
	}
	text, err := pg.Deparse(&pg.ParseResult{Version: parserVersion, Stmts: []*pg.RawStmt{{Stmt: root}}})
	if err != nil {
		return "", errs.New(errs.FeatureNotSupported, "cannot translate the statement: %w", err)
	}
	return p.respell(strings.TrimPrefix(text, prefix)), nil
}

// parserVersion is the PostgreSQL whose grammar pg_query has.
const parserVersion = 170007

func isStatement(n *pg.Node) bool {
	message := n.ProtoReflect()
	return strings.HasSuffix(string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name()), "_stmt")
}

func (p *printer) rewrite(n *pg.Node, depth int) {
	if depth > treeDepth {
		p.err = tooDeep()
		return
	}
	if pgtree.IsLambda(n.GetFuncCall()) {
		if p.spellLambda(n); p.err != nil {
			return
		}
	}
	for _, apply := range p.rules {
		if p.err = apply(n); p.err != nil {
			return
		}
	}
	pgtree.Children(n, func(child *pg.Node) {
		if p.err == nil {
			p.rewrite(child, depth+1)
		}
	})
	p.parenthesizeOperands(n)
	p.quoteNames(n)
	p.markRaw(n)
}

// spellLambda prints a form that PostgreSQL's grammar lacks.
func (p *printer) spellLambda(n *pg.Node) {
	var parts []string
	for _, arg := range n.GetFuncCall().Args {
		text, err := (&printer{rules: p.rules, forDuck: p.forDuck}).print(arg)
		parts, p.err = append(parts, text), cmp.Or(p.err, err)
	}
	last := len(parts) - 1
	n.Node = pgtree.RawExpr("lambda " + strings.Join(parts[:last], ", ") + ": " + parts[last]).Node
}

// quoteNames covers the names that the deparser prints bare, whatever they hold.
func (p *printer) quoteNames(n *pg.Node) {
	quote := func(name *string) {
		if *name != "" {
			*name = p.mark(splice{text: types.QuoteName(*name)})
		}
	}
	switch n := n.Node.(type) {
	case *pg.Node_NamedArgExpr:
		quote(&n.NamedArgExpr.Name)
	case *pg.Node_WindowDef:
		quote(&n.WindowDef.Name)
	case *pg.Node_FuncCall:
		if over := n.FuncCall.Over; over != nil {
			quote(&over.Name)
		}
	case *pg.Node_JoinExpr:
		if alias := n.JoinExpr.JoinUsingAlias; alias != nil {
			quote(&alias.Aliasname)
		}
	case *pg.Node_ColumnDef:
		quote(&n.ColumnDef.StorageName)
		quote(&n.ColumnDef.Compression)
	case *pg.Node_JsonObjectAgg, *pg.Node_JsonArrayAgg:
		p.err = errs.New(errs.FeatureNotSupported, "JSON_OBJECTAGG and JSON_ARRAYAGG are not supported").
			WithHint("Use json_group_object or json_group_array.")
	}
}

// quotedColumn needs no parentheses, which DuckDB is slow to parse.
var quotedColumn = regexp.MustCompile(`^"[^"]+"\."[^"]+"$`)

// markRaw swaps ready DuckDB SQL for a marker.
func (p *printer) markRaw(n *pg.Node) {
	if text, ok := pgtree.AsRawExpr(n); ok {
		n.Node = pgtree.Column(p.mark(splice{text: text, enclose: !quotedColumn.MatchString(text)})).Node
	} else if text, ok := pgtree.AsRawQuery(n); ok {
		n.Node = pgtree.Column(p.mark(splice{text: text, enclose: true, isQuery: true})).Node
	} else if t := typeOf(n); t != nil {
		if text, ok := pgtree.AsRawType(t); ok {
			t.Names = pgtree.Names(p.mark(splice{text: text}))
		}
	}
}

// typeOf returns the type that a cast or a column's definition names.
func typeOf(n *pg.Node) *pg.TypeName {
	switch n := n.Node.(type) {
	case *pg.Node_TypeCast:
		return n.TypeCast.TypeName
	case *pg.Node_ColumnDef:
		return n.ColumnDef.TypeName
	}
	return nil
}
