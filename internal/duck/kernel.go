package duck

/*
#include <stdbool.h>
#include <stdint.h>

void *duckdb_create_cast_function(void);
void duckdb_destroy_cast_function(void **);
void duckdb_cast_function_set_source_type(void *, void *);
void duckdb_cast_function_set_target_type(void *, void *);
void duckdb_cast_function_set_implicit_cast_cost(void *, int64_t);
void duckdb_cast_function_set_function(void *, void *);
void duckdb_cast_function_set_extra_info(void *, void *, void *);
void *duckdb_cast_function_get_extra_info(void *);
int duckdb_cast_function_get_cast_mode(void *);
void duckdb_cast_function_set_error(void *, char *);
int duckdb_register_cast_function(void *, void *);

void weftKernelRun(void *, void *, void *);
bool weftCastRun(void *, uint64_t, void *, void *);
void weftLentFree(void *);
*/
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Kernel is a function that works on DuckDB's vectors directly, which is several times faster than
// a Scalar. A NULL argument gives NULL.
type Kernel struct {
	Name string
	// A parameter of type Unknown takes any type as it is.
	Params []types.Type
	Result types.Type
	// Start is called for each chunk, from any of DuckDB's threads, and returns what computes a row of it.
	Start func(args []Vector, out *Output) func(row int) error
}

// Output is a vector that is being written.
type Output struct {
	Vector
	// Trying is set in a cast whose failure is no error: a TRY_CAST, or a trial by DuckDB's optimizer.
	Trying bool
	handle capi.Vector
}

func wrapOutput(handle capi.Vector, t *types.Type) *Output {
	return &Output{Vector: Vector{Type: t, data: capi.VectorGetData(handle)}, handle: handle}
}

// wrapAsHeld is for a vector whose type was left open.
func wrapAsHeld(handle capi.Vector) Vector {
	t := takeType(capi.VectorGetColumnType(handle))
	return wrapVector(handle, &t)
}

// SetNull makes a row NULL.
func (o *Output) SetNull(row int) {
	if o.validity == nil {
		capi.VectorEnsureValidityWritable(o.handle)
		o.validity = capi.VectorGetValidity(o.handle)
	}
	*(*uint64)(unsafe.Add(o.validity, row>>6<<3)) &^= 1 << (row & 63)
}

// SetBytes copies text or bytes to a row.
func (o *Output) SetBytes(row int, data []byte) {
	if len(data) > inlineBytes {
		capi.UnsafeVectorAssignStringElementLen(o.handle, capi.IdxT(row), data)
		return
	}
	s := at[text](&o.Vector, row)
	*s = text{length: uint32(len(data))}
	copy(unsafe.Slice(&s.prefix[0], 12), data)
}

// RegisterKernel adds a function for all of the instance's connections.
func (c *Conn) RegisterKernel(k Kernel) error {
	return c.register(k.Name, k.Params, k.Result, &k, C.weftKernelRun, func(capi.ScalarFunction) {})
}

// RegisterCast has CAST use a kernel of one parameter. If cost is not negative, DuckDB also casts
// unasked, and prefers the lowest cost; its own casts between numbers cost about 100.
func (c *Conn) RegisterCast(k Kernel, cost int) error {
	from, to, cast := makeType(k.Params[0]), makeType(k.Result), C.duckdb_create_cast_function()
	defer capi.DestroyLogicalType(&from)
	defer capi.DestroyLogicalType(&to)
	C.duckdb_cast_function_set_source_type(cast, from.Ptr)
	C.duckdb_cast_function_set_target_type(cast, to.Ptr)
	C.duckdb_cast_function_set_implicit_cast_cost(cast, C.int64_t(cost))
	C.duckdb_cast_function_set_function(cast, C.weftCastRun)
	C.duckdb_cast_function_set_extra_info(cast, pin(&k), C.weftLentFree)
	failed := C.duckdb_register_cast_function(c.handle.Ptr, cast) != 0
	C.duckdb_destroy_cast_function(&cast)
	if failed {
		return errs.New(errs.Internal, "cannot register a cast from %s to %s with DuckDB", k.Params[0], k.Result)
	}
	return nil
}

// guarded turns a panic into an error, since it must not unwind through DuckDB's frames.
func guarded(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("a function failed: %v", r)
		}
	}()
	return work()
}

// run gives NULL for a row that fails, and goes on if it is trying.
func (k *Kernel) run(args []Vector, output capi.Vector, rows int, trying bool) (failure error) {
	out := wrapOutput(output, &k.Result)
	out.Trying = trying
	compute := k.Start(args, out)
	nullable := slices.DeleteFunc(slices.Clone(args), func(v Vector) bool { return !v.MayHaveNulls() })
rows:
	for row := range rows {
		for i := range nullable {
			if nullable[i].IsNull(row) {
				out.SetNull(row)
				continue rows
			}
		}
		if err := compute(row); err != nil {
			out.SetNull(row)
			if failure = cmp.Or(failure, err); !trying {
				break
			}
		}
	}
	return failure
}

//export weftKernelRun
func weftKernelRun(pointer, input, output unsafe.Pointer) {
	info, chunk := capi.FunctionInfo{Ptr: pointer}, capi.DataChunk{Ptr: input}
	k := pinned[*Kernel](capi.ScalarFunctionGetExtraInfo(info))
	if err := guarded(func() error {
		args := make([]Vector, len(k.Params))
		for i := range args {
			args[i] = wrapAsHeld(capi.DataChunkGetVector(chunk, capi.IdxT(i)))
		}
		return k.run(args, capi.Vector{Ptr: output}, int(capi.DataChunkGetSize(chunk)), false)
	}); err != nil {
		capi.ScalarFunctionSetError(info, carry(err))
	}
}

//export weftCastRun
func weftCastRun(info unsafe.Pointer, rows C.uint64_t, input, output unsafe.Pointer) C.bool {
	k := pinned[*Kernel](C.duckdb_cast_function_get_extra_info(info))
	err := guarded(func() error {
		args := []Vector{wrapVector(capi.Vector{Ptr: input}, &k.Params[0])}
		return k.run(args, capi.Vector{Ptr: output}, int(rows), C.duckdb_cast_function_get_cast_mode(info) != 0)
	})
	if err != nil {
		C.duckdb_cast_function_set_error(info, cText(carry(err)))
	}
	return err == nil
}

// cText lasts for the call that it is passed to.
func cText(text string) *C.char {
	return (*C.char)(unsafe.Pointer(&append([]byte(text), 0)[0]))
}
