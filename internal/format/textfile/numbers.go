package textfile

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

const (
	// A uint64 holds any wordDigits digits, and a double tells any doubleDigits apart.
	wordDigits, doubleDigits = 19, 15
	// A whole number of so many digits is more likely a telephone's if it has a plus sign or spaces.
	telephoneDigits = 7
	mostExponent    = 9999
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// groupMarks may stand between thousands, whatever the decimal mark.
var groupMarks = []string{" ", "'", "\u00a0", "\u202f", "’"}

// number is its digits times ten to the exponent, or else special.
type number struct {
	// mantissa is the digits as they are written, marks and all. Without leading zeros they are count, and word holds them if it can.
	mantissa        []byte
	word            uint64
	count, exponent int
	negative        bool
	special         float64
	// marked says that it has a decimal mark or groups. traits are what else its spelling shows.
	marked bool
	traits traits
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func (n *number) takeDigits(text []byte, at int) int {
	word, count := n.word, n.count
	for ; count == 0 && at < len(text) && text[at] == '0'; at++ {
	}
	start := at
	for ; at < len(text) && isDigit(text[at]); at++ {
		word = word*10 + uint64(text[at]-'0')
	}
	n.word, n.count = word, count+at-start
	return at
}

// parse reads all of a text that is not empty. Unless thousands is set, any usual mark may stand between groups.
func (n *number) parse(text []byte, decimal byte, thousands string) bool {
	*n = number{negative: text[0] == '-'}
	plus := text[0] == '+'
	if plus || n.negative {
		text = text[1:]
	}
	at := n.takeDigits(text, 0)
	if n.traits = hasDigits; at > 1 && text[0] == '0' {
		n.traits |= coded
	}
	if at > 0 && at <= 3 && at+4 <= len(text) && text[at] != decimal && text[0] != '0' {
		at = n.takeGroups(text, at, decimal, thousands)
	}
	written := at
	if at < len(text) && text[at] == decimal {
		end := n.takeDigits(text, at+1)
		n.exponent, written, at = at+1-end, end-1, end
		n.marked, n.traits = true, n.traits|fractional|hasDigits
	} else if plus && n.count >= telephoneDigits {
		n.traits |= coded
	}
	if n.mantissa = text[:at]; written == 0 {
		return at == 0 && n.parseSpecial(text)
	}
	if at == len(text) {
		return true
	}
	if text[at]|0x20 != 'e' || len(text)-at > 6 {
		return false
	}
	exponent, err := strconv.Atoi(string(text[at+1:]))
	n.exponent, n.traits = n.exponent+exponent, n.traits|fractional
	return err == nil && max(exponent, -exponent) <= mostExponent
}

// takeGroups reads groups of three digits, or of two before a last of three as in India. It takes none unless they are all so.
func (n *number) takeGroups(text []byte, start int, decimal byte, mark string) int {
	has := func(at int, mark string) bool {
		return len(text)-at > len(mark) && string(text[at:at+len(mark)]) == mark
	}
	for i := 0; mark == "" && i < len(groupMarks); i++ {
		if has(start, groupMarks[i]) {
			mark = groupMarks[i]
		}
	}
	if mark == "" {
		if mark = ","; decimal == ',' {
			mark = "."
		}
	}
	grouped, at, size, groups := *n, start, 0, 1
	for ; has(at, mark); groups++ {
		end := grouped.takeDigits(text, at+len(mark))
		before := size
		size, at = end-at-len(mark), end
		if size != 3 && (size != 2 || mark != "," || before == 3 || start > 2) {
			return start
		}
	}
	if size != 3 {
		return start
	}
	// An address such as 192.168.100.200, or 555 123 456, is no proof that a column holds numbers.
	if *n, n.marked = grouped, true; mark == "." && groups == 4 || mark == " " && n.count > telephoneDigits {
		n.traits &^= hasDigits
	}
	return at
}

func (n *number) parseSpecial(text []byte) bool {
	if n.traits = fractional | notFinite; len(text) > len("infinity") {
		return false
	}
	switch strings.ToLower(string(text)) {
	case "nan":
		n.special = math.NaN()
	case "inf", "infinity":
		if n.special = math.Inf(1); n.negative {
			n.special = math.Inf(-1)
		}
	}
	return n.special != 0
}

// appendDigits leaves out the leading zeros.
func (n *number) appendDigits(to []byte) []byte {
	start := len(to)
	for _, b := range n.mantissa {
		if isDigit(b) && (b != '0' || len(to) > start) {
			to = append(to, b)
		}
	}
	return to
}

// float gives the nearest value of 32 or 64 bits, and fails if that is 0 or infinite when the number is not.
func (n *number) float(bits int) (x float64, ok bool) {
	switch {
	case n.special != 0:
		return n.special, true
	case n.count == 0:
	case bits == 64 && n.count <= doubleDigits && n.exponent <= 0 && -n.exponent < len(powersOfTen):
		// Both are exact, so the quotient is rounded once.
		x = float64(n.word) / powersOfTen[-n.exponent]
	default:
		var room [32]byte
		spelled := strconv.AppendInt(append(n.appendDigits(room[:0]), 'e'), int64(n.exponent), 10)
		var err error
		if x, err = strconv.ParseFloat(string(spelled), bits); err != nil || x == 0 {
			return 0, false
		}
	}
	if n.negative {
		x = -x
	}
	return x, true
}

// isDouble reports whether the nearest double gives all the digits back.
func (n *number) isDouble() bool {
	const safeExponent = 290
	if n.count <= doubleDigits && max(n.exponent, -n.exponent) < safeExponent || n.count == 0 {
		return true
	}
	x, ok := n.float(64)
	if !ok {
		return false
	}
	var room, printRoom [40]byte
	digits := bytes.TrimRight(n.appendDigits(room[:0]), "0")
	for _, precision := range [...]int{-1, len(digits) - 1} {
		printed := strconv.AppendFloat(printRoom[:0], math.Abs(x), 'e', precision, 64)
		printed = printed[:bytes.IndexByte(printed, 'e')]
		if printed[0] == digits[0] && bytes.Equal(printed[min(2, len(printed)):], digits[1:]) {
			return true
		}
	}
	return false
}

// scaled is the number times ten to the scale. It fails unless that is whole, and of at most so many digits.
func (n *number) scaled(scale, precision int) (unscaled decimal128.Num, ok bool) {
	shift := n.exponent + scale
	switch {
	case n.special != 0 || n.count > 0 && (n.count+shift > precision || n.count+shift <= 0):
		return unscaled, false
	case n.count == 0:
		return unscaled, true
	case n.count <= wordDigits && shift >= 0:
		unscaled = decimal128.FromU64(n.word)
	default:
		digits := n.appendDigits(nil)
		kept := min(len(digits), len(digits)+shift)
		if len(bytes.TrimRight(digits, "0")) > kept {
			return unscaled, false
		}
		exact, _ := new(big.Int).SetString(string(digits[:kept]), 10)
		unscaled = decimal128.FromBigInt(exact)
	}
	if shift > 0 {
		unscaled = unscaled.Mul(decimal128.GetScaleMultiplier(shift))
	}
	if n.negative {
		unscaled = unscaled.Negate()
	}
	return unscaled, true
}

// integer gives the bits of a whole number, and fails if it does not fit a type of so many.
func (n *number) integer(bits int, signed bool) (uint64, bool) {
	wide, ok := n.scaled(0, wordDigits+1)
	low := wide.LowBits()
	if signed {
		sign := int64(low) >> (bits - 1)
		return low, ok && sign == wide.HighBits() && (sign == 0 || sign == -1)
	}
	return low, ok && wide.HighBits() == 0 && low>>(bits-1) <= 1
}
