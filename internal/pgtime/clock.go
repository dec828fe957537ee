package pgtime

import "strings"

// clock is a time of day or a duration, whose hours are kept apart since they may be many.
type clock struct{ hours, micros int64 }

func (c clock) pastMidnight() bool { return c.hours > 24 || c.sinceMidnight() > Day }

func (c clock) sinceMidnight() int64 { return c.hours*Hour + c.micros }

// readClock takes two fields as minutes and seconds if they have a fraction, or if asked to.
func readClock(s string, minutesFirst bool) (clock, error) {
	var fields [3]int64
	count := 0
	for more := true; more && count < len(fields); count++ {
		var err error
		if fields[count], s, err = leadingInt(s, 64); err != nil {
			return clock{}, err
		}
		if count < 2 {
			s, more = strings.CutPrefix(s, ":")
		}
	}
	micros, err := fractionMicros(s)
	if err != nil || count < 2 {
		return clock{}, errSyntax
	}
	if count == 2 && (s != "" || minutesFirst) {
		fields = [3]int64{0, fields[0], fields[1]}
	}
	if min(fields[0], fields[1], fields[2]) < 0 || fields[1] > 59 || fields[2] > 60 {
		return clock{}, errField
	}
	return clock{fields[0], fields[1]*Minute + fields[2]*Second + micros}, nil
}

// readOffset reads +5, -0330 and +05:30:15, which count east of Greenwich.
func readOffset(text string) (int64, error) {
	if c := byteAt(text, 0); c != '+' && c != '-' {
		return 0, errSyntax
	}
	var fields [3]int64
	rest, count := text[1:], 0
	for more := true; more && count < len(fields); count++ {
		var err error
		if fields[count], rest, err = leadingInt(rest, 32); err != nil {
			return 0, errOffset
		}
		if count < 2 {
			rest, more = strings.CutPrefix(rest, ":")
		}
	}
	if count == 1 && rest == "" && len(text) > 3 {
		fields[0], fields[1] = fields[0]/100, fields[0]%100
	}
	offset := fields[0]*Hour + fields[1]*Minute + fields[2]*Second
	switch {
	case min(fields[0], fields[1], fields[2]) < 0 || fields[0] > 15 || max(fields[1], fields[2]) > 59:
		return 0, errOffset
	case rest != "":
		return 0, errSyntax
	case text[0] == '-':
		return -offset, nil
	}
	return offset, nil
}
