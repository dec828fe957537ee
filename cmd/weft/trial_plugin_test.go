package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/functions/plugin"
	"github.com/weftdb/weft/internal/testenv/must"
)

// asPlugin makes the test binary run as a plugin. It holds the name, the version and any further function's name.
const asPlugin = "WEFT_PLUGIN_TRIAL"

// trialPlugin writes the program of a plugin, in place of any of that name. Its bucket(n) is n modulo ten times its version.
func trialPlugin(t *testing.T, dir, name string, version int, extra string) (path string) {
	self, err := os.Executable()
	must.Check(t, err)
	path = filepath.Join(dir, name)
	script := fmt.Sprintf("#!/bin/sh\n%s=%s,%d,%s exec '%s'\n", asPlugin, name, version, extra, self)
	must.Check(t, os.WriteFile(path, []byte(script), 0o700))
	return path
}

func serveIfPlugin() {
	words := strings.Split(os.Getenv(asPlugin), ",")
	if len(words) != 3 {
		return
	}
	version, _ := strconv.ParseInt(words[1], 10, 64)
	whole, text := arrow.PrimitiveTypes.Int64, arrow.BinaryTypes.String
	functions := []plugin.Function{
		{Name: "bucket", Params: []arrow.DataType{whole}, Result: whole, Call: func(_ context.Context, args arrow.RecordBatch) (arrow.Array, error) {
			return mapWhole(args, func(n int64) int64 { return n % (10 * version) }), nil
		}},
		{Name: "obey", Params: []arrow.DataType{whole, text}, Result: whole, Call: obey},
		{Name: "obey", Params: []arrow.DataType{whole}, Result: whole, Call: first},
	}
	for name, t := range map[string]arrow.DataType{
		"bool": arrow.FixedWidthTypes.Boolean, "int2": arrow.PrimitiveTypes.Int16, "int4": arrow.PrimitiveTypes.Int32, "int8": whole,
		"float4": arrow.PrimitiveTypes.Float32, "float8": arrow.PrimitiveTypes.Float64, "text": text, "bytea": arrow.BinaryTypes.Binary,
		"date": arrow.FixedWidthTypes.Date32, "time": arrow.FixedWidthTypes.Time64us,
		"timestamp": &arrow.TimestampType{Unit: arrow.Microsecond}, "timestamptz": arrow.FixedWidthTypes.Timestamp_us,
	} {
		functions = append(functions, plugin.Function{Name: "same_" + name, Params: []arrow.DataType{t}, Result: t, Call: first})
	}
	if words[2] != "" {
		name, unsigned := strings.CutSuffix(words[2], "_unsigned")
		if functions = append(functions, plugin.Function{Name: name, Params: []arrow.DataType{whole}, Result: whole, Call: first}); unsigned {
			functions[len(functions)-1].Result = arrow.PrimitiveTypes.Uint8
		}
	}
	plugin.Serve(plugin.Plugin{Name: words[0], Version: words[1], Functions: functions})
}

func first(_ context.Context, args arrow.RecordBatch) (arrow.Array, error) {
	if args.Column(0).NullN() > 0 {
		return nil, errors.New("it was given a NULL")
	}
	args.Column(0).Retain()
	return args.Column(0), nil
}

func mapWhole(args arrow.RecordBatch, change func(int64) int64) arrow.Array {
	results := array.NewInt64Builder(memory.DefaultAllocator)
	for _, n := range args.Column(0).(*array.Int64).Int64Values() {
		results.Append(change(n))
	}
	return results.NewArray()
}

func obey(_ context.Context, args arrow.RecordBatch) (arrow.Array, error) {
	order := args.Column(1).(*array.String).Value(0)
	fmt.Println("told to", order)
	switch order {
	case "fail":
		return nil, errors.New("as it was told")
	case "panic":
		panic("as it was told")
	case "crash":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "shorten":
		return array.NewSlice(args.Column(0), 1, args.NumRows()), nil
	case "mistype":
		return array.NewSlice(args.Column(1), 0, args.NumRows()), nil
	}
	return mapWhole(args, func(int64) int64 { return int64(os.Getpid()) }), nil
}
