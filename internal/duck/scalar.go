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
	function := capi.CreateScalarFunction()
	defer capi.DestroyScalarFunction(&function)
	capi.ScalarFunctionSetName(function, s.Name)
	for _, param := range s.Params {
		logical := makeType(param)
		capi.ScalarFunctionAddParameter(function, logical)
		capi.DestroyLogicalType(&logical)
	}
	result := makeType(s.Result)
	defer capi.DestroyLogicalType(&result)
	capi.ScalarFunctionSetReturnType(function, result)
	// Without this, DuckDB assumes that only a NULL argument gives NULL.
	capi.ScalarFunctionSetSpecialHandling(function)
	if s.Volatile {
		capi.ScalarFunctionSetVolatile(function)
	}
	capi.ScalarFunctionSetExtraInfo(function, pin(&s), C.weftLentFree)
	capi.ScalarFunctionSetFunction(function, C.weftScalarRun)
	if capi.RegisterScalarFunction(c.handle, function) == capi.StateError {
		return errs.New(errs.Internal, "cannot register %s with DuckDB", s.Name)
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
