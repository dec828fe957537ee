// Package stability tells how far the value of an expression in DuckDB's SQL follows from its columns, going by
// DuckDB's own list of functions.
package stability

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
)

// Level is how far an expression's value follows from its columns. Higher is less.
type Level int

const (
	// Immutable follows from the columns and the connection's time zone.
	Immutable Level = iota
	// Stable also follows from the transaction or the connection, as now() does.
	Stable
	// Relational follows from other rows too, as an aggregate or a subquery does, or is not known to be a scalar function.
	Relational
	// Volatile may differ each time it is computed.
	Volatile
)

// builtins is the stability of DuckDB's own scalar functions, which is the same in every instance.
var builtins struct {
	sync.Mutex
	functions  map[string]Level
	aggregates map[string]bool
}

// IsAggregate reports whether a name is that of one of DuckDB's aggregates.
func IsAggregate(ctx context.Context, conn *duck.Conn, name string) (bool, error) {
	if _, err := loadFunctions(ctx, conn); err != nil {
		return false, err
	}
	return builtins.aggregates[name], nil
}

var identifier = regexp.MustCompile(`\w+`)

// loadFunctions asks DuckDB once. A macro is taken to be as unstable as any function that its text names.
func loadFunctions(ctx context.Context, conn *duck.Conn) (map[string]Level, error) {
	builtins.Lock()
	defer builtins.Unlock()
	if builtins.functions != nil {
		return builtins.functions, nil
	}
	listed, err := conn.All(ctx, `SELECT lower(function_name), function_type, coalesce(stability, ''), lower(coalesce(macro_definition, ''))
		FROM system.main.duckdb_functions() WHERE (internal OR database_name = 'system') AND function_type IN ('scalar', 'macro', 'aggregate')`)
	if err != nil {
		return nil, err
	}
	// DuckDB lists none of these as what it is.
	functions := map[string]Level{"unnest": Relational, "generate_series": Relational, "select": Relational, "age": Stable, "ago": Stable,
		"current_localtime": Stable, "current_localtimestamp": Stable, "current_timestamp": Stable, "current_time": Stable}
	builtins.aggregates = map[string]bool{}
	for _, f := range listed {
		name, level := f[0].(string), Immutable
		switch {
		case f[2] == "VOLATILE":
			level = Volatile
		case f[1] == "aggregate":
			level, builtins.aggregates[name] = Relational, true
		case f[2] == "CONSISTENT_WITHIN_QUERY":
			level = Stable
		}
		functions[name] = max(functions[name], level)
	}
	for changed := true; changed; {
		changed = false
		for _, f := range listed {
			name, definition := f[0].(string), f[3].(string)
			for _, at := range identifier.FindAllStringIndex(definition, -1) {
				word := definition[at[0]:at[1]]
				isCall := strings.HasPrefix(strings.TrimPrefix(definition[at[1]:], `"`), "(") || word == "select" || strings.HasPrefix(word, "current_")
				if isCall && functions[word] > functions[name] {
					functions[name], changed = functions[word], true
				}
			}
		}
	}
	builtins.functions = functions
	return functions, nil
}

// Of returns an expression's Level, and the node that is to blame for it.
func Of(ctx context.Context, conn *duck.Conn, expr *pg.Node) (level Level, cause *pg.Node, err error) {
	// A lambda's variable follows from the row if the lambda is part of the expression.
	var variables []string
	pgtree.Walk(expr, func(n *pg.Node) bool {
		found := Immutable
		switch x := n.Node.(type) {
		case *pg.Node_FuncCall:
			if pgtree.IsLambda(x.FuncCall) {
				for _, variable := range x.FuncCall.Args[:len(x.FuncCall.Args)-1] {
					name, _ := pgtree.AsRawExpr(variable)
					variables = append(variables, name)
				}
			}
			found, err = OfCall(ctx, conn, x.FuncCall)
		case *pg.Node_SqlvalueFunction:
			found = Stable
		case *pg.Node_SubLink, *pg.Node_ParamRef, *pg.Node_GroupingFunc, *pg.Node_GroupingSet, *pg.Node_AStar:
			found = Relational
		case *pg.Node_InlineCodeBlock:
			if text, isRaw := pgtree.AsRawExpr(n); isRaw && !slices.Contains(variables, text) {
				found = Relational
			}
		}
		if found > level {
			level, cause = found, n
		}
		return err == nil && level < Volatile
	})
	return level, cause, err
}

// syntaxFunctions are what PostgreSQL's parser calls for special syntax, under names that DuckDB lacks.
var syntaxFunctions = map[string]bool{"extract": true, "btrim": true, "like_escape": true, "similar_to_escape": true, "overlay": true, "date": true, "ifnull": true, "if": true}

// OfCall is the stability of a function, whatever its arguments.
func OfCall(ctx context.Context, conn *duck.Conn, call *pg.FuncCall) (Level, error) {
	name := pgtree.FuncName(call)
	qualified := len(call.Funcname) > 1 && call.Funcname[0].GetString_().GetSval() != "pg_catalog"
	if call.Over != nil || qualified {
		return Relational, nil
	}
	// DuckDB calls error volatile to keep it from being folded, but whether it is reached follows from the row.
	if name == "error" || syntaxFunctions[name] || pgtree.IsLambda(call) || name == "age" && len(call.Args) == 2 {
		return Immutable, nil
	}
	functions, err := loadFunctions(ctx, conn)
	if level, known := functions[name]; known {
		return level, err
	}
	return Relational, err
}
