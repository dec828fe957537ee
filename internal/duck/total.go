package duck

/*
#include "aggregate.h"

idx_t weftTotalSize(void *);
void weftTotalInit(void *, void *);
void weftTotalUpdate(void *, void *, void *);
void weftTotalCombine(void *, void *, void *, idx_t);
void weftTotalFinalize(void *, void *, void *, idx_t, idx_t);
void weftTotalDestroy(void *, idx_t);
void weftLentFree(void *);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// Term gives what a value adds to a total.
type Term func(numeric.Number) (numeric.Number, error)

// RegisterTotal adds an aggregate of any kind of number that gives the exact sum of a term, as a
// types.Numeric. It is not for use with OVER or ORDER BY, which DuckDB's C API does not handle.
func (c *Conn) RegisterTotal(name string, term Term) error {
	param, result := makeType(types.Of(types.Unknown)), makeType(types.Of(types.Numeric))
	defer capi.DestroyLogicalType(&param)
	defer capi.DestroyLogicalType(&result)
	function := C.duckdb_create_aggregate_function()
	C.duckdb_aggregate_function_set_name(function, cText(name))
	C.duckdb_aggregate_function_add_parameter(function, param.Ptr)
	C.duckdb_aggregate_function_set_return_type(function, result.Ptr)
	C.duckdb_aggregate_function_set_functions(function, C.weftTotalSize, C.weftTotalInit, C.weftTotalUpdate, C.weftTotalCombine, C.weftTotalFinalize)
	C.duckdb_aggregate_function_set_destructor(function, C.weftTotalDestroy)
	C.duckdb_aggregate_function_set_extra_info(function, pin(term), C.weftLentFree)
	failed := C.duckdb_register_aggregate_function(c.handle.Ptr, function) != 0
	C.duckdb_destroy_aggregate_function(&function)
	if failed {
		return errs.New(errs.Internal, "cannot register %s with DuckDB", name)
	}
	return nil
}

// total is a group's state, in DuckDB's memory. A sum that outgrows its words moves to Go's.
type total struct {
	low, high uint64
	outgrown  cgo.Handle
	scale     int32
	started   bool
}

func (t *total) value() numeric.Number {
	if t.outgrown != 0 {
		return *t.outgrown.Value().(*numeric.Number)
	}
	return numeric.FromWords(t.low, t.high, true, int(t.scale))
}

func (t *total) add(n numeric.Number) error {
	sum, err := t.value().Add(n)
	switch low, high, fits := sum.Words(wideDigits); {
	case t.outgrown != 0:
		*t.outgrown.Value().(*numeric.Number) = sum
	case fits:
		t.low, t.high, t.scale = low, high, int32(sum.Scale())
	default:
		t.outgrown = cgo.NewHandle(new(sum))
	}
	t.started = true
	return err
}

func totals(states unsafe.Pointer, count C.idx_t) []*total {
	return unsafe.Slice((**total)(states), count)
}

func aggregating(info unsafe.Pointer, work func() error) {
	if err := guarded(work); err != nil {
		C.duckdb_aggregate_function_set_error(info, cText(carry(err)))
	}
}

//export weftTotalSize
func weftTotalSize(unsafe.Pointer) C.idx_t { return C.idx_t(unsafe.Sizeof(total{})) }

//export weftTotalInit
func weftTotalInit(_, state unsafe.Pointer) { *(*total)(state) = total{} }

//export weftTotalUpdate
func weftTotalUpdate(info, input, states unsafe.Pointer) {
	aggregating(info, func() error {
		chunk, term := capi.DataChunk{Ptr: input}, pinned[Term](C.duckdb_aggregate_function_get_extra_info(info))
		values := wrapAsHeld(capi.DataChunkGetVector(chunk, 0))
		read := values.Numbers()
		for row, t := range totals(states, C.idx_t(capi.DataChunkGetSize(chunk))) {
			if values.IsNull(row) {
				continue
			}
			n, err := read(row)
			if err == nil {
				n, err = term(n)
			}
			if err == nil {
				err = t.add(n)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

//export weftTotalCombine
func weftTotalCombine(info, from, into unsafe.Pointer, count C.idx_t) {
	aggregating(info, func() (err error) {
		for i, part := range totals(from, count) {
			if part.started && err == nil {
				err = totals(into, count)[i].add(part.value())
			}
		}
		return err
	})
}

//export weftTotalFinalize
func weftTotalFinalize(info, states, result unsafe.Pointer, count, offset C.idx_t) {
	aggregating(info, func() error {
		out := wrapOutput(capi.Vector{Ptr: result}, new(types.Of(types.Numeric)))
		for i, t := range totals(states, count) {
			if t.started {
				out.SetBytes(int(offset)+i, t.value().AppendStored(nil))
			} else {
				out.SetNull(int(offset) + i)
			}
		}
		return nil
	})
}

//export weftTotalDestroy
func weftTotalDestroy(states unsafe.Pointer, count C.idx_t) {
	for _, t := range totals(states, count) {
		if t.outgrown != 0 {
			t.outgrown.Delete()
			t.outgrown = 0
		}
	}
}
