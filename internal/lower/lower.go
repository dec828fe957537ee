// Package lower gives a statement PostgreSQL's meaning. It finds the type of every expression by
// PostgreSQL's rules, and rewrites the tree into one that means the same to DuckDB. The planner comes
// after it, so what the planner proves is about the very SQL that DuckDB runs.
package lower

import (
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// Env is what a statement is lowered against.
type Env struct {
	Zone *time.Location
	// Clock has what now() and its kin give. It is nil for an expression that is stored, and so reads the clock when it is computed.
	Clock        map[string]time.Time
	ReadsDataset bool
	// Params are the statement's parameters. Lowering fills in each type that is missing and can be inferred.
	Params []Param
	// Table describes a resolved relation.
	Table func(*pg.RangeVar) (Relation, error)
	// Ready describes a query that has DuckDB's meaning already, or a call of one of Weft's table functions. It is nil for any other.
	Ready func(*pg.Node) (*Relation, error)
	// Describe asks DuckDB for a query's columns. Lasting means that the answer depends on no file.
	Describe func(query string, lasting bool) ([]types.Column, error)
	// IsAggregate reports whether one of DuckDB's functions is an aggregate.
	IsAggregate func(name string) (bool, error)
	// Functions are the overloads that depend on the session.
	Functions func(name string) []*def.Function
	// Resolve resolves the relations that a definition names.
	Resolve func(*pg.Node) error
	// Position turns a node's location into a position in the client's text.
	Position func(location int32) int
}

// Relation is something that has columns.
type Relation struct {
	Columns []types.Column
	// AnyCase lets a column be named in another letter case, as those of files can.
	AnyCase bool
	// PrimaryKey, unless nil, names the columns that determine the others.
	PrimaryKey func() []string
	// Keys and Defaults are set for a table. A default is DuckDB's SQL, by its column's name.
	Keys     func() ([]UniqueKey, error)
	Defaults func() (map[string]string, error)
}

// Param is a parameter. Its Type has no ID while that is not known.
type Param struct {
	Type types.Type
	// Value is a string literal or NULL. It is nil if the statement is only being described.
	Value *pg.Node
}

type expr = def.Expr

// lowerer lowers one statement. A mistake ends that by a panic, which attempt turns back into an error.
type lowerer struct {
	*Env
	scope *scope
	// shown is set while the values go straight to the client or into a text, which shows a numeric's trailing zeros.
	shown bool
	// inAggregate is set within an aggregate's arguments, and aggregates counts the calls so far.
	inAggregate bool
	aggregates  int
	// setsAllowed is set where a function may return a set.
	setsAllowed bool
	// macro has the values of $1, $2 and so on while a definition is being lowered.
	macro []expr
	// copied counts the nodes that have been copied.
	copied  *int
	traffic *traffic
}

func newLowerer(env *Env) *lowerer {
	return &lowerer{Env: env, scope: &scope{}, copied: new(int), traffic: &traffic{}}
}

// Statement lowers a query or a change of rows in place, and returns the columns that it gives.
// Shown says that they are for a client, and not to be stored.
func Statement(env *Env, tree *pg.Node, shown bool) (columns []types.Column, err error) {
	l := newLowerer(env)
	l.shown = shown
	err = l.attempt(func() {
		r := l.statement(tree)
		l.settleUnknowns(r)
		for _, c := range r.outputs {
			columns = append(columns, types.Column{Name: c.name, Type: c.Type})
		}
		if shown {
			l.convertOutputs(r, func(_ int, e expr) expr { return l.showNames(e) })
		}
	})
	return columns, err
}

// Scalar lowers, in place, an expression of the columns of one relation, which it may call by a name.
// If storedAs is not nil, the value is converted as for a column of that type.
func Scalar(env *Env, tree *pg.Node, of Relation, name string, storedAs *types.Type) (t types.Type, err error) {
	l := newLowerer(env)
	err = l.attempt(func() {
		alias := ""
		if name != "" && pgtree.Contains[*pg.Node_SubLink](tree) {
			// In a subquery, DuckDB would take a bare name for one of that query's own columns.
			alias = l.scope.newAlias(name)
		}
		columns := columnsOf(alias, of)
		l.scope.add(&item{name: name, columns: columns}, columns)
		e := l.expr(tree)
		if storedAs != nil {
			e = l.assign(e, types.Column{Name: name, Type: *storedAs})
		}
		e = l.known(e)
		tree.Node, t = e.Node.Node, e.Type
	})
	return t, err
}

// Key returns what stands for a lowered value in a unique index: values that are equal have the same bytes there.
// If they have already, it is the same node.
func Key(env *Env, value *pg.Node, t types.Type) (key *pg.Node, err error) {
	l := newLowerer(env)
	err = l.attempt(func() { key = l.comparable(expr{Node: value, Type: t}).Node })
	return key, err
}

func (l *lowerer) statement(tree *pg.Node) *result {
	switch n := tree.Node.(type) {
	case *pg.Node_InsertStmt:
		return l.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return l.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return l.delete(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return l.merge(n.MergeStmt)
	}
	if ready := must(l.Ready(tree)); ready != nil {
		return readyResult(tree.GetSelectStmt(), *ready)
	}
	return l.query(tree.GetSelectStmt())
}
