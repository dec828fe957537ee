package duck

import capi "github.com/duckdb/duckdb-go-bindings"

// Version is that of the DuckDB that is linked in, such as v2.0.0.
func Version() string { return capi.LibraryVersion() }
