package ducksql

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/weftdb/weft/internal/types"
)

// Alike reports whether two queries, each as json_serialize_sql gives it, are to DuckDB the same.
func Alike(a, b string) bool {
	var readings [2]map[string]any
	for i, serialized := range []string{a, b} {
		if json.Unmarshal([]byte(serialized), &readings[i]) != nil || readings[i]["error"] != false {
			return false
		}
		dropSpelling(readings[i], "", 0)
	}
	return reflect.DeepEqual(readings[0], readings[1])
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
