package engine

import (
	"encoding/json"
	"fmt"
	"reflect"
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
	if err != nil {
		return nil
	}
	var readings [2]map[string]any
	for i := range readings {
		if json.Unmarshal([]byte(rows[0][i].(string)), &readings[i]) != nil || readings[i]["error"] != false {
			return nil
		}
		dropSpelling(readings[i], "", 0)
	}
	if !reflect.DeepEqual(readings[0], readings[1]) {
		return nil
	}
	forgetLocations(tree)
	return tree
}

// dropSpelling takes from DuckDB's tree what cannot change a value: positions, and the case of
// names that are only looked up. An alias can become a struct's key, unless it is of the outermost query.
func dropSpelling(value any, key string, queries int) any {
	switch v := value.(type) {
	case map[string]any:
		if v["type"] == "SELECT_NODE" {
			queries++
		}
		dropSynonyms(v)
		delete(v, "query_location")
		delete(v, "query_location_length")
		for name, inner := range v {
			if alias, isAlias := inner.(string); isAlias && name == "alias" && (v["class"] == nil || key == "select_list" && queries == 1) {
				inner = types.FoldName(alias)
			}
			v[name] = dropSpelling(inner, name, queries)
		}
	case []any:
		for i := range v {
			v[i] = dropSpelling(v[i], key, queries)
		}
	case string:
		if slices.Contains([]string{"column_names", "table_name", "schema_name", "relation_name", "function_name", "type_name", "path", "key"}, key) {
			return types.FoldName(v)
		}
	}
	return value
}

// typeSynonyms has DuckDB's usual name for each type that PostgreSQL's parser calls by another.
var typeSynonyms = map[string]string{
	"int2": "smallint", "int4": "integer", "int8": "bigint", "numeric": "decimal", "float4": "float", "float8": "double", "bool": "boolean",
	"timestamptz": "timestamp with time zone", "timetz": "time with time zone",
}

// dropSynonyms gives one spelling to a type, and to the field of an extract.
func dropSynonyms(node map[string]any) {
	member := func(value any, key string) any {
		object, _ := value.(map[string]any)
		return object[key]
	}
	if path, _ := member(node["qualified_name"], "path").([]any); node["class"] == "TYPE" && len(path) == 1 {
		if usual, ok := typeSynonyms[types.FoldName(fmt.Sprint(path[0]))]; ok {
			node["type_name"], path[0] = usual, usual
		}
	}
	if args, _ := node["arguments"].([]any); node["function_name"] == "date_part" && len(args) == 2 {
		if field, ok := member(member(args[0], "expression"), "literal").(map[string]any); ok {
			field["text"] = types.FoldName(fmt.Sprint(field["text"]))
		}
	}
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
