// The part of DuckDB's C API that aggregates need, which its Go bindings leave out.

#include <stdint.h>

typedef uint64_t idx_t;

void *duckdb_create_aggregate_function(void);
void duckdb_destroy_aggregate_function(void **);
void duckdb_aggregate_function_set_name(void *, const char *);
void duckdb_aggregate_function_add_parameter(void *, void *);
void duckdb_aggregate_function_set_return_type(void *, void *);
void duckdb_aggregate_function_set_functions(void *, void *, void *, void *, void *, void *);
int duckdb_register_aggregate_function(void *, void *);
void duckdb_aggregate_function_set_destructor(void *, void *);
void duckdb_aggregate_function_set_extra_info(void *, void *, void *);
void *duckdb_aggregate_function_get_extra_info(void *);
void duckdb_aggregate_function_set_error(void *, char *);
idx_t duckdb_data_chunk_get_size(void *);
void *duckdb_data_chunk_get_vector(void *, idx_t);
void *duckdb_vector_get_data(void *);
uint64_t *duckdb_vector_get_validity(void *);
