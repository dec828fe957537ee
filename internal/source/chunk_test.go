package source

import (
	"fmt"
	"math"
	"testing"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

func TestBoundsAreWidenedOrDropped(t *testing.T) {
	const rows, none = int64(10), int64(0)
	for _, c := range []struct {
		id   types.ID
		in   chunk
		want string
	}{
		{types.Double, chunk{nulls: none, low: 1.0, high: 1.0}, "1 NaN"},
		{types.Double, chunk{nulls: none, nans: none, low: 0.0, high: math.Copysign(0, -1)}, "-0 0"},
		{types.Double, chunk{nulls: none, low: 1.0, high: math.NaN()}, ""},
		{types.Varchar, chunk{nulls: none, low: "ab", high: "ab"}, "ab ac"},
		{types.Varchar, chunk{nulls: none, low: "a", high: "a\U0010FFFF", maxExact: false}, "a b"},
		{types.Varchar, chunk{nulls: none, low: `a\xC3`, high: "b", maxExact: true}, ""},
		{types.BigInt, chunk{low: int64(1), high: int64(2)}, ""},
		{types.BigInt, chunk{nulls: none, low: int64(2), high: int64(1)}, ""},
		{types.BigInt, chunk{nulls: rows, low: int64(1), high: int64(2)}, ""},
	} {
		c.in.values, c.in.physical = rows, string(c.id)
		typ, got := types.Of(c.id), ""
		if s := c.in.stats(typ, rows); s != nil {
			got = fmt.Sprintf("%v %v", ordinal.Decode(typ, s.Min), ordinal.Decode(typ, s.Max))
		}
		if got != c.want {
			t.Errorf("%+v gave %q, want %q", c.in, got, c.want)
		}
	}
}

func TestTheFooterCacheIsBounded(t *testing.T) {
	cache, column := newFooterCache(2000), types.Column{Name: "n"}
	file := func(i int) manifest.SourceFile { return manifest.SourceFile{Path: "a", ETag: fmt.Sprint(i)} }
	for i := range 100 {
		cache.put(file(i), column, []*summary.Stats{{}})
	}
	if cache.bytes > 2000 || cache.get(file(0), column) != nil || cache.get(file(99), column) == nil {
		t.Errorf("the cache has %d entries in %d bytes", cache.entries.Len(), cache.bytes)
	}
}
