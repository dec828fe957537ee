package summary

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// Counted is ascending values, each with the number of rows that it stands for.
type Counted struct {
	ordinal.List
	Counts []int64
}

func (c *Counted) clone() Counted { return Counted{c.Clone(), slices.Clone(c.Counts)} }

func (c *Counted) appendFrom(other *Counted, i int, count int64) {
	c.AppendFrom(&other.List, i)
	c.Counts = append(c.Counts, count)
}

// sorted orders a tally's texts.
func (c *Counted) sorted() (out Counted) {
	order := rows.Identity(nil, c.Len())
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(c.Texts[a], c.Texts[b]) })
	for _, i := range order {
		out.Texts, out.Counts = append(out.Texts, c.Texts[i]), append(out.Counts, c.Counts[i])
	}
	return out
}

// fits reports whether the values are few and small enough to be stored one by one.
func (c *Counted) fits(t types.Type, limits Limits) bool {
	const alwaysFew = 256
	if c.Len() > limits.Values {
		return false
	}
	size := 0
	for i := 1; i < len(c.Numbers); i++ {
		size += (bits.Len64(c.Numbers[i]-c.Numbers[i-1]) + 6) / 7
	}
	for _, text := range c.Texts {
		size += len(text)
	}
	if !ordinal.Narrow(t) && c.Len() <= alwaysFew {
		size /= 4
	}
	return size <= limits.ValueBytes
}

// thinned keeps about limit values. Each stands for an equal run of rows, and is the middle one of it.
func (c *Counted) thinned(limit int) (out Counted) {
	if c.Len() <= limit {
		return c.clone()
	}
	var total int64
	for _, count := range c.Counts {
		total += count
	}
	i, last, passed, counts := 0, -1, c.Counts[0], c.Counts
	for step, to := int64(1), int64(0); step <= int64(limit); step++ {
		from := to
		to = share(total, step, int64(limit))
		for middle := (from + to) / 2; passed <= middle; passed += counts[i] {
			i++
		}
		if i == last {
			out.Counts[len(out.Counts)-1] += to - from
		} else {
			out.appendFrom(c, i, to-from)
		}
		last = i
	}
	return out
}

// share is total * part / whole without overflow.
func share(total, part, whole int64) int64 { return total/whole*part + total%whole*part/whole }

// Quantile returns the least value that a fraction of the rows do not exceed. There must be some.
func (c *Counted) Quantile(fraction float64) ordinal.Value {
	var total, passed int64
	for _, count := range c.Counts {
		total += count
	}
	rank := int64(math.Ceil(fraction * float64(total)))
	for i, count := range c.Counts {
		if passed += count; passed >= rank {
			return c.At(i)
		}
	}
	return c.At(c.Len() - 1)
}
