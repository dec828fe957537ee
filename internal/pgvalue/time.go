package pgvalue

import (
	"math"
	"strconv"
	"time"

	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

const (
	secondsPerDay = 86400
	// PostgreSQL counts from 2000, and DuckDB from 1970.
	epochDays   = 10957
	epochMicros = epochDays * secondsPerDay * 1_000_000
)

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func isInfiniteDate(days int64) bool { return days >= math.MaxInt32 || days <= -math.MaxInt32 }

func appendDate(dst []byte, days int64) []byte {
	if isInfiniteDate(days) {
		return appendInfinity(dst, days)
	}
	return appendEra(appendDay(dst, days))
}

func appendDay(dst []byte, days int64) (_ []byte, beforeChrist bool) {
	year, month, day := pgtime.CivilDate(days).Date()
	if beforeChrist = year <= 0; beforeChrist {
		year = 1 - year
	}
	dst = appendPair(appendPadded(dst, int64(year/100)), int64(year%100))
	dst = appendPair(append(dst, '-'), int64(month))
	return appendPair(append(dst, '-'), int64(day)), beforeChrist
}

func appendEra(dst []byte, beforeChrist bool) []byte {
	if beforeChrist {
		return append(dst, " BC"...)
	}
	return dst
}

// appendTimestamp spells a timestamp as SQL does or, with inJSON, as to_json does.
func appendTimestamp(dst []byte, t *types.Type, ticks int64, zone *time.Location, inJSON bool) []byte {
	if pgtime.IsInfinite(ticks) {
		return appendInfinity(dst, ticks)
	}
	perSecond := t.TicksPerSecond()
	seconds, fraction := pgtime.Split(ticks, perSecond)
	zoned, offset := t.IsZoned(), 0
	if zoned && zone != nil {
		_, offset = time.Unix(seconds, 0).In(zone).Zone()
	}
	days, seconds := pgtime.Split(seconds+int64(offset), secondsPerDay)
	dst, beforeChrist := appendDay(dst, days)
	if inJSON {
		dst = append(dst, 'T')
	} else {
		dst = append(dst, ' ')
	}
	dst = appendClock(dst, seconds, fraction*(1e9/perSecond))
	if zoned {
		dst = appendOffset(dst, offset, inJSON)
	}
	return appendEra(dst, beforeChrist)
}

func appendTime(dst []byte, ticks, perSecond int64) []byte {
	return appendClock(dst, ticks/perSecond, ticks%perSecond*(1e9/perSecond))
}

func appendClock(dst []byte, seconds, nanos int64) []byte {
	dst = appendPadded(dst, seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if nanos == 0 {
		return dst
	}
	// The leading 1 keeps the zeros after it, and becomes the point.
	point := len(dst)
	dst = strconv.AppendInt(dst, 1e9+nanos, 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func appendOffset(dst []byte, secondsEast int, alwaysMinutes bool) []byte {
	sign, seconds := byte('+'), int64(secondsEast)
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendPadded(append(dst, sign), seconds/3600)
	if alwaysMinutes || seconds%3600 != 0 {
		dst = appendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPair(append(dst, ':'), seconds%60)
	}
	return dst
}

// appendInterval follows IntervalStyle postgres, in which a part after a negative one shows its sign.
func appendInterval(dst []byte, v types.Span) []byte {
	start, afterNegative := len(dst), false
	begin := func(positive bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if positive && afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = !positive
	}
	units := [...]string{" year", " mon", " day"}
	for i, count := range [...]int32{v.Months / 12, v.Months % 12, v.Days} {
		if count == 0 {
			continue
		}
		begin(count > 0)
		dst = append(strconv.AppendInt(dst, int64(count), 10), units[i]...)
		if count != 1 {
			dst = append(dst, 's')
		}
	}
	if v.Micros == 0 && len(dst) > start {
		return dst
	}
	begin(v.Micros >= 0)
	seconds, micros := v.Micros/1e6, v.Micros%1e6
	if v.Micros < 0 {
		dst, seconds, micros = append(dst, '-'), -seconds, -micros
	}
	return appendClock(dst, seconds, micros*1e3)
}

func appendPair(dst []byte, n int64) []byte {
	return append(dst, byte('0'+n/10), byte('0'+n%10))
}

// appendPadded appends at least two digits.
func appendPadded(dst []byte, n int64) []byte {
	if n < 100 {
		return appendPair(dst, n)
	}
	return strconv.AppendInt(dst, n, 10)
}
