package textfile

func (m *moment) readTime(c *cursor) bool {
	hour, hourDigits := c.digits(2)
	if hourDigits == 0 || !c.take(':') {
		return false
	}
	minute, digits := c.digits(2)
	second := 0
	if digits == 2 && c.take(':') {
		if second, digits = c.digits(2); (c.take('.') || c.take(',')) && !m.readFraction(c) {
			return false
		}
	}
	if end := c.at; !c.done() {
		c.spaces()
		if afternoon, found := c.halfOfDay(); found {
			hour = hourOfDay(hour, afternoon)
		} else {
			c.at = end
		}
	}
	return digits == 2 && m.setTime(hour, minute, second)
}

func (m *moment) setTime(hour, minute, second int) bool {
	m.second, m.traits = (hour*60+minute)*60+second, m.traits|timed
	return hour >= 0 && hour < 24 && minute < 60 && second < 60
}

func (m *moment) readFraction(c *cursor) bool {
	const nanoDigits = 9
	fraction, digits := c.digits(nanoDigits)
	if m.nanos = fraction * int(powersOfTen[nanoDigits-digits]); m.nanos%1000 != 0 {
		m.traits |= nanoseconds
	}
	return digits > 0
}

func (c *cursor) halfOfDay() (afternoon, found bool) {
	afternoon = c.word("pm") || c.word("p.m.")
	return afternoon, afternoon || c.word("am") || c.word("a.m.")
}

// hourOfDay is negative for an hour that a clock of twelve does not have.
func hourOfDay(hour int, afternoon bool) int {
	switch {
	case hour > 12:
		return -1
	case afternoon:
		return hour%12 + 12
	}
	return hour % 12
}

// readZone reads UTC or an offset from it. Other names of zones mean different things in different places.
func (m *moment) readZone(c *cursor) bool {
	const mostHours = 15
	c.spaces()
	m.traits |= zoned
	named := c.take('Z') || c.word("UTC") || c.word("GMT")
	west := c.take('-')
	if !west && !c.take('+') {
		return named
	}
	hours, digits := c.digits(2)
	minutes, minuteDigits := 0, 2
	if c.take(':') || isDigit(c.peek()) {
		minutes, minuteDigits = c.digits(2)
	}
	if m.offset = (hours*60 + minutes) * 60; west {
		m.offset = -m.offset
	}
	return digits > 0 && minuteDigits == 2 && hours <= mostHours && minutes < 60
}

// ticks counts from 1970 in UTC, or from midnight for a time alone. It fails if that would lose anything, or overflow.
func (m *moment) ticks(order spelling, perSecond int64) (int64, bool) {
	const mostNanoSeconds = 1<<63/1_000_000_000 - 1
	seconds, tick := int64(m.days[order])*secondsPerDay+int64(m.second-m.offset), int(1e9/perSecond)
	if m.nanos == 0 {
		return seconds * perSecond, tick > 1 || max(seconds, -seconds) <= mostNanoSeconds
	}
	return seconds*perSecond + int64(m.nanos/tick), m.nanos%tick == 0 && (tick > 1 || max(seconds, -seconds) <= mostNanoSeconds)
}
