package textfile

// pattern is a format of strptime.
type pattern struct {
	text  string
	order spelling
}

// patternOf reports whether a format has a year, a month and a day, and only the parts that parse knows.
func patternOf(text string) (p pattern, ok bool) {
	var parts []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '%' {
			continue
		}
		if i++; i < len(text) && text[i] == '-' {
			i++
		}
		if i == len(text) {
			return p, false
		}
		switch text[i] {
		case 'd', 'e':
			parts = append(parts, 'd')
		case 'm', 'b', 'B', 'h':
			parts = append(parts, 'm')
		case 'y', 'Y':
			parts = append(parts, 'y')
		case 'H', 'I', 'M', 'S', 'f', 'g', 'n', 'p', 'z', 'Z', 'a', 'A', '%':
		default:
			return p, false
		}
	}
	p = pattern{text, spellingNamed(string(parts))}
	return p, p.order >= dayFirst
}

func (p pattern) parse(text []byte, m *moment) bool {
	*m = moment{traits: noOrder}
	c := cursor{text: text}
	var year, month, day, hour, minute, second int
	var hasTime, hasHalf, afternoon bool
	number := func(into *int, least, most int) bool {
		var digits int
		*into, digits = c.digits(most)
		return digits >= least
	}
	for i, ok := 0, true; i < len(p.text); i++ {
		part := p.text[i]
		if part != '%' {
			if part == ' ' && c.spaces() || c.take(part) {
				continue
			}
			return false
		}
		if i++; p.text[i] == '-' {
			i++
		}
		switch p.text[i] {
		case 'Y':
			ok = number(&year, 4, 4)
		case 'y':
			ok = number(&year, 2, 2)
			year = fullYear(year)
		case 'm':
			ok = number(&month, 1, 2)
		case 'b', 'B', 'h':
			month = c.month()
		case 'd', 'e':
			ok = number(&day, 1, 2)
		case 'H', 'I':
			ok, hasTime = number(&hour, 1, 2), true
		case 'M':
			ok = number(&minute, 1, 2)
		case 'S':
			ok = number(&second, 1, 2)
		case 'f', 'g', 'n':
			ok = m.readFraction(&c)
		case 'p':
			afternoon, ok = c.halfOfDay()
			hasHalf = true
		case 'z', 'Z':
			ok = m.readZone(&c)
		case 'a', 'A':
			ok = c.weekday()
		default:
			ok = c.take('%')
		}
		if !ok {
			return false
		}
	}
	if hasHalf {
		hour = hourOfDay(hour, afternoon)
	}
	m.setDate(p.order, year, month, day)
	return c.done() && m.traits&noOrder != noOrder && (!hasTime || m.setTime(hour, minute, second))
}
