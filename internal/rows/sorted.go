package rows

import "github.com/weftdb/weft/internal/ordinal"

// SortedValues copies the values of a vector that are not NULL, in order.
func (v *Vector) SortedValues() *ordinal.List {
	order := Identity(nil, v.Len)
	var sorted Vector
	sorted.Take(v, order[:new(Sorter).Sort(order, v)])
	return new(sorted.List())
}
