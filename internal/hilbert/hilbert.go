// Package hilbert numbers the points of a grid along a Hilbert curve.
package hilbert

// MaxAxes is the most axes that a curve may have.
const MaxAxes = 8

// Bits is the resolution of each axis, such that an index fits 64 bits.
func Bits(axes int) uint { return min(16, 64/uint(axes)) }

// Index returns the place of a point, whose coordinates are below 2^Bits. It overwrites point.
func Index(point []uint32) uint64 {
	if len(point) == 2 {
		return plane(point[0], point[1])
	}
	// Skilling, "Programming the Hilbert curve" (2004): undo each level's rotation, then Gray-code.
	bits := Bits(len(point))
	for level := bits - 1; level > 0; level-- {
		below := uint32(1)<<level - 1
		for i := range point {
			set := -(point[i] >> level & 1)
			swap := (point[0] ^ point[i]) & below &^ set
			point[0] ^= swap | below&set
			point[i] ^= swap
		}
	}
	var index uint64
	for level := int(bits) - 1; level >= 0; level-- {
		for _, coordinate := range point {
			index = index<<1 | uint64(coordinate>>level&1)
		}
	}
	for shift := 1; shift < 64; shift *= 2 {
		index ^= index >> shift
	}
	return index
}

// planeSteps maps an orientation and four bits of each axis to eight bits of index and the next orientation.
var planeSteps = func() (steps [4 << 8]uint16) {
	const swapped, flipped = 1, 2
	for entry := range steps {
		orientation, index := entry>>8, 0
		for level := 3; level >= 0; level-- {
			x, y := entry>>(4+level)&1, entry>>level&1
			if orientation&swapped != 0 {
				x, y = y, x
			}
			if orientation&flipped != 0 {
				x, y = x^1, y^1
			}
			index = index<<2 | (3*x ^ y)
			if y == 0 {
				orientation ^= swapped | x*flipped
			}
		}
		steps[entry] = uint16(orientation<<8 | index)
	}
	return steps
}()

// plane is Index for two axes.
func plane(x, y uint32) uint64 {
	var index uint64
	var step uint16
	for shift := 12; shift >= 0; shift -= 4 {
		step = planeSteps[uint32(step&0x300)|x>>shift&15<<4|y>>shift&15]
		index = index<<8 | uint64(step&0xFF)
	}
	return index
}
