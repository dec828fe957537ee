package settings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// quantity is a whole number of some base unit, which may be written in others.
type quantity struct {
	base string
	// units go from the largest down, with their sizes in the base.
	units []unitOfMeasure
	hint  advice
}

type unitOfMeasure struct {
	name string
	size float64
}

var (
	durations = quantity{"ms", []unitOfMeasure{{"d", 864e5}, {"h", 36e5}, {"min", 6e4}, {"s", 1e3}, {"ms", 1}, {"us", 1e-3}},
		"Give up to 24 days, as milliseconds or with a unit: ms, s, min, h or d."}
	memorySizes = quantity{"kB", []unitOfMeasure{{"TB", 1 << 30}, {"GB", 1 << 20}, {"MB", 1 << 10}, {"kB", 1}, {"B", 1.0 / 1024}},
		"Give under 2TB, as kilobytes or with a unit: kB, MB, GB or TB."}
)

func (q quantity) parse(value string) (int64, bool) {
	value = strings.TrimSpace(value)
	digits := strings.TrimRightFunc(value, unicode.IsLetter)
	i := slices.IndexFunc(q.units, func(u unitOfMeasure) bool { return u.name == cmp.Or(value[len(digits):], q.base) })
	count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if i < 0 || err != nil {
		return 0, false
	}
	count = math.RoundToEven(count * q.units[i].size)
	return int64(count), 0 <= count && count <= math.MaxInt32
}

func (q quantity) domain() domain {
	return domain{kind: "integer", unit: q.base, check: func(_ Session, value string) (string, error) {
		count, ok := q.parse(value)
		if !ok {
			return "", q.hint
		}
		if count == 0 {
			return "0", nil
		}
		whole := q.units[slices.IndexFunc(q.units, func(u unitOfMeasure) bool { return count%int64(u.size) == 0 })]
		return fmt.Sprint(count/int64(whole.size), whole.name), nil
	}}
}

// inBaseUnit spells a setting's value as pg_settings does, with no unit.
func (v domain) inBaseUnit(value string) string {
	for _, q := range []quantity{durations, memorySizes} {
		if count, ok := q.parse(value); ok && q.base == v.unit {
			return strconv.FormatInt(count, 10)
		}
	}
	return value
}
