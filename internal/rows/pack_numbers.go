package rows

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// spread says that each of some numbers is base plus a multiple of 2^twos × 5^fives, by a factor of width bits.
// Times in whole seconds and round amounts thus lose their zeros.
type spread struct {
	base               uint64
	twos, fives, width int
}

const (
	spreadBytes = 11
	mostFives   = 9
	// A number of up to this many bits lies within one word, at whichever bit of a byte it starts. Wider ones take all 64.
	widestInWord = 56
	// Multiplying by inverseOf5 divides a multiple of 5, and gives any other number a result above a fifth of the range.
	inverseOf5 = 0xcccccccccccccccd
)

func power(base uint64, exponent int) uint64 {
	result := uint64(1)
	for range exponent {
		result *= base
	}
	return result
}

// spreadOf takes numbers as signed. Differences wrap around, so it holds for any.
func spreadOf(numbers []uint64) spread {
	low, high, differing := int64(math.MaxInt64), int64(math.MinInt64), uint64(0)
	for _, n := range numbers {
		low, high, differing = min(low, int64(n)), max(high, int64(n)), differing|(n^numbers[0])
	}
	s := spread{base: uint64(low)}
	if differing == 0 {
		return s
	}
	s.twos, s.fives = bits.TrailingZeros64(differing), mostFives
	for rest := numbers; len(rest) > 0 && s.fives > 0; {
		inverse, most := power(inverseOf5, s.fives), math.MaxUint64/power(5, s.fives)
		for len(rest) > 0 && (rest[0]-s.base)*inverse <= most {
			rest = rest[1:]
		}
		if len(rest) > 0 {
			s.fives--
		}
	}
	if s.width = bits.Len64(uint64(high-low) >> s.twos / power(5, s.fives)); s.width > widestInWord {
		s.width = 64
	}
	return s
}

func appendNumbers(dst []byte, numbers []uint64, s spread) []byte {
	dst = append(binary.LittleEndian.AppendUint64(dst, s.base), byte(s.twos), byte(s.fives), byte(s.width))
	if s.width == 0 {
		return dst
	}
	size, inverse := (len(numbers)*s.width+7)/8, power(inverseOf5, s.fives)
	dst = slices.Grow(dst, size+8)
	out, twos, width := dst[len(dst):len(dst)+size+8], uint(s.twos)&63, uint(s.width)
	if width > widestInWord {
		for i, n := range numbers {
			binary.LittleEndian.PutUint64(out[8*i:], ((n-s.base)>>twos)*inverse)
		}
		return dst[:len(dst)+size]
	}
	// Each step stores a whole word, which is cheaper than a branch on whether the word is full. Narrow numbers go four at a step.
	var word uint64
	var at, filled uint
	for base, next := s.base, uint64(1)<<width; 4*width <= widestInWord && len(numbers) >= 4; numbers = numbers[4:] {
		// Each is a whole multiple of the step, so they can be divided together.
		four := (numbers[0]-base)>>twos + next*((numbers[1]-base)>>twos+next*((numbers[2]-base)>>twos+next*((numbers[3]-base)>>twos)))
		word |= four * inverse << (filled & 7)
		binary.LittleEndian.PutUint64(out[at:at+8], word)
		filled += 4 * width
		at, word, filled = at+filled>>3, word>>(filled&56), filled&7
	}
	appendEach(out[at:], numbers, s.base, inverse, word, twos, width, filled)
	return dst[:len(dst)+size]
}

// appendEach goes on from a word of which some bits are filled. It stands alone so that its variables fit in registers.
func appendEach(out []byte, numbers []uint64, base, inverse, word uint64, twos, width, filled uint) {
	for _, n := range numbers {
		word |= (n - base) >> (twos & 63) * inverse << (filled & 7)
		binary.LittleEndian.PutUint64(out[filled>>3:filled>>3+8], word)
		word >>= (filled&7 + width) & 56
		filled += width
	}
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// readNumbers needs eight bytes of data beyond the numbers.
func readNumbers[T unsigned](into []T, data []byte) (rest []byte) {
	base, step, width := binary.LittleEndian.Uint64(data), power(5, int(data[9]))<<data[8], uint(data[10])
	data = data[spreadBytes:]
	mask, at := uint64(1)<<width-1, uint(0)
	for shift := width & 63; 4*width <= widestInWord && len(into) >= 4; into, at = into[4:], at+4*width {
		a := binary.LittleEndian.Uint64(data[at>>3:at>>3+8]) >> (at & 7)
		b, c, d := a>>shift, a>>shift>>shift, a>>shift>>shift>>shift
		into[0], into[1], into[2], into[3] = T(base+a&mask*step), T(base+b&mask*step), T(base+c&mask*step), T(base+d&mask*step)
	}
	for i := range into {
		into[i], at = T(base+(binary.LittleEndian.Uint64(data[at>>3:at>>3+8])>>(at&7)&mask)*step), at+width
	}
	return data[(at+7)/8:]
}

// decimalScale turns doubles of up to seven decimal places into integers. A spread then drops the places that they lack.
const decimalScale = 1e7

// scaleDoubles reports false unless every double comes back from its integer bit for bit.
func scaleDoubles(into, doubles []uint64) ([]uint64, bool) {
	into = Sized(into, len(doubles))
	for i, double := range doubles {
		scaled := math.RoundToEven(math.Float64frombits(double) * decimalScale)
		if into[i] = uint64(int64(scaled)); !(math.Abs(scaled) < 1<<53) || unscaled(into[i]) != double {
			return into, false
		}
	}
	return into, true
}

func unscaled(n uint64) uint64 { return math.Float64bits(float64(int64(n)) / decimalScale) }

// appendSigned appends values of a width as signed numbers.
func appendSigned(numbers []uint64, data []byte, width int) []uint64 {
	switch width {
	case 1:
		return appendWidened(numbers, view[int8](data))
	case 2:
		return appendWidened(numbers, view[int16](data))
	case 4:
		return appendWidened(numbers, view[int32](data))
	}
	return append(numbers, view[uint64](data)...)
}

func appendWidened[T int8 | int16 | int32](numbers []uint64, values []T) []uint64 {
	numbers = slices.Grow(numbers, len(values))[:len(numbers)+len(values)]
	added := numbers[len(numbers)-len(values):]
	for i, value := range values {
		added[i] = uint64(value)
	}
	return numbers
}
