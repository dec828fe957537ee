package main

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestKnownPlaces(t *testing.T) {
	for want, at := range map[string][2]float64{
		"ezs42": {42.605, -5.603}, "u4pruydqqvj": {57.64911, 10.40744},
		"s00000000000": {0, 0}, "000000000000": {-90, -180}, "zzzzzzzzzzzz": {90, 180}, "7zzzzzzzzzzz": {-1e-300, -1e-300},
	} {
		if got := encode(at[0], at[1]); !strings.HasPrefix(string(got[:]), want) {
			t.Errorf("%v gives %s, want %s", at, got, want)
		}
	}
}

// byHalving is the definition of a geohash.
func byHalving(lat, lon float64) (hash [maxLength]byte) {
	values, low, high := [2]float64{lon, lat}, [2]float64{-180, -90}, [2]float64{180, 90}
	for bit := range 5 * maxLength {
		axis := bit % 2
		hash[bit/5] *= 2
		if middle := (low[axis] + high[axis]) / 2; values[axis] >= middle {
			low[axis] = middle
			hash[bit/5]++
		} else {
			high[axis] = middle
		}
	}
	for i, letter := range hash {
		hash[i] = alphabet[letter]
	}
	return hash
}

func TestAtAndBesideEdges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	near := func(limit float64) float64 {
		edge := float64(1+random.IntN(steps-1))*2*limit/steps - limit
		return math.Nextafter(edge, edge+float64(random.IntN(3)-1))
	}
	for range 20_000 {
		if lat, lon := near(90), near(180); encode(lat, lon) != byHalving(lat, lon) {
			t.Fatalf("%v, %v gives %s, want %s", lat, lon, encode(lat, lon), byHalving(lat, lon))
		}
	}
}
