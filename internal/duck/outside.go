package duck

/*
void duckdb_scalar_function_set_init(void *, void *);
void duckdb_scalar_function_init_get_client_context(void *, void **);
void *duckdb_scalar_function_init_get_extra_info(void *);
void duckdb_scalar_function_init_set_state(void *, void *, void *);
void *duckdb_scalar_function_get_state(void *);

void weftOutsideInit(void *);
void weftOutsideRun(void *, void *, void *);
void weftLentFree(void *);
*/
import "C"

import (
	"context"
	"sync/atomic"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Outside is a function that another process computes, a chunk at a time.
type Outside struct {
	Name   string
	Params []types.Type
	Result types.Type
	// Run is called from any of DuckDB's threads, and ctx ends when the statement is interrupted or closed. An error
	// with the code errs.ExternalInvocation is no fault of the arguments, so it ends the statement even within TRY.
	Run func(ctx context.Context, args *Chunk, out *Output) error
}

// underway is a connection's statement, as the functions that it calls see it.
type underway struct {
	ctx    context.Context
	cancel context.CancelFunc
	// failure is the first error that must end it.
	failure atomic.Pointer[errs.Error]
}

func (c *Conn) beginStatement() {
	next := &underway{}
	next.ctx, next.cancel = context.WithCancel(context.Background())
	if last := c.underway.Swap(next); last != nil {
		last.cancel()
	}
}

// stopWaiting wakes all that the statement waits for in Go, which DuckDB cannot interrupt.
func (c *Conn) stopWaiting() {
	c.flows.cancel()
	c.underway.Load().cancel()
}

// failure explains why the statement failed.
func (c *Conn) failure(ctx context.Context, message string) error {
	err := failure(ctx, message)
	if outside := c.underway.Load().failure.Load(); outside != nil && ctx.Err() == nil {
		return outside
	}
	return err
}

// hidFailure reports whether the statement has failed, whatever DuckDB says.
func (c *Conn) hidFailure() bool { return c.underway.Load().failure.Load() != nil }

type outside struct {
	Outside
	instance *instance
}

// RegisterOutside adds a function for all of the instance's connections.
func (c *Conn) RegisterOutside(o Outside) error {
	return c.register(o.Name, o.Params, o.Result, &outside{o, c.instance}, C.weftOutsideRun, func(function capi.ScalarFunction) {
		C.duckdb_scalar_function_set_init(function.Ptr, C.weftOutsideInit)
	})
}

// connectionID frees the context.
func connectionID(client capi.ClientContext) capi.IdxT {
	defer capi.DestroyClientContext(&client)
	return capi.ClientContextGetConnectionId(client)
}

// weftOutsideInit finds the connection for which a thread is about to call the function.
//
//export weftOutsideInit
func weftOutsideInit(info unsafe.Pointer) {
	var client unsafe.Pointer
	C.duckdb_scalar_function_init_get_client_context(info, &client)
	id := connectionID(capi.ClientContext{Ptr: client})
	var caller *Conn
	pinned[*outside](C.duckdb_scalar_function_init_get_extra_info(info)).instance.each(func(c *Conn) {
		if c.id == id {
			caller = c
		}
	})
	C.duckdb_scalar_function_init_set_state(info, pin(caller), C.weftLentFree)
}

//export weftOutsideRun
func weftOutsideRun(pointer, input, output unsafe.Pointer) {
	info := capi.FunctionInfo{Ptr: pointer}
	o := pinned[*outside](capi.ScalarFunctionGetExtraInfo(info))
	if err := guarded(func() error {
		return o.run(pinned[*Conn](C.duckdb_scalar_function_get_state(pointer)), capi.DataChunk{Ptr: input}, capi.Vector{Ptr: output})
	}); err != nil {
		capi.ScalarFunctionSetError(info, carry(err))
	}
}

func (o *outside) run(caller *Conn, input capi.DataChunk, output capi.Vector) error {
	if caller == nil {
		return errs.New(errs.WrongState, "%s was called for a connection that is closing", o.Name)
	}
	statement := caller.underway.Load()
	args := &Chunk{Len: int(capi.DataChunkGetSize(input)), Vectors: make([]Vector, len(o.Params))}
	for i := range args.Vectors {
		args.Vectors[i] = wrapVector(capi.DataChunkGetVector(input, capi.IdxT(i)), &o.Params[i])
	}
	err := o.Run(statement.ctx, args, wrapOutput(output, &o.Result))
	if errs.Has(err, errs.ExternalInvocation) && statement.failure.CompareAndSwap(nil, errs.From(err)) {
		// The interrupt keeps a write from committing if DuckDB hides the error.
		caller.instance.each(func(c *Conn) {
			if c == caller {
				c.interrupt()
			}
		})
	}
	return err
}
