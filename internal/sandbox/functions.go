package sandbox

import (
	"cmp"
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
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

// ReadableFunction gives back a path, or a list of paths, that may be read, and otherwise fails.
// Put around a reader's first argument, it sees the value that DuckDB will use, however that is computed.
const ReadableFunction = "weft_readable"

func (s *Sandbox) registerReadable(conn *duck.Conn) error {
	text := types.Of(types.Varchar)
	for _, t := range []types.Type{text, {ID: types.List, Fields: []types.Column{{Type: text}}}} {
		err := conn.RegisterScalar(duck.Scalar{Name: ReadableFunction, Params: []types.Type{t}, Result: t, Row: func(args []any) (any, error) {
			paths, isList := args[0].([]any)
			if !isList {
				paths = args
			}
			for _, path := range paths {
				if path, ok := path.(string); ok {
					if err := s.CheckRead(context.Background(), path); err != nil {
						return nil, err
					}
				}
			}
			return args[0], nil
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// Refuses reports whether no client may call a function, named in lower case, with so many arguments.
func Refuses(name string, arguments int) bool {
	// With one argument, histogram is the aggregate and not the macro that reads whatever a string names.
	return slices.Contains(refusedFunctions, name) && (name != "histogram" || arguments > 1)
}

// ReadsFiles reports whether a function's first argument must go through ReadableFunction.
func ReadsFiles(name string) bool { return slices.Contains(readers, name) }

// Register adds the functions that guard arguments.
func (s *Sandbox) Register(conn *duck.Conn) error {
	return cmp.Or(s.registerReadable(conn), registerShallow(conn))
}

// GuardArguments checks the arguments of a call that a client has written, or puts guards around them.
func (s *Sandbox) GuardArguments(ctx context.Context, function *pg.FuncCall) error {
	name := types.FoldName(pgtree.FuncName(function))
	if Descends(name) {
		if len(function.Funcname) > 1 {
			return NotAsMethod(name)
		}
		for i, arg := range function.Args {
			function.Args[i] = guardedBy(ShallowFunction, arg)
		}
	}
	if !ReadsFiles(name) || len(function.Args) == 0 {
		return nil
	}
	if path := function.Args[0].GetAConst().GetSval(); path != nil {
		return s.CheckRead(ctx, path.Sval)
	}
	function.Args[0] = guardedBy(ReadableFunction, function.Args[0])
	return nil
}

func guardedBy(guard string, value *pg.Node) *pg.Node {
	return pg.MakeFuncCallNode(pgtree.Names("system", "main", guard), []*pg.Node{value}, -1)
}
