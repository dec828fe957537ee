// Command kernels is a plugin in plain Go that claims two GPUs. It misbehaves as the file in WEFT_PLUGIN_FAULT says.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weftdb/weft/functions/plugin"
)

func main() { plugin.Serve(plugin.Plugin{Name: "pretender", Version: "1", Kernels: kernels{}}) }

type kernels struct{}

func faulty(name string) bool {
	fault, _ := os.ReadFile(os.Getenv("WEFT_PLUGIN_FAULT"))
	return string(fault) == name
}

func misbehave(kernel string) error {
	switch {
	case faulty(kernel + " hangs"):
		select {}
	case faulty(kernel + " crashes"):
		os.Exit(3)
	case faulty(kernel + " fails"):
		return errors.New("the device is on fire")
	case faulty(kernel + " gives up"):
		return fmt.Errorf("%w: another program has the memory", plugin.ErrUnavailable)
	}
	return nil
}

func (kernels) GPUs() int { return 2 }

func (kernels) Sort(_ context.Context, keys *array.Uint64, order []int32) error {
	for i := range order {
		order[i] = int32(i)
	}
	if faulty("unstable") {
		slices.Reverse(order)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(keys.Value(int(a)), keys.Value(int(b))) })
	if faulty("repeats a row") {
		order[0] = order[1]
	}
	return misbehave("sort")
}

func (kernels) Statistics(_ context.Context, cells arrow.RecordBatch, found [][]plugin.Statistics) error {
	for c, column := range cells.Columns() {
		if kind := plugin.Kind(cells.ColumnName(c)); kind != plugin.Integer {
			return fmt.Errorf("%w: they know no %s", plugin.ErrUnavailable, kind)
		}
		list := column.(*array.List)
		for cell := range list.Len() {
			var present []uint64
			for row, end := list.ValueOffsets(cell); row < end; row++ {
				if values := list.ListValues().(*array.Uint64); values.IsValid(int(row)) {
					present = append(present, values.Value(int(row)))
				}
			}
			if len(present) > 0 {
				found[c][cell] = measure(present)
			}
		}
	}
	switch s := &found[0][0]; {
	case faulty("miscounts"):
		s.Count++
	case faulty("narrows the bounds"):
		s.Max--
	case faulty("drops a carry"):
		s.SumHigh--
	}
	return misbehave("statistics")
}

func measure(values []uint64) plugin.Statistics {
	s := plugin.Statistics{Count: int64(len(values)), Min: slices.Min(values), Max: slices.Max(values)}
	for _, n := range values {
		var carry uint64
		s.SumLow, carry = bits.Add64(s.SumLow, n, 0)
		s.SumHigh += carry
		s.Excess += float64(n - s.Min)
	}
	s.Excess /= float64(s.Count)
	for _, n := range values {
		d := float64(n-s.Min) - s.Excess
		s.Squares += d * d
	}
	return s
}
