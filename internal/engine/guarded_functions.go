package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// refusedFunctions change DuckDB's settings or catalog, or run SQL that Weft has not resolved.
var refusedFunctions = []string{
	"query", "query_table", "json_execute_serialized_sql", "read_duckdb", "arrow_scan", "arrow_scan_dumb", "seq_scan",
	"checkpoint", "force_checkpoint", "dbgen", "dsdgen",
	"enable_logging", "disable_logging", "truncate_duckdb_logs", "enable_profiling", "disable_profiling",
	"create_external_resource", "destroy_external_resource", "register_external_resource",
	"register_external_resource_type", "deregister_external_resource",
}

// checkCall sees every call that a client has written.
func (x *execution) checkCall(function *pg.FuncCall) error {
	if name := pgtree.FuncName(function); slices.Contains(refusedFunctions, name) {
		return errs.New(errs.InsufficientPrivilege, "permission denied for function %s", name).
			WithHint("It reaches past Weft into DuckDB.")
	}
	return nil
}
