package hilbert

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// An aligned box is one unbroken stretch of the curve, so small boxes can stand for the whole grid.
func TestCurveVisitsEachPointOfABoxByUnitSteps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for axes := 2; axes <= MaxAxes; axes++ {
		bits := 12 / axes
		for range 10 {
			corner := randomPoint(r, axes)
			path := make([][]uint32, 1<<(bits*axes))
			var stretch uint64
			for n := range path {
				point := make([]uint32, axes)
				for a := range point {
					point[a] = corner[a]>>bits<<bits | uint32(n>>(a*bits))&(1<<bits-1)
				}
				index := Index(slices.Clone(point))
				if n == 0 {
					stretch = index / uint64(len(path))
				}
				if index/uint64(len(path)) != stretch || path[index%uint64(len(path))] != nil {
					t.Fatalf("%v has the index %d, which is taken or outside its box", point, index)
				}
				path[index%uint64(len(path))] = point
			}
			for i := 1; i < len(path); i++ {
				if distance(path[i-1], path[i]) != 1 {
					t.Fatalf("the curve jumps from %v to %v", path[i-1], path[i])
				}
			}
		}
	}
}

// The curve passes from box to box at their corners, so those are where a coarse level could break it.
func TestCornersOfLargeBoxesHaveTheNextIndexBesideThem(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for axes := 2; axes <= 5; axes++ {
		side, last := uint32(1)<<Bits(axes), uint64(1)<<(Bits(axes)*uint(axes))-1
		for range 5000 {
			point, low := randomPoint(r, axes), uint32(1)<<r.UintN(Bits(axes))-1
			for a := range point {
				point[a] = point[a]&^low | low*r.Uint32N(2)
			}
			index := Index(slices.Clone(point))
			found := index == last
			for move := range 2 * axes {
				neighbour := slices.Clone(point)
				neighbour[move/2] += uint32(move%2*2 - 1)
				found = found || neighbour[move/2] < side && Index(neighbour) == index+1
			}
			if !found {
				t.Fatalf("no neighbour of %v follows it on the curve", point)
			}
		}
	}
}

func randomPoint(r *rand.Rand, axes int) []uint32 {
	point := make([]uint32, axes)
	for a := range point {
		point[a] = r.Uint32N(1 << Bits(axes))
	}
	return point
}

func distance(a, b []uint32) (steps uint32) {
	for i := range a {
		steps += max(a[i], b[i]) - min(a[i], b[i])
	}
	return steps
}
