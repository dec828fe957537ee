package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// answerSessionFunctions is for DuckDB's dialect. It replaces the calls that ask about the server or the session,
// which DuckDB would answer about itself.
func (x *execution) answerSessionFunctions(tree *pg.Node) (err error) {
	var inFrom []*pg.Node
	pgtree.Walk(tree, func(n *pg.Node) bool {
		// A call in FROM must stay a call.
		for _, function := range n.GetRangeFunction().GetFunctions() {
			inFrom = append(inFrom, function.GetList().GetItems()[0])
		}
		if err != nil || n.GetFuncCall() == nil && n.GetSqlvalueFunction() == nil || slices.Contains(inFrom, n) {
			return err == nil
		}
		var answer *pg.Node
		if answer, err = x.answer(n); answer != nil {
			n.Node = pgtree.Cast(answer, string(types.Varchar)).Node
		}
		return answer == nil
	})
	return err
}

// answer returns nil for a call that is DuckDB's to answer.
func (x *execution) answer(call *pg.Node) (*pg.Node, error) {
	args := call.GetFuncCall().GetArgs()
	switch name := sql.ColumnName(call); {
	case name == "current_setting" && len(args) > 0:
		return x.currentSetting(args)
	case functions.Has(name):
		// The expander will say where the call belongs.
		x.startExpander()
	case len(args) > 0:
	case name == "version":
		return pgtree.Text(versionText), nil
	case name == "current_user", name == "session_user", name == "current_role", name == "user":
		return pgtree.Text(x.client.User), nil
	case name == "current_schema":
		schema, err := x.currentSchema()
		if schema == "" {
			return pgtree.Null(), err
		}
		return pgtree.Text(schema), nil
	}
	return nil, nil
}

func (x *execution) currentSetting(args []*pg.Node) (*pg.Node, error) {
	name := args[0].GetAConst().GetSval()
	if name == nil {
		return nil, nil
	}
	_, value, err := x.settings.Lookup(name.Sval)
	if err != nil && len(args) > 1 && args[1].GetAConst().GetBoolval().GetBoolval() {
		return pgtree.Null(), nil
	}
	return pgtree.Text(value), err
}
