package summary

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/radix"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// longestFrequent keeps documents and images out of the lists of frequent values.
const longestFrequent = 256

// Frequencies lists a column's commonest values, or all of them. A listed value occurs at least
// Counts[i] and at most Counts[i]+Error(i) times; any other, at most Slack times.
type Frequencies struct {
	Counted
	// Errors is empty where all are 0.
	Errors []int64
	Slack  int64
}

// Complete reports whether these are all of the values, with exact counts.
func (f *Frequencies) Complete() bool { return f.Slack == 0 }

// Error is how many more times than its count a listed value may occur.
func (f *Frequencies) Error(i int) int64 {
	if len(f.Errors) == 0 {
		return 0
	}
	return f.Errors[i]
}

// Canonical joins the values that SQL holds equal: a float's two zeros, and its NaNs.
func (f *Frequencies) Canonical(t types.Type) *Frequencies {
	if !t.IsFloat() {
		return f
	}
	out := &Frequencies{Slack: f.Slack}
	for i, n := range f.Numbers {
		n = ordinal.Canonical(t, ordinal.Value{N: n}).N
		if last := out.Len() - 1; last >= 0 && out.Numbers[last] == n {
			out.Counts[last] += f.Counts[i]
			out.Errors[last] += f.Error(i)
			continue
		}
		out.Numbers, out.Counts, out.Errors = append(out.Numbers, n), append(out.Counts, f.Counts[i]), append(out.Errors, f.Error(i))
	}
	return out
}

// top keeps the limit commonest values of a list that is not Complete or does not fit. Its texts may be in any order.
// What it keeps is Canonical, so that a bound covers every form of a value.
func top(t types.Type, all *Frequencies, limit int) Frequencies {
	out := Frequencies{Slack: max(1, all.Slack)}
	if !ordinal.Decodable(t) {
		return out
	}
	if t.IsFloat() && hasTwins(t, all.Numbers) {
		all = all.Canonical(t)
	}
	// kept is ordered by count, and most values are turned away by one comparison with a bar that its end and the slack set.
	kept, bar := make([]int, 0, limit+1), int64(-1)
	for i, count := range all.Counts {
		if count <= bar {
			continue
		}
		dropped := i
		if (len(kept) < limit || count > all.Counts[kept[limit-1]]) && (len(all.Texts) == 0 || len(all.Texts[i]) <= longestFrequent) {
			at, _ := slices.BinarySearchFunc(kept, count, func(k int, count int64) int { return cmp.Or(cmp.Compare(count, all.Counts[k]), -1) })
			if kept = slices.Insert(kept, at, i); len(kept) <= limit {
				continue
			}
			dropped, kept = kept[limit], kept[:limit]
		}
		out.Slack = max(out.Slack, all.Counts[dropped]+all.Error(dropped))
		if len(kept) == limit && len(all.Errors) == 0 {
			bar = min(out.Slack, all.Counts[kept[limit-1]])
		}
	}
	slices.SortFunc(kept, func(a, b int) int { return ordinal.Compare(all.At(a), all.At(b)) })
	for _, i := range kept {
		out.appendFrom(&all.Counted, i, all.Counts[i])
		if len(all.Errors) > 0 {
			out.Errors = append(out.Errors, all.Errors[i])
		}
	}
	return out
}

// hasTwins reports whether ascending floats may hold a value that is not Canonical.
func hasTwins(t types.Type, numbers []uint64) bool {
	negativeZero := ordinal.FromDouble(1 << 63)
	if t.ID == types.Float {
		negativeZero = ordinal.FromFloat(1 << 31)
	}
	_, found := slices.BinarySearch(numbers, negativeZero)
	return found || len(numbers) > 0 && !ordinal.Finite(t, ordinal.Value{N: numbers[len(numbers)-1]})
}

// combine adds lists up, in pairs, and drops nothing.
func combine(lists []*Frequencies) *Frequencies {
	switch len(lists) {
	case 0:
		return &Frequencies{}
	case 1:
		return lists[0]
	}
	if len(lists) > 8 && !slices.ContainsFunc(lists, func(f *Frequencies) bool { return !f.Complete() || len(f.Texts) > 0 }) {
		return combineNumbers(lists)
	}
	a, b := combine(lists[:len(lists)/2]), combine(lists[len(lists)/2:])
	out := &Frequencies{Slack: a.Slack + b.Slack}
	if len(a.Texts)+len(b.Texts) > 0 {
		out.Texts = join(out, a, b, a.Texts, b.Texts)
	} else {
		out.Numbers = join(out, a, b, a.Numbers, b.Numbers)
	}
	return out
}

// combineNumbers adds up many exact lists of narrow values, for which one sort beats merging in pairs.
func combineNumbers(lists []*Frequencies) *Frequencies {
	total := 0
	for _, f := range lists {
		total += f.Len()
	}
	numbers, counts := make([]uint64, 0, total), make([]int64, 0, total)
	for _, f := range lists {
		numbers, counts = append(numbers, f.Numbers...), append(counts, f.Counts...)
	}
	order := rows.Identity(nil, total)
	new(radix.Sorter).Sort(numbers, order)
	out := &Frequencies{}
	out.Numbers, out.Counts = numbers[:0], make([]int64, 0, total)
	for i, n := range numbers {
		if last := len(out.Numbers) - 1; last >= 0 && out.Numbers[last] == n {
			out.Counts[last] += counts[order[i]]
		} else {
			out.Numbers, out.Counts = append(out.Numbers, n), append(out.Counts, counts[order[i]])
		}
	}
	return out
}

// join merges two ascending lists. A value that one lacks may still occur there Slack times.
func join[K cmp.Ordered](out, a, b *Frequencies, left, right []K) []K {
	keys := make([]K, 0, len(left)+len(right))
	out.Counts = make([]int64, 0, cap(keys))
	if out.Slack > 0 {
		out.Errors = make([]int64, 0, cap(keys))
	}
	for i, j := 0, 0; i < len(left) || j < len(right); {
		inLeft := j == len(right) || i < len(left) && left[i] <= right[j]
		inRight := i == len(left) || j < len(right) && right[j] <= left[i]
		var key K
		var count int64
		leftError, rightError := a.Slack, b.Slack
		if inLeft {
			key, count, leftError = left[i], a.Counts[i], a.Error(i)
			i++
		}
		if inRight {
			key, count, rightError = right[j], count+b.Counts[j], b.Error(j)
			j++
		}
		keys, out.Counts = append(keys, key), append(out.Counts, count)
		if out.Slack > 0 {
			out.Errors = append(out.Errors, leftError+rightError)
		}
	}
	return keys
}
