package pgtime

import (
	"math"

	"github.com/weftdb/weft/internal/types"
)

// tally adds up the parts of an interval, and remembers if one did not fit.
type tally struct {
	years, months, days, micros int64
	overflowed                  bool
}

// addTo adds count × length to one of the totals, of which only micros may need 64 bits.
func (t *tally) addTo(total *int64, count, length int64) {
	product := count * length
	sum := *total + product
	t.overflowed = t.overflowed || product/length != count || (sum > *total) != (product > 0) || total != &t.micros && !fitsInt32(sum)
	*total = sum
}

// add spills the fraction of a year into months, and that of a month or a day into what is shorter.
func (t *tally) add(unit Unit, whole int64, fraction float64) {
	length := unitMicros[unit]
	switch months, days := unitMonths[unit], unitDays[unit]; {
	case length > 0:
		t.addTo(&t.micros, whole, length)
	case months >= 12:
		t.addTo(&t.years, whole, months/12)
		t.addTo(&t.months, int64(math.RoundToEven(fraction*float64(months/12)*12)), 1)
		return
	default:
		if months > 0 {
			t.addTo(&t.months, whole, 1)
			days = daysPerMonth
		} else {
			t.addTo(&t.days, whole, days)
		}
		var spilled float64
		spilled, fraction = math.Modf(fraction * float64(days))
		t.addTo(&t.days, int64(spilled), 1)
		length = Day
	}
	micros, rest := math.Modf(fraction * float64(length))
	if math.Abs(rest) > 0.5 {
		micros += math.Copysign(1, rest)
	}
	t.addTo(&t.micros, int64(micros), 1)
}

func (t *tally) span() (types.Span, error) {
	months := t.years*12 + t.months
	if t.overflowed || !fitsInt32(months) || !fitsInt32(t.days) {
		return types.Span{}, errIntervalRange
	}
	return types.Span{Months: int32(months), Days: int32(t.days), Micros: t.micros}, nil
}

func (t *tally) addSpan(v types.Span, sign int64) {
	t.addTo(&t.months, int64(v.Months), sign)
	t.addTo(&t.days, int64(v.Days), sign)
	t.addTo(&t.micros, v.Micros, sign)
}
