package squeeze

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func words(lead, count int, word func() uint64) []byte {
	data := bytes.Repeat([]byte{7}, lead)
	for range count {
		data = binary.LittleEndian.AppendUint64(data, word())
	}
	return data
}

func decimal(r *rand.Rand) func() uint64 {
	return func() uint64 { return math.Float64bits(float64(3_200_000+r.IntN(1_000_000)) / 1e5) }
}

func TestAnotherDecoderReadsEveryMethod(t *testing.T) {
	r, c := rand.New(rand.NewPCG(1, 2)), New()
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	kinds := []func() uint64{
		r.Uint64, decimal(r), func() uint64 { return 0 }, func() uint64 { return uint64(r.IntN(3)) << (8 * r.IntN(8)) },
		func() uint64 { return uint64(r.IntN(100_000)) * 0x9E3779B97F4A7C15 },
	}
	for _, count := range []int{0, 1, 2, 3, 100, 16382, 16383, 16384, 16385, 32767, 32768, 70_000} {
		for k, kind := range kinds {
			src := words((count+3*k)%11, count, kind)
			for method := Stored; method <= Thorough; method++ {
				frame, err := c.Append([]byte("x"), src, method)
				if err != nil || frame[0] != 'x' {
					t.Fatal(method, count, err)
				}
				if got, err := decoder.DecodeAll(frame[1:], nil); err != nil || !bytes.Equal(got, src) {
					t.Fatalf("method %d changes %d words of kind %d: %v", method, count, k, err)
				}
			}
		}
	}
}

func TestWordsDoesAsWellAsZstdOnDecimalDoubles(t *testing.T) {
	src, sizes := words(7, 20_000, decimal(rand.New(rand.NewPCG(1, 2)))), map[Method]int{}
	for _, method := range []Method{Stored, Words, Thorough} {
		frame, err := New().Append(nil, src, method)
		if err != nil {
			t.Fatal(err)
		}
		sizes[method] = len(frame)
	}
	if sizes[Words] > sizes[Thorough]*105/100 || sizes[Stored] > len(src)+32 {
		t.Errorf("%d bytes become %v", len(src), sizes)
	}
}
