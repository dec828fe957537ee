package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// A test lists DuckDB's harmless table functions and demands that every other be named here, so a new one cannot slip in.
var (
	// readers take paths as their first argument, and nowhere else.
	readers = []string{
		"glob", "read_blob", "read_text", "read_csv", "read_csv_auto", "sniff_csv",
		"read_json", "read_json_auto", "read_json_objects", "read_json_objects_auto", "read_ndjson", "read_ndjson_auto", "read_ndjson_objects",
		"read_parquet", "parquet_scan", "parquet_schema", "parquet_metadata", "parquet_file_metadata", "parquet_full_metadata",
		"parquet_kv_metadata", "parquet_bloom_probe",
	}
	// refusedFunctions change settings or the catalog, run SQL that Weft has not seen, take pointers,
	// or show files, logs, secrets or the environment.
	refusedFunctions = []string{
		"query", "query_table", "histogram", "histogram_values", "json_execute_serialized_sql", "json_serialize_plan",
		"read_duckdb", "read_single_csv_file", "read_single_json_file", "read_single_parquet_file", "arrow_scan", "arrow_scan_dumb", "seq_scan",
		"checkpoint", "force_checkpoint", "dbgen", "dsdgen", "sql_auto_complete", "sql_tokenize", "check_peg_parser", "test_vector_types",
		"enable_logging", "disable_logging", "truncate_duckdb_logs", "write_log", "duckdb_logs", "duckdb_logs_parsed", "duckdb_log_contexts",
		"enable_profiling", "disable_profiling", "duckdb_profiling_settings", "duckdb_available_metrics",
		"create_external_resource", "destroy_external_resource", "register_external_resource", "register_external_resource_type",
		"deregister_external_resource", "duckdb_external_resources", "duckdb_external_resource_types",
		"duckdb_secrets", "duckdb_secret_types", "duckdb_secret_type_parameters", "which_secret", "getenv",
		"duckdb_temporary_files", "duckdb_external_file_cache", "duckdb_eviction_queues", "duckdb_extension_repositories",
		"duckdb_prepared_statements", "duckdb_table_sample", "pragma_metadata_info",
	}
)

func movesSequence(function string) bool { return function == "nextval" || function == "setval" }

// checkFunction judges a call by its name in lower case, wherever it stands.
func (x *execution) checkFunction(name string, arguments int) error {
	switch {
	case movesSequence(name) && !x.shapeOnly:
		return x.authorizeWrite(name)
	// With one argument, histogram is the aggregate and not the macro that reads whatever a string names.
	case slices.Contains(refusedFunctions, name) && (name != "histogram" || arguments > 1):
		return errs.New(errs.InsufficientPrivilege, "permission denied for function %s", name).
			WithHint("It reaches past Weft into DuckDB.")
	}
	return x.noteCall(name)
}

// checkCall sees every call that a client has written, and may guard its arguments.
func (x *execution) checkCall(function *pg.FuncCall) error {
	name := types.FoldName(pgtree.FuncName(function))
	if err := x.checkFunction(name, len(function.Args)); err != nil {
		return err
	}
	if slices.Contains(descenders, name) {
		if len(function.Funcname) > 1 {
			return notAsMethod(name)
		}
		for i, arg := range function.Args {
			function.Args[i] = guardedBy(shallowFunction, arg)
		}
	}
	if !slices.Contains(readers, name) || len(function.Args) == 0 {
		return nil
	}
	if path := function.Args[0].GetAConst().GetSval(); path != nil {
		return x.checkReadable(path.Sval)
	}
	function.Args[0] = guardedBy(readableFunction, function.Args[0])
	return nil
}

func guardedBy(guard string, value *pg.Node) *pg.Node {
	return pg.MakeFuncCallNode(pgtree.Names("system", "main", guard), []*pg.Node{value}, -1)
}
