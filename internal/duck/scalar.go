package duck

/*
void weftScalarRun(void *, void *, void *);
void weftLentFree(void *);
*/
import "C"

import (
	"fmt"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Scalar is a function that DuckDB calls for each row, from any of its threads.
type Scalar struct {
	Name   string
	Params []types.Type
	Result types.Type
	// TakesNulls has Row called even if an argument is NULL.
	Volatile, TakesNulls bool
	// Row must not keep args.
	Row func(args []any) (any, error)
}

// RegisterScalar adds a function for all of the instance's connections.
func (c *Conn) RegisterScalar(s Scalar) error {
	return c.register(s.Name, s.Params, s.Result, &s, C.weftScalarRun, func(function capi.ScalarFunction) {
		if s.Volatile {
			capi.ScalarFunctionSetVolatile(function)
		}
	})
}

// register adds a scalar function. DuckDB calls run, which finds the definition in its extra info.
func (c *Conn) register(name string, params []types.Type, gives types.Type, definition any, run unsafe.Pointer, adjust func(capi.ScalarFunction)) error {
	function := capi.CreateScalarFunction()
	defer capi.DestroyScalarFunction(&function)
	capi.ScalarFunctionSetName(function, name)
	for _, param := range params {
		logical := makeType(param)
		capi.ScalarFunctionAddParameter(function, logical)
		capi.DestroyLogicalType(&logical)
	}
	result := makeType(gives)
	defer capi.DestroyLogicalType(&result)
	capi.ScalarFunctionSetReturnType(function, result)
	// Without this, DuckDB assumes that only a NULL argument gives NULL, and a constant one changes the result's type.
	capi.ScalarFunctionSetSpecialHandling(function)
	adjust(function)
	capi.ScalarFunctionSetExtraInfo(function, pin(definition), C.weftLentFree)
	capi.ScalarFunctionSetFunction(function, run)
	if capi.RegisterScalarFunction(c.handle, function) == capi.StateError {
		return errs.New(errs.Internal, "cannot register %s with DuckDB", name)
	}
	return nil
}

//export weftScalarRun
func weftScalarRun(pointer, input, output unsafe.Pointer) {
	info := capi.FunctionInfo{Ptr: pointer}
	s := pinned[*Scalar](capi.ScalarFunctionGetExtraInfo(info))
	// A panic must not unwind through DuckDB's frames.
	defer func() {
		if r := recover(); r != nil {
			capi.ScalarFunctionSetError(info, carry(fmt.Errorf("%s failed: %v", s.Name, r)))
		}
	}()
	if err := s.run(capi.DataChunk{Ptr: input}, capi.Vector{Ptr: output}); err != nil {
		capi.ScalarFunctionSetError(info, carry(err))
	}
}

func (s *Scalar) run(chunk capi.DataChunk, output capi.Vector) (err error) {
	vectors, args := make([]Vector, len(s.Params)), make([]any, len(s.Params))
	for i := range vectors {
		vectors[i] = wrapVector(capi.DataChunkGetVector(chunk, capi.IdxT(i)), &s.Params[i])
	}
	results := make([]any, capi.DataChunkGetSize(chunk))
	for row := range results {
		null := false
		for i := range vectors {
			args[i] = vectors[i].Value(row)
			null = null || args[i] == nil
		}
		if null && !s.TakesNulls {
			continue
		}
		if results[row], err = s.Row(args); err != nil {
			return err
		}
	}
	fill(output, &s.Result, 0, results)
	return nil
}
