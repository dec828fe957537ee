package duck

import (
	"encoding/hex"
	"math"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// wideDigits is how many digits always fit in 128 bits.
const wideDigits = 38

// RegisterNumeric names types.Numeric for SQL. It is a BLOB that holds package numeric's stored form.
func (c *Conn) RegisterNumeric() error {
	logical := makeType(types.Of(types.Numeric))
	defer capi.DestroyLogicalType(&logical)
	if capi.RegisterLogicalType(c.handle, logical, capi.CreateTypeInfo{}) == capi.StateError {
		return errs.New(errs.Internal, "cannot register %s with DuckDB", types.Numeric)
	}
	return nil
}

// Numbers returns what reads a vector of any kind of number, or of text, as numeric. The row must not be NULL.
func (v *Vector) Numbers() func(row int) (numeric.Number, error) {
	id, scale, width := v.Type.ID, v.Type.Scale, Width(v.Type)
	switch id {
	case types.Numeric:
		return func(row int) (numeric.Number, error) { return numeric.FromStored(v.Bytes(row)) }
	case types.Varchar, types.JSON:
		return func(row int) (numeric.Number, error) { return numeric.Parse(string(v.Bytes(row))) }
	case types.Double:
		return func(row int) (numeric.Number, error) { return numeric.FromFloat(*at[float64](v, row), 64), nil }
	case types.Float:
		return func(row int) (numeric.Number, error) {
			return numeric.FromFloat(float64(*at[float32](v, row)), 32), nil
		}
	case types.BigNum:
		return func(row int) (numeric.Number, error) { return numeric.FromBig(bigNumber(v.Bytes(row)), 0), nil }
	case types.UTinyInt, types.USmallInt, types.UInteger:
		return func(row int) (numeric.Number, error) { return numeric.FromInt(v.unsigned(row)), nil }
	case types.UBigInt:
		return func(row int) (numeric.Number, error) { return numeric.FromWords(*at[uint64](v, row), 0, false, 0), nil }
	}
	switch {
	case !v.Type.IsExact():
		return func(int) (numeric.Number, error) {
			return numeric.NaN, errs.New(errs.DatatypeMismatch, "a value of type %s is not a number", v.Type)
		}
	case width == 1:
		return narrowNumbers[int8](v, scale)
	case width == 2:
		return narrowNumbers[int16](v, scale)
	case width == 4:
		return narrowNumbers[int32](v, scale)
	case width == 8:
		return narrowNumbers[int64](v, scale)
	}
	signed := id != types.UHugeInt
	return func(row int) (numeric.Number, error) {
		words := at[[2]uint64](v, row)
		return numeric.FromWords(words[0], words[1], signed, scale), nil
	}
}

func narrowNumbers[T int8 | int16 | int32 | int64](v *Vector, scale int) func(int) (numeric.Number, error) {
	return func(row int) (numeric.Number, error) { return numeric.FromUnscaled(int64(*at[T](v, row)), scale), nil }
}

// Numbers returns what writes a numeric to a row of any kind of number, or of text, as PostgreSQL's cast would.
func (o *Output) Numbers() func(row int, n numeric.Number) error {
	var room []byte
	switch t := o.Type; t.ID {
	case types.Numeric:
		return func(row int, n numeric.Number) error {
			room = n.AppendStored(room[:0])
			o.SetBytes(row, room)
			return nil
		}
	case types.Varchar, types.JSON:
		return func(row int, n numeric.Number) error {
			if room = n.AppendText(room[:0]); t.ID == types.JSON && !n.IsFinite() {
				room = []byte(`"` + string(room) + `"`)
			}
			o.SetBytes(row, room)
			return nil
		}
	case types.Double:
		return func(row int, n numeric.Number) (err error) {
			*at[float64](&o.Vector, row), err = n.Float(64)
			return err
		}
	case types.Float:
		return func(row int, n numeric.Number) error {
			f, err := n.Float(32)
			*at[float32](&o.Vector, row) = float32(f)
			return err
		}
	default:
		return o.exactNumbers()
	}
}

func (o *Output) exactNumbers() func(int, numeric.Number) error {
	t, width := o.Type, Width(o.Type)
	digits, spare, unsigned := wideDigits, 64-8*min(width, 8), t.ID[0] == 'U'
	if t.ID == types.Decimal {
		digits = t.Precision
	}
	return func(row int, n numeric.Number) error {
		low, high, fits := n.Round(t.Scale, numeric.HalfAway).Words(digits)
		switch {
		case unsigned:
			fits = fits && int64(high) >= 0 && (width == 16 || high == 0 && low <= math.MaxUint64>>spare)
		case width < 16:
			fits = fits && int64(high) == int64(low)>>63 && int64(low)<<spare>>spare == int64(low)
		}
		if !fits {
			return misfit(n, t)
		}
		words := [2]uint64{low, high}
		copy(unsafe.Slice((*byte)(unsafe.Add(o.data, row*width)), width), (*[16]byte)(unsafe.Pointer(&words))[:])
		return nil
	}
}

func misfit(n numeric.Number, t *types.Type) error {
	if t.ID == types.Decimal {
		if _, err := n.Fit(t.Precision, t.Scale); err != nil {
			return err
		}
		return errs.New(errs.FeatureNotSupported, "numeric(%d,%d) cannot hold NaN", t.Precision, t.Scale).WithHint("Use numeric with no precision.")
	}
	if !n.IsFinite() {
		return errs.New(errs.FeatureNotSupported, "cannot convert %s to %s", n, types.FoldName(t.String()))
	}
	return errs.New(errs.NumericOutOfRange, "%s out of range", types.FoldName(t.String()))
}

// numericText shows in hex any bytes that DuckDB's casts of BLOB passed off as a numeric.
func (v *Vector) numericText(row int) string {
	n, err := numeric.FromStored(v.Bytes(row))
	if err != nil {
		return `\x` + hex.EncodeToString(v.Bytes(row))
	}
	return n.String()
}
