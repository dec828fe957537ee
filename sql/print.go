package sql

import (
	"crypto/rand"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// ToDuck spells a statement or an expression in DuckDB's SQL. It does not change its input.
func ToDuck(node *pg.Node) (string, error) {
	return (&printer{rules: duckRules, forDuck: true}).print(node)
}

// ToPostgres spells a statement or an expression in PostgreSQL's SQL. It does not change its input.
func ToPostgres(node *pg.Node) (string, error) {
	return (&printer{rules: postgresRules}).print(node)
}

// A rule rewrites one node, whose children have been rewritten already.
type rule func(p *printer, n *pg.Node) error

var postgresRules = []rule{parenthesizeOperands}

var duckRules = []rule{
	parenthesizeOperands,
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
	pgtree.Children(n, func(child *pg.Node) {
		if p.err == nil {
			p.rewrite(child, depth+1)
		}
	})
	for _, apply := range p.rules {
		if p.err == nil {
			p.err = apply(p, n)
		}
	}
	p.markRaw(n)
}

// markRaw swaps ready DuckDB SQL for a marker.
func (p *printer) markRaw(n *pg.Node) {
	if text, ok := pgtree.AsRawExpr(n); ok {
		n.Node = pgtree.Column(p.mark(splice{text: text, enclose: true})).Node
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
