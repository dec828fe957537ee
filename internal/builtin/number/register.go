package number

import (
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// The digits of a DECIMAL that has 64 bits, and of one that a double holds exactly.
const (
	wordDigits  = 18
	floatDigits = 15
)

var (
	numericType = types.Of(types.Numeric)
	doubleType  = types.Of(types.Double)
	integerType = types.Of(types.Integer)
	bigintType  = types.Of(types.BigInt)
	textType    = types.Of(types.Varchar)
)

// Register adds the type that holds a numeric of any size, with its casts, functions and aggregates.
func Register(conn *duck.Conn) error {
	err := errors.Join(conn.RegisterNumeric(), registerCasts(conn), conn.RegisterKernel(interpolation),
		conn.RegisterTotal(sumTotal, same), conn.RegisterTotal(squaresTotal, func(n number) (number, error) { return n.Mul(n) }))
	for _, o := range slices.Concat(
		[]operation{add, subtract, multiply, divide, modulo, negate, absolute, power, trimScale, scaleOf, toFloat4, toFloat8, fit, limb, fromLimbs},
		plainOperations, roundingOperations(), spreadOperations(),
	) {
		err = errors.Join(err, conn.RegisterKernel(o.kernel()))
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
	for precision := 1; precision <= types.DecimalDigits; precision++ {
		for scale := range precision + 1 {
			both(types.DecimalOf(precision, scale), unasked, asked)
		}
	}
	return errors.Join(err, conn.RegisterCast(conversion(types.Of(types.BigNum), numericType), unasked))
}

var errNotInvertible = errs.New(errs.FeatureNotSupported, "a cast between numeric and an integer cannot be tried")

// conversion fails any trial of a cast to or from an integer. DuckDB's optimizer takes such a cast to
// lose nothing, and would turn CAST(x AS int) = 1 into x = 1 if it could convert the constant.
func conversion(from, to types.Type) duck.Kernel {
	k := unary("", same).giving(to).kernel()
	k.Params[0] = from
	if start := k.Start; from.IsInteger() || to.IsInteger() {
		k.Start = func(args []duck.Vector, out *duck.Output) func(int) error {
			if out.Trying {
				return func(int) error { return errNotInvertible }
			}
			return start(args, out)
		}
	}
	return k
}
