package textfile

import "slices"

// traits are facts about some of a column's values, so those of two sets of rows add up by OR. Manifests hold them: append only.
type traits uint32

const (
	// The kinds of value.
	isWord traits = 1 << iota
	isBoolean
	isNumber
	isDate
	isTime
	isObject
	isArray
	// A JSON value is a string, or a bare number or boolean. Irregular objects cannot be a struct.
	inQuotes
	bare
	irregular

	// A value cannot be read in one of the spellings. They are in the order of those.
	notPoint
	notComma
	notDayFirst
	notMonthFirst
	notYearFirst

	// A number is more than a NaN or an address, or has a leading zero or the like.
	hasDigits
	coded
	fractional
	notFinite
	notBigInt
	notDouble
	// A number is like 1.234 or 1,234, whose value depends on the spelling.
	lonePoint
	loneComma
	// A number is, or is not, also a date in a given format.
	patterned
	unpatterned

	// A date's value depends on the spelling.
	swappable
	shortYear
	timed
	zoned
	unzoned
	nanoseconds
	notNanoseconds

	plainKinds = isBoolean | isNumber | isDate | isTime
	allKinds   = isWord | plainKinds | isObject | isArray
	noMark     = notPoint | notComma
	noOrder    = notDayFirst | notMonthFirst | notYearFirst
)

func (t traits) has(all traits) bool { return t&all == all }

// spelling is a way to read numbers or dates.
type spelling int

const (
	decimalPoint spelling = iota
	decimalComma
	dayFirst
	monthFirst
	yearFirst
	spellings
)

var (
	// spellingNames are as a manifest has them, and spellingTitles as a message does.
	spellingNames  = [spellings]string{"", "comma", "dmy", "mdy", "ymd"}
	spellingTitles = [spellings]string{"decimal points", "decimal commas", "the day first", "the month first", "the year first"}

	marks  = []spelling{decimalPoint, decimalComma}
	orders = []spelling{dayFirst, monthFirst, yearFirst}
)

func spellingNamed(name string) spelling {
	return spelling(max(0, slices.Index(spellingNames[:], name)))
}

func (s spelling) refuted() traits { return notPoint << s }

func (s spelling) mark() byte {
	if s == decimalComma {
		return ','
	}
	return '.'
}

// possible lists those of some spellings that no value has refuted.
func (t traits) possible(among []spelling) []spelling {
	return slices.DeleteFunc(slices.Clone(among), func(s spelling) bool { return t.has(s.refuted()) })
}
