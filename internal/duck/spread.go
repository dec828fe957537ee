package duck

/*
#include "aggregate.h"

typedef struct { double count, mean, squares; } spread;

// The pairwise update of Chan, Golub and LeVeque.
static void absorb(spread *s, spread other) {
	if (other.count <= 0) return;
	if (s->count == 0) { *s = other; return; }
	double distance = other.mean - s->mean, share = other.count / (s->count + other.count);
	s->squares += other.squares + distance * distance * s->count * share;
	s->mean += distance * share;
	s->count += other.count;
}

static idx_t spread_size(void *info) { return sizeof(spread); }

static void spread_init(void *info, spread *s) { *s = (spread){0, 0, 0}; }

static void spread_update(void *info, void *chunk, spread **states) {
	double *data[3];
	uint64_t *validity[3];
	for (int c = 0; c < 3; c++) {
		void *vector = duckdb_data_chunk_get_vector(chunk, c);
		data[c] = duckdb_vector_get_data(vector);
		validity[c] = duckdb_vector_get_validity(vector);
	}
	for (idx_t row = 0, rows = duckdb_data_chunk_get_size(chunk); row < rows; row++) {
		int present = 1;
		for (int c = 0; c < 3; c++) present &= !validity[c] || validity[c][row / 64] >> row % 64 & 1;
		if (present) absorb(states[row], (spread){data[0][row], data[1][row], data[2][row]});
	}
}

static void spread_combine(void *info, spread **from, spread **into, idx_t count) {
	for (idx_t i = 0; i < count; i++) absorb(into[i], *from[i]);
}

static void spread_finalize(void *info, spread **states, void *result, idx_t count, idx_t offset) {
	double *squares = duckdb_vector_get_data(result);
	for (idx_t i = 0; i < count; i++) squares[offset + i] = states[i]->squares;
}

static int register_spread(void *connection, void *double_type) {
	void *function = duckdb_create_aggregate_function();
	duckdb_aggregate_function_set_name(function, "weft_spread");
	for (int c = 0; c < 3; c++) duckdb_aggregate_function_add_parameter(function, double_type);
	duckdb_aggregate_function_set_return_type(function, double_type);
	duckdb_aggregate_function_set_functions(function, spread_size, spread_init, spread_update, spread_combine, spread_finalize);
	int failed = duckdb_register_aggregate_function(connection, function);
	duckdb_destroy_aggregate_function(&function);
	return failed;
}
*/
import "C"

import (
	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
)

// SpreadFunction is an aggregate of (count, mean, squares) that gives the sum of squared distances
// from the mean of all the groups of rows so described. It merges variances without losing digits.
// It is not for use with OVER or ORDER BY, which DuckDB's C API does not handle.
const SpreadFunction = "weft_spread"

func registerSpread(c *Conn) error {
	double := capi.CreateLogicalType(capi.TypeDouble)
	defer capi.DestroyLogicalType(&double)
	if C.register_spread(c.handle.Ptr, double.Ptr) != 0 {
		return errs.New(errs.Internal, "cannot register %s with DuckDB", SpreadFunction)
	}
	return nil
}
