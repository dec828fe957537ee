package textfile

import (
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	// A year of two digits is in the 1900s from this one on, as in POSIX.
	pivotYear = 69
)

// moment is a date, a time of day, or both.
type moment struct {
	// days is the date in each order of its parts that is possible, indexed by spelling.
	days [spellings]int32
	// second is of the day, and offset east of UTC.
	second, nanos, offset int
	// traits have the orders that are not possible, and what else its spelling shows.
	traits traits
}

// setDate adds an order in which the date may be read, if there is such a day.
func (m *moment) setDate(order spelling, year, month, day int) {
	if days, ok := daysOf(year, month, day); ok {
		m.days[order], m.traits = days, m.traits&^order.refuted()
	}
}

// setPlainDate is for a date that can be read in only one way.
func (m *moment) setPlainDate(year, month, day int) {
	if days, ok := daysOf(year, month, day); ok {
		m.days[dayFirst], m.days[monthFirst], m.days[yearFirst], m.traits = days, days, days, m.traits&^noOrder
	}
}

var monthStarts = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

func daysOf(year, month, day int) (days int32, ok bool) {
	const daysBefore1970 = 719162
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	start, end := monthStarts[month-1], monthStarts[month]
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) && month >= 2 {
		if end++; month > 2 {
			start++
		}
	}
	past := year - 1
	return int32(past*365 + past/4 - past/100 + past/400 + start + day - 1 - daysBefore1970), day <= end-start
}

func fullYear(short int) int {
	if short >= pivotYear {
		return 1900 + short
	}
	return 2000 + short
}

// cursor reads the parts of a date or a time.
type cursor struct {
	text []byte
	at   int
}

func (c *cursor) done() bool { return c.at == len(c.text) }

func (c *cursor) peek() byte {
	if c.at < len(c.text) {
		return c.text[c.at]
	}
	return 0
}

func (c *cursor) take(b byte) bool {
	taken := c.at < len(c.text) && c.text[c.at] == b
	if taken {
		c.at++
	}
	return taken
}

// digits reads at most so many, and says how many there were.
func (c *cursor) digits(most int) (value, count int) {
	for _, b := range c.text[c.at:min(len(c.text), c.at+most)] {
		if !isDigit(b) {
			break
		}
		value, count = value*10+int(b-'0'), count+1
	}
	c.at += count
	return value, count
}

// word takes some text in any letter case.
func (c *cursor) word(word string) bool {
	taken := len(c.text)-c.at >= len(word) && c.text[c.at]|0x20 == word[0]|0x20 && strings.EqualFold(string(c.text[c.at:c.at+len(word)]), word)
	if taken {
		c.at += len(word)
	}
	return taken
}

func (c *cursor) spaces() bool {
	start := c.at
	for c.take(' ') || c.word("\u202f") || c.word("\u00a0") {
	}
	return c.at > start
}

// month reads an English name, whole or short. It gives 0 if there is none.
func (c *cursor) month() int {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); c.word(name) || month == time.September && c.word("Sept") || c.word(name[:3]) {
			return int(month)
		}
	}
	return 0
}

func (c *cursor) weekday() bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := day.String(); c.word(name) || c.word(name[:3]) {
			return true
		}
	}
	return false
}

// parse reads a date in any usual spelling, with or without a time.
func (m *moment) parse(text []byte) bool {
	*m = moment{traits: noOrder}
	c := cursor{text: text}
	if m.readDate(&c); m.traits&noOrder == noOrder {
		return false
	}
	if c.done() {
		return true
	}
	if !c.take('T') && !c.take(':') {
		if c.take(','); !c.spaces() {
			return false
		}
	}
	return m.readTime(&c) && (c.done() || m.readZone(&c) && c.done())
}

// parseTime reads a time of day alone. The likes of 3:10 may as well be a score.
func (m *moment) parseTime(text []byte) bool {
	*m = moment{}
	c := cursor{text: text}
	return len(text) >= len("03:10") && m.readTime(&c) && c.done()
}

func (m *moment) readDate(c *cursor) {
	if !isDigit(c.peek()) && c.weekday() {
		c.take(',')
		c.spaces()
	}
	first, firstDigits := c.digits(4)
	mark := c.peek()
	if firstDigits == 0 || c.at+1 >= len(c.text) || !isDigit(c.text[c.at+1]) {
		m.readNamedDate(c, first, firstDigits)
		return
	}
	c.at++
	middle, middleDigits := c.digits(2)
	if mark != '-' && mark != '/' && mark != '.' || !c.take(mark) {
		return
	}
	switch last, lastDigits := c.digits(4); {
	case firstDigits == 4 && lastDigits <= 2:
		m.setPlainDate(first, middle, last)
	case firstDigits > 2:
	case lastDigits == 4:
		m.setDate(dayFirst, last, middle, first)
		m.setDate(monthFirst, last, first, middle)
	// The likes of 1.2.10 are versions.
	case lastDigits == 2 && (mark == '/' || firstDigits+middleDigits == 4):
		m.traits |= shortYear
		m.setDate(dayFirst, fullYear(last), middle, first)
		m.setDate(monthFirst, fullYear(last), first, middle)
		if firstDigits == 2 {
			m.setDate(yearFirst, fullYear(first), middle, last)
		}
	}
}

// readNamedDate reads the rest of 31-Dec-2024, Dec 31, 2024 or 2024-Dec-31.
func (m *moment) readNamedDate(c *cursor, day, dayDigits int) {
	gap := func() {
		_ = c.take('-') || c.take('/') || c.take('.') || c.take(',')
		c.spaces()
	}
	if dayDigits > 0 {
		gap()
	}
	month := c.month()
	if gap(); dayDigits == 0 {
		day, dayDigits = c.digits(2)
		if isDigit(c.peek()) {
			return
		}
		gap()
	}
	switch year, yearDigits := c.digits(4); {
	case dayDigits == 4 && yearDigits <= 2:
		m.setPlainDate(day, month, year)
	case dayDigits <= 2 && yearDigits == 4:
		m.setPlainDate(year, month, day)
	case dayDigits <= 2 && yearDigits == 2:
		m.traits |= shortYear
		m.setPlainDate(fullYear(year), month, day)
	}
}
