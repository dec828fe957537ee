package number

import (
	"errors"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// mostDigits is the precision of DuckDB's widest DECIMAL.
const mostDigits = 38

var (
	numericType = types.Of(types.Numeric)
	doubleType  = types.Of(types.Double)
)

// Register adds the type that holds a numeric of any size, with its casts and functions.
func Register(conn *duck.Conn) error {
	err := errors.Join(conn.RegisterNumeric(), registerCasts(conn))
	for _, k := range kernels() {
		err = errors.Join(err, conn.RegisterKernel(k))
	}
	return err
}

// registerCasts lets DuckDB mix an exact number with a numeric, and take a numeric where it wants a double.
func registerCasts(conn *duck.Conn) (err error) {
	const asked, unasked = -1, 150
	both := func(t types.Type, inward, outward int) {
		err = errors.Join(err, conn.RegisterCast(conversion(t, numericType), inward), conn.RegisterCast(conversion(numericType, t), outward))
	}
	both(doubleType, asked, unasked)
	for _, id := range []types.ID{types.Float, types.Varchar, types.JSON} {
		both(types.Of(id), asked, asked)
	}
	for _, id := range []types.ID{
		types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.HugeInt,
		types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt, types.UHugeInt,
	} {
		both(types.Of(id), unasked, asked)
	}
	for precision := 1; precision <= mostDigits; precision++ {
		for scale := range precision + 1 {
			both(types.DecimalOf(precision, scale), unasked, asked)
		}
	}
	return errors.Join(err, conn.RegisterCast(conversion(types.Of(types.BigNum), numericType), unasked))
}

func conversion(from, to types.Type) duck.Kernel {
	k := unary("", func(n numeric.Number) (numeric.Number, error) { return n, nil })
	k.Params[0], k.Result = from, to
	return k
}
