package number

import (
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

type number = numeric.Number

func kernels() []duck.Kernel {
	return []duck.Kernel{
		binary("weft_divide", number.Div),
		unary("weft_trim_scale", func(n number) (number, error) { return n.TrimScale(), nil }),
	}
}

// kernel computes a numeric from numbers of any type.
func kernel(name string, params int, compute func([]number) (number, error)) duck.Kernel {
	start := func(args []duck.Vector, out *duck.Output) func(int) error {
		readers, values, write := make([]func(int) (number, error), params), make([]number, params), out.Numbers()
		for i := range readers {
			readers[i] = args[i].Numbers()
		}
		return func(row int) (err error) {
			for i, read := range readers {
				if values[i], err = read(row); err != nil {
					return err
				}
			}
			result, err := compute(values)
			if err != nil {
				return err
			}
			return write(row, result)
		}
	}
	return duck.Kernel{Name: name, Params: slices.Repeat([]types.Type{types.Of(types.Unknown)}, params), Result: numericType, Start: start}
}

func unary(name string, compute func(number) (number, error)) duck.Kernel {
	return kernel(name, 1, func(args []number) (number, error) { return compute(args[0]) })
}

func binary(name string, compute func(a, b number) (number, error)) duck.Kernel {
	return kernel(name, 2, func(args []number) (number, error) { return compute(args[0], args[1]) })
}
