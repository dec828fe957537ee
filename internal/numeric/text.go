package numeric

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Parse reads what PostgreSQL accepts as a numeric.
func Parse(text string) (Number, error) {
	rest := strings.Trim(text, types.Spaces)
	if strings.EqualFold(rest, "nan") {
		return NaN, nil
	}
	rest, minus := strings.CutPrefix(rest, "-")
	if !minus {
		rest = strings.TrimPrefix(rest, "+")
	}
	n, exponent := Infinity(1), int64(0)
	if !strings.EqualFold(rest, "inf") && !strings.EqualFold(rest, "infinity") {
		valid := true
		if at := strings.IndexAny(rest, "eE"); at >= 0 {
			var err error
			exponent, err = strconv.ParseInt(strings.TrimLeft(rest[at+1:], types.Spaces), 10, 32)
			rest, valid = rest[:at], err == nil || exponent != 0
		}
		whole, fraction, _ := strings.Cut(rest, ".")
		digits := whole + fraction
		if !valid || digits == "" || strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
			return NaN, errs.New(errs.InvalidText, `invalid input syntax for type numeric: "%s"`, text)
		}
		digits = strings.TrimLeft(digits, "0")
		scale := len(fraction) - int(exponent)
		if scale > mostScale || digits != "" && len(digits)-scale > mostWholeDigits || exponent >= math.MaxInt32/2 {
			return NaN, errOverflow
		}
		n = fromDigits(digits, scale)
	}
	if minus {
		n = n.Neg()
	}
	return n, nil
}

// MustParse reads text that String made.
func MustParse(text string) Number {
	n, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return n
}

func fromDigits(digits string, scale int) Number {
	if digits == "" {
		return FromUnscaled(0, max(scale, 0))
	}
	zeros := max(-scale, 0)
	if len(digits)+zeros > smallDigits {
		n, _ := new(big.Int).SetString(digits, 10)
		return FromBig(n, scale)
	}
	var w wide
	for i := range len(digits) {
		w, _ = w.times(10)
		w = w.plus(wide{low: uint64(digits[i] - '0')})
	}
	w, _ = w.shifted(zeros)
	return fromWide(w, false, scale+zeros)
}

func (n Number) String() string { return string(n.AppendText(nil)) }

// AppendText spells the number as PostgreSQL shows it.
func (n Number) AppendText(dst []byte) []byte {
	if n.form < positive {
		dst = append(dst, '-')
	}
	if n.IsNaN() {
		return append(dst, "NaN"...)
	} else if !n.IsFinite() {
		return append(dst, "Infinity"...)
	}
	var room [smallDigits]byte
	digits := n.appendDigits(room[:0])
	whole := len(digits) - n.Scale()
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	if n.scale > 0 {
		dst = append(dst, '.')
	}
	for ; whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func (n Number) appendDigits(dst []byte) []byte {
	if n.large != nil {
		return append(dst, n.large.String()...)
	}
	if n.small.high == 0 {
		return strconv.AppendUint(dst, n.small.low, 10)
	}
	upper, lower := n.small.over(tens[wordDigits].low)
	dst = strconv.AppendUint(dst, upper.low, 10)
	for range wordDigits - max(1, wide{low: lower}.digits()) {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, lower, 10)
}
