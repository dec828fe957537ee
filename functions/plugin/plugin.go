// Package plugin makes a Go program a plugin of Weft, to be named with --plugin. Its main function calls [Serve].
//
// Weft starts the program in each server and executor, and again if it dies. What it prints goes to Weft's log.
package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weftdb/weft/internal/plugwire"
)

// Plugin is what a program adds to Weft. Name its fields when you fill it in, since it may gain more.
type Plugin struct {
	// Name is how datasets and errors refer to the plugin. It has letters, digits and any of "_.+-".
	Name string
	// Version must change whenever a function's result may. It is spelled as a Name is, and only ever compared for equality.
	Version   string
	Functions []Function
	// Kernels may be nil. Only one of the plugins of a server or an executor may have them.
	Kernels Kernels
}

// Function is a scalar function of SQL. Equal arguments must always give equal results, since summaries are made of them.
type Function struct {
	// Name is in lower case. Functions may share one if they differ in their number of parameters.
	Name string
	// Params has at least one type. The manual's page on plugins lists the types.
	Params []arrow.DataType
	Result arrow.DataType
	// Call gets a column for each parameter, and returns a value or NULL for each row. It sees no NULL: a row with one
	// gives NULL. An error or a panic fails the statement, and ctx ends when that is cancelled.
	//
	// It is called from many goroutines at once. It must not keep args, nor a string from them, since they lie in memory
	// that is used again. The result may share that memory, and is released once it has been sent.
	Call func(ctx context.Context, args arrow.RecordBatch) (arrow.Array, error)
}

// offer returns what the host is told, and the methods that it may call.
func (p Plugin) offer() (plugwire.Description, map[string]plugwire.Handler, error) {
	d, methods := plugwire.Description{Name: p.Name, Version: p.Version}, map[string]plugwire.Handler{}
	// A program that is started again must be described alike, even if it lists its functions in another order.
	for _, f := range slices.SortedFunc(slices.Values(p.Functions), func(a, b Function) int { return cmp.Compare(a.method(), b.method()) }) {
		if f.Call == nil || f.Result == nil {
			return d, nil, fmt.Errorf("the function %q needs a Call and a Result", f.Name)
		}
		signature, err := plugwire.Sign(f.Result, f.Params)
		if err != nil {
			return d, nil, fmt.Errorf("the types of the function %q: %w", f.Name, err)
		}
		method := f.method()
		d.Functions, methods[method] = append(d.Functions, plugwire.Function{Name: f.Name, Method: method, Signature: signature}), f.handle
	}
	if d.Kernels = p.Kernels != nil; d.Kernels {
		offerKernels(p.Kernels, methods)
	}
	return d, methods, nil
}

func (f Function) method() string { return f.Name + "/" + strconv.Itoa(len(f.Params)) }

func (f Function) handle(ctx context.Context, batches []arrow.RecordBatch) ([]arrow.RecordBatch, error) {
	result, err := f.Call(ctx, batches[0])
	if err != nil {
		return nil, err
	}
	if result == nil {
		return nil, errors.New("it returned no array")
	}
	defer result.Release()
	schema := arrow.NewSchema([]arrow.Field{{Name: f.Name, Type: result.DataType(), Nullable: true}}, nil)
	return []arrow.RecordBatch{array.NewRecordBatch(schema, []arrow.Array{result}, int64(result.Len()))}, nil
}
