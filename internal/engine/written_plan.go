package engine

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// planWritten takes a query of DuckDB's dialect through the pipeline, so that its datasets are pruned
// and rolled up. It gives "" unless that is sure to have the meaning, names and types of the query as written.
func (x *execution) planWritten(tokens ducksql.Tokens) (string, error) {
	references := tokens.References()
	if !slices.ContainsFunc(references, x.isKeptByWeft) || pivots(tokens) ||
		slices.ContainsFunc(references, func(r ducksql.Reference) bool { return r.Use == ducksql.Write }) {
		return "", nil
	}
	tree := x.readAlike(tokens.Spell())
	if tree == nil || !nameResults(tree) {
		return "", nil
	}
	columns, err := x.writtenColumns(tokens)
	if err != nil {
		return "", err
	}
	if err := x.fillTree(tree); err != nil || !x.givesTypes(tree, columns) {
		return "", err
	}
	text, err := x.translate(tree)
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = fmt.Sprintf("#%d AS %s", i+1, types.QuoteName(c.Name))
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM (" + text + ")", err
}

// readAlike returns PostgreSQL's tree of a query if, printed again, it is to DuckDB the same query.
// That rules out text such as a ASOF JOIN b, which both parsers take but read differently.
func (x *execution) readAlike(text string) *pg.Node {
	statements, err := sql.Parse(text)
	if err != nil || len(statements) != 1 || statements[0].Tree.GetSelectStmt() == nil {
		return nil
	}
	tree := statements[0].Tree
	printed, err := sql.ToDuck(tree)
	if err != nil {
		return nil
	}
	rows, err := x.conn.All(x.ctx, fmt.Sprintf("SELECT json_serialize_sql(%s)::VARCHAR, json_serialize_sql(%s)::VARCHAR",
		types.QuoteText(text), types.QuoteText(printed)))
	if err != nil || !ducksql.Alike(rows[0][0].(string), rows[0][1].(string)) {
		return nil
	}
	forgetLocations(tree)
	return tree
}

// nameResults gives each unnamed expression a name that nothing can refer to. It reports false if
// one is a column of a subquery in FROM or of a CTE, where DuckDB's name for it could count.
func nameResults(tree *pg.Node) bool {
	fits := true
	var name func(s *pg.SelectStmt, counts bool)
	name = func(s *pg.SelectStmt, counts bool) {
		if s.GetLarg() != nil {
			name(s.Larg, counts)
			name(s.Rarg, false)
		}
		for i, n := range s.GetTargetList() {
			if target := n.GetResTarget(); target.Name == "" && target.Val.GetColumnRef() == nil {
				target.Name, fits = fmt.Sprint("weft_column_", i+1), fits && !counts
			}
		}
	}
	pgtree.Walk(tree, func(n *pg.Node) bool {
		name(n.GetRangeSubselect().GetSubquery().GetSelectStmt(), true)
		name(n.GetCommonTableExpr().GetCtequery().GetSelectStmt(), true)
		name(n.GetSelectStmt(), false)
		return true
	})
	return fits
}

// givesTypes reports whether the pipeline takes a query, and gives its columns these types.
func (x *execution) givesTypes(tree *pg.Node, columns []types.Column) bool {
	dry := x.dryRunOnSameVersions()
	defer dry.close()
	text, err := dry.translate(tree)
	if err != nil {
		return false
	}
	described, err := x.conn.Describe(x.ctx, text)
	return err == nil && slices.EqualFunc(described.Columns, columns, func(a, b types.Column) bool { return a.Type.String() == b.Type.String() })
}
