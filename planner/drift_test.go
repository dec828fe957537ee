package planner

import (
	"testing"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

func TestASegmentStaysOnlyIfItsOrdinalsDo(t *testing.T) {
	version := func(key string, columns ...types.Type) *manifest.Manifest {
		m := &manifest.Manifest{
			Structure: &manifest.Structure{Derived: []manifest.Derived{{SQL: key, Type: types.Of(types.UBigInt)}}},
			Indexes:   []manifest.Index{{ID: "a", Keys: []manifest.IndexKey{{Column: "a"}}}, {ID: "b", Keys: []manifest.IndexKey{{Column: "b"}}}},
		}
		for i, t := range append([]types.Type{types.Of(types.Date)}, columns...) {
			m.Columns = append(m.Columns, types.Column{Name: string(rune('a' + i)), Type: t})
		}
		return m
	}
	segment := manifest.Segment{Layouts: make([]manifest.Layout, 1), Indexes: []manifest.BuiltIndex{{ID: "a"}, {ID: "b"}}}
	for _, c := range []struct {
		from, to types.Type
		key      string
		// indexes is how many stay, and 0 if the layouts do not.
		indexes int
	}{
		{types.Of(types.Integer), types.Of(types.Integer), "hash(b)", 2},
		{types.Of(types.Integer), types.Of(types.BigInt), "hash(a)", 1},
		{types.Of(types.Integer), types.Of(types.BigInt), "hash(b)", 0},
		{types.Of(types.UInteger), types.Of(types.BigInt), "hash(a)", 1},
		{types.Of(types.UInteger), types.Of(types.UBigInt), "hash(a)", 0},
		{types.Of(types.BigInt), types.Of(types.HugeInt), "hash(a)", 0},
		{types.Of(types.Float), types.Of(types.Double), "hash(a)", 0},
		{types.DecimalOf(5, 2), types.DecimalOf(18, 2), "hash(a)", 1},
		{types.DecimalOf(5, 2), types.DecimalOf(19, 2), "hash(a)", 0},
		{types.DecimalOf(5, 2), types.DecimalOf(6, 3), "hash(a)", 0},
		{types.Of(types.Date), types.Of(types.Timestamp), "hash(a)", 0},
	} {
		carried, stays := Carry(segment, version(c.key, c.from), version(c.key, c.to, types.Of(types.Varchar)))
		if stays != (c.indexes > 0) || len(carried.Indexes) != c.indexes || stays != (len(carried.Columns) == 2) || stays != (len(carried.Layouts) > 0) {
			t.Errorf("%s to %s under %s: %+v, %t", c.from, c.to, c.key, carried, stays)
		}
	}
}
