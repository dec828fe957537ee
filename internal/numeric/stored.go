package numeric

import (
	"encoding/binary"
	"math/big"

	"github.com/weftdb/weft/internal/errs"
)

// The stored form is kept in tables. Its bytes sort as the numbers do, and ties by scale. Up to 20
// digits usually take up to 12 bytes, which DuckDB holds without a pointer.
//
// A positive number is 0.d₁d₂… × 10^exponent, where d₁ is not 0, and is stored as:
//
//	head    0xB8 + exponent, if that is within ±53; else 0x82 or 0xEE and three bytes of 2²³ + exponent
//	digits  156 + each pair of digits, without the pairs of zeros at the end
//	scale   one byte under 155, which is less than any pair; else 155 and two bytes
//
// A negative number is its magnitude with every bit flipped. Zero is 0x80 and a scale. -Infinity,
// Infinity and NaN are 0x10, 0xEF and 0xF0 alone. Any other first byte is free to mark a later version.
const (
	headZero     = 0x80
	headTiny     = 0x82
	headUnit     = 0xB8
	headHuge     = 0xEE
	headInfinity = 0xEF
	headNaN      = 0xF0

	exponentBias = 1 << 23
	longScale    = 155
	firstPair    = 156
)

// AppendStored appends the stored form.
func (n Number) AppendStored(dst []byte) []byte {
	start := len(dst)
	switch digits := n.Digits(); {
	case n.IsNaN():
		return append(dst, headNaN)
	case !n.IsFinite():
		dst = append(dst, headInfinity)
	case digits == 0:
		dst = appendScale(append(dst, headZero), n.Scale())
	default:
		dst = n.appendPairs(appendHead(dst, digits-n.Scale()), digits)
		for dst[len(dst)-1] == firstPair {
			dst = dst[:len(dst)-1]
		}
		dst = appendScale(dst, n.Scale())
	}
	if n.form < positive {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

func appendHead(dst []byte, exponent int) []byte {
	head := min(max(headUnit+exponent, headTiny), headHuge)
	if head == headTiny || head == headHuge {
		return binary.BigEndian.AppendUint32(dst, uint32(head<<24|(exponentBias+exponent)))
	}
	return append(dst, byte(head))
}

func appendScale(dst []byte, scale int) []byte {
	if scale >= longScale {
		return binary.BigEndian.AppendUint16(append(dst, longScale), uint16(scale))
	}
	return append(dst, byte(scale))
}

func (n Number) appendPairs(dst []byte, digits int) []byte {
	if n.large != nil {
		for text := n.large.String() + "0"; len(text) > 1; text = text[2:] {
			dst = append(dst, firstPair+(text[0]-'0')*10+text[1]-'0')
		}
		return dst
	}
	var pairs [smallDigits / 2]byte
	rest, _ := n.small.shifted(digits & 1)
	count := (digits + 1) / 2
	for i := count; i > 0; {
		word, stop := rest.low, 0
		if rest.high != 0 {
			rest, word = rest.over(1e18)
			stop = i - 9
		}
		for ; i > stop; word /= 100 {
			i--
			pairs[i] = firstPair + byte(word%100)
		}
	}
	return append(dst, pairs[:count]...)
}

var errDamaged = errs.New(errs.DataCorrupted, "a stored numeric is damaged, or is from a later version of Weft")

// FromStored reads the stored form.
func FromStored(data []byte) (Number, error) {
	if len(data) == 0 {
		return NaN, errDamaged
	}
	var flip byte
	if data[0] < headZero {
		flip = 0xFF
	}
	head, data := data[0]^flip, data[1:]
	exponent := int(head) - headUnit
	switch {
	case head == headNaN && flip == 0:
		return NaN, nil
	case head == headInfinity:
		return Infinity(-int(flip)), nil
	case head > headHuge || head == headTiny-1:
		return NaN, errDamaged
	case (head == headTiny || head == headHuge) && len(data) > 3:
		exponent, data = int(data[0]^flip)<<16+int(data[1]^flip)<<8+int(data[2]^flip)-exponentBias, data[3:]
	}
	count := 0
	for count < len(data) && data[count]^flip >= firstPair {
		count++
	}
	scale := mostScale + 1
	if tail := data[count:]; len(tail) == 1 {
		scale = int(tail[0] ^ flip)
	} else if len(tail) == 3 {
		scale = int(tail[1]^flip)<<8 + int(tail[2]^flip)
	}
	zeros := exponent + scale - 2*count
	if scale > mostScale || exponent > mostWholeDigits || count > 0 && zeros < -1 {
		return NaN, errDamaged
	}
	return fromPairs(data[:count], flip, zeros, scale), nil
}

// fromPairs appends zeros to the digits, or with -1 drops the one that filled the last pair.
func fromPairs(pairs []byte, flip byte, zeros, scale int) Number {
	if len(pairs) == 0 {
		return FromUnscaled(0, scale)
	}
	if 2*len(pairs)+zeros > smallDigits {
		digits := []byte{'+' + flip&('-'-'+')}
		for _, pair := range pairs {
			pair = pair ^ flip - firstPair
			digits = append(digits, '0'+pair/10, '0'+pair%10)
		}
		n, _ := new(big.Int).SetString(string(digits[:len(digits)+min(zeros, 0)]), 10)
		return FromBig(n.Mul(n, tenTo(max(zeros, 0))), scale)
	}
	var w wide
	for i, pair := range pairs {
		base, digits := uint64(100), uint64(pair^flip-firstPair)
		if zeros < 0 && i == len(pairs)-1 {
			base, digits = 10, digits/10
		}
		if i < wordDigits/2 {
			w.low = w.low*base + digits
		} else {
			w, _ = w.times(base)
			w = w.plus(wide{low: digits})
		}
	}
	w, _ = w.shifted(max(zeros, 0))
	return fromWide(w, flip != 0, scale)
}
