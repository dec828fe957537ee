package pgtree

import pg "github.com/pganalyze/pg_query_go/v6"

// Ready DuckDB SQL rides in an InlineCodeBlock. PostgreSQL makes that node only while it executes,
// never while it parses, so no text that a user sends can pass for one.

const (
	rawExpr uint32 = iota + 1
	rawQuery
	rawType
	rawLambda
)

func raw(kind uint32, duckSQL string) *pg.Node {
	return &pg.Node{Node: &pg.Node_InlineCodeBlock{InlineCodeBlock: &pg.InlineCodeBlock{LangOid: kind, SourceText: duckSQL}}}
}

func asRaw(kind uint32, n *pg.Node) (string, bool) {
	block := n.GetInlineCodeBlock()
	return block.GetSourceText(), block.GetLangOid() == kind
}

// RawExpr stands for an expression that is already DuckDB's SQL.
func RawExpr(duckSQL string) *pg.Node { return raw(rawExpr, duckSQL) }

// RawQuery is a SelectStmt that stands for a query that is already DuckDB's SQL.
// To add a clause to it, put it in a Subquery.
func RawQuery(duckSQL string) *pg.Node {
	return Select([]*pg.Node{Target(raw(rawQuery, duckSQL), "")})
}

// RawType stands for a type in DuckDB's spelling.
func RawType(duckType string) *pg.TypeName {
	return &pg.TypeName{Names: []*pg.Node{raw(rawType, duckType)}, Typemod: -1, Location: nowhere}
}

// Variable stands for a variable of a Lambda. Its name is the program's own.
func Variable(name string) *pg.Node { return RawExpr("weft_" + name) }

// Lambda is DuckDB's lambda, as a call whose last argument is the body.
func Lambda(variables []*pg.Node, body *pg.Node) *pg.Node {
	call := Call("", append(variables[:len(variables):len(variables)], body)...)
	call.GetFuncCall().Funcname[0] = raw(rawLambda, "")
	return call
}

// Invoke computes each value once, and then a body in which the variables stand for them.
func Invoke(variables, values []*pg.Node, body *pg.Node) *pg.Node {
	return Call("invoke", append([]*pg.Node{Lambda(variables, body)}, values...)...)
}

// IsLambda reports whether Lambda made a call.
func IsLambda(call *pg.FuncCall) bool {
	return len(call.GetFuncname()) == 1 && call.Funcname[0].GetInlineCodeBlock().GetLangOid() == rawLambda
}

// AsRawExpr returns the text that RawExpr was given.
func AsRawExpr(n *pg.Node) (string, bool) { return asRaw(rawExpr, n) }

// AsRawQuery returns the text that RawQuery was given, from the value of its one target.
func AsRawQuery(value *pg.Node) (string, bool) { return asRaw(rawQuery, value) }

// AsRawType returns the text that RawType or Cast was given.
func AsRawType(t *pg.TypeName) (string, bool) {
	if len(t.GetNames()) != 1 {
		return "", false
	}
	return asRaw(rawType, t.Names[0])
}
