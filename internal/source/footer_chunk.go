package source

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// chunk is what a footer says of one column in one row group. A member is nil where it says nothing.
type chunk struct {
	physical, values, nulls, nans any
	minExact, maxExact            any
	low, high                     any
}

func chunkOf(row []any) chunk {
	return chunk{physical: row[0], values: row[1], nulls: row[2], nans: row[3], minExact: row[4], maxExact: row[5], low: row[6], high: row[7]}
}

// stats returns nil unless the count of NULLs is known, and the bounds hold for every other value.
func (c chunk) stats(t types.Type, rows int64) *summary.Stats {
	nulls, counted := c.nulls.(int64)
	if !counted || nulls < 0 || nulls > rows || c.values != rows || c.physical == "INT96" {
		return nil
	}
	s := &summary.Stats{Rows: rows, Nulls: nulls}
	if nulls == rows && c.low == nil && c.high == nil {
		return s
	}
	if nulls == rows || c.low == nil || c.high == nil {
		return nil
	}
	s.Min, s.Max = ordinal.Encode(t, c.low), ordinal.Encode(t, c.high)
	trusted := ordinal.Compare(ordinal.Canonical(t, s.Min), ordinal.Canonical(t, s.Max)) <= 0
	switch {
	case t.ID == types.Varchar:
		trusted = trusted && c.widenText(s)
	case t.ID == types.Blob:
		trusted = trusted && c.maxExact == true
	case c.minExact == false || c.maxExact == false:
		trusted = false
	case t.IsFloat():
		trusted = trusted && c.physical == string(t.ID) && c.widenFloat(t, s)
	}
	if !trusted {
		return nil
	}
	return s
}

// widenText allows for a maximum that was cut short and not rounded up. A minimum that was cut short is still a bound.
func (c chunk) widenText(s *summary.Stats) bool {
	// DuckDB shows a bound that was cut within a character with escapes, which sort otherwise.
	if strings.Contains(s.Min.S, `\x`) || strings.Contains(s.Max.S, `\x`) {
		return false
	}
	if c.maxExact == true {
		return true
	}
	for prefix := []rune(s.Max.S); len(prefix) > 0; prefix = prefix[:len(prefix)-1] {
		if last := &prefix[len(prefix)-1]; utf8.ValidRune(*last + 1) {
			*last++
			s.Max.S = string(prefix)
			return true
		}
	}
	return false
}

// widenFloat allows for what the bounds leave out: NaN, which is the greatest value, and the other zero.
func (c chunk) widenFloat(t types.Type, s *summary.Stats) bool {
	encode := func(x float64) ordinal.Value {
		if t.ID == types.Float {
			return ordinal.Encode(t, float32(x))
		}
		return ordinal.Encode(t, x)
	}
	low, high := ordinal.Real(t.ID, s.Min.N), ordinal.Real(t.ID, s.Max.N)
	if low == 0 {
		s.Min = encode(math.Copysign(0, -1))
	}
	if c.nans != int64(0) {
		s.Max = ordinal.Canonical(t, encode(math.NaN()))
	} else if high == 0 {
		s.Max = encode(0)
	}
	// A writer that let NaN into its comparisons may have got the other bound wrong too.
	return !math.IsNaN(low) && !math.IsNaN(high)
}
