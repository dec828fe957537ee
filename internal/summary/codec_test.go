package summary

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/weftdb/weft/internal/types"
)

func TestSummariesReadBackWholeOrNotAtAll(t *testing.T) {
	for _, c := range []struct {
		typ   types.Type
		value func(i int) any
	}{
		{double, func(i int) any { return float64(i%2500) - 77.5 }},
		{types.DecimalOf(38, 2), func(i int) any { return power(100, i) }},
		{types.Of(types.Date), func(i int) any { return int64(-i) }},
		{varchar, func(i int) any { return fmt.Sprint("é", i) }},
	} {
		for _, n := range []int{0, 5, 3000} {
			want := inCells(c.typ, generate(n, c.value), 1500)
			want = Merge(c.typ, []*Summary{want}, AllParts, CellLimits)
			var got Summary
			for part := PartStats; part <= PartHistogram; part <<= 1 {
				encoded := want.Append(nil, c.typ, part)
				if err := got.Read(encoded, c.typ, part); err != nil {
					t.Fatalf("part %d of %d values of %s: %v", part, n, c.typ, err)
				}
				for size := 1; size < len(encoded); size++ {
					if new(Summary).Read(encoded[:size], c.typ, part) == nil {
						t.Fatalf("part %d of %s: %d of its %d bytes pass for it", part, c.typ, size, len(encoded))
					}
				}
				for _, damaged := range [][]byte{append(encoded, 0), bytes.Repeat([]byte{0xFF}, 30)} {
					if len(encoded) > 0 && new(Summary).Read(damaged, c.typ, part) == nil {
						t.Errorf("part %d of %s: %d bytes of nonsense pass for it", part, c.typ, len(damaged))
					}
				}
			}
			if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", *want) {
				t.Errorf("%d values of %s read back as\n%+v, want\n%+v", n, c.typ, got, *want)
			}
		}
	}
}
