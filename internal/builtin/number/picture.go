package number

import (
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lru"
)

// picture is a format of to_char and to_number. Its locale is always C.
type picture struct {
	items []item
	// whole and fraction count the digits on each side of the point, and shift those after a V.
	whole, fraction, shift int
	// zerosFrom is the first digit that shows even if it is a leading zero, or -1. zerosTo is the end of the last 0.
	zerosFrom, zerosTo int
	// An S stands next to the digits, on one side. It follows them if it is written after digitsBeforeS == whole.
	leadingS, trailingS bool
	digitsBeforeS       int

	point, shifted, trimmed, blank, plus, minus, brackets, roman, scientific bool
}

// item is a pattern, or if that is empty, one character of text.
type item struct{ pattern, text string }

// patterns may also be in lower case. One that starts another comes after it.
var patterns = []string{",", ".", "0", "9", "B", "C", "D", "EEEE", "FM", "G", "L", "MI", "PL", "PR", "RN", "SG", "SP", "S", "TH", "V"}

var pictures lru.Memo[string, *picture]

const longestKeptFormat = 256

func pictureOf(format string) (*picture, error) {
	if len(format) > longestKeptFormat {
		return parsePicture(format)
	}
	return pictures.Get(format, parsePicture)
}

func parsePicture(format string) (*picture, error) {
	p := &picture{zerosFrom: -1}
	for rest, quoted := format, false; rest != ""; {
		if pattern, written := patternAt(rest); pattern != "" && !quoted {
			if err := p.add(pattern); err != nil {
				return nil, err
			}
			p.items, rest = append(p.items, item{pattern, written}), rest[len(written):]
			continue
		}
		if rest[0] == '"' {
			rest, quoted = rest[1:], !quoted
			continue
		}
		if rest[0] == '\\' && len(rest) > 1 && (quoted || rest[1] == '"') {
			rest = rest[1:]
		}
		_, length := utf8.DecodeRuneInString(rest)
		p.items, rest = append(p.items, item{text: rest[:length]}), rest[length:]
	}
	return p, nil
}

func patternAt(format string) (pattern, written string) {
	for _, pattern := range patterns {
		for _, written := range [...]string{pattern, strings.ToLower(pattern)} {
			if strings.HasPrefix(format, written) {
				return pattern, written
			}
		}
	}
	return "", ""
}

func (p *picture) hasS() bool { return p.leadingS || p.trailingS }

// conflict says why a pattern cannot come next, if it cannot.
func (p *picture) conflict(pattern string) string {
	isPoint, otherSign := pattern == "." || pattern == "D", p.plus || p.minus || p.brackets
	switch {
	case p.scientific:
		return `"EEEE" must be the last pattern used`
	case p.brackets && (pattern == "9" || pattern == "0"):
		return `digits must be ahead of "PR"`
	case isPoint && p.point:
		return "multiple decimal points"
	case isPoint && p.shifted, pattern == "V" && p.point:
		return `cannot use "V" and decimal point together`
	case pattern == "S" && otherSign, p.hasS() && strings.Contains(" S MI PL SG PR ", " "+pattern+" "), pattern == "PR" && (p.plus || p.minus):
		return `cannot use "` + pattern + `" together with another sign`
	case pattern == "EEEE" && (otherSign || p.hasS() || p.blank || p.trimmed || p.roman || p.shifted):
		return `"EEEE" may be used only with digits and a decimal point`
	}
	return ""
}

func (p *picture) add(pattern string) error {
	if reason := p.conflict(pattern); reason != "" {
		return errs.New(errs.Syntax, "%s", reason)
	}
	switch pattern {
	case "9", "0":
		p.addDigit(pattern == "0")
	case ".", "D":
		p.point = true
	case "S":
		p.leadingS, p.trailingS, p.digitsBeforeS = !p.point, p.point, p.whole
	case "MI", "PL", "SG":
		p.minus, p.plus = p.minus || pattern != "PL", p.plus || pattern != "MI"
	case "B":
		p.blank = p.blank || p.whole+p.fraction == 0
	case "FM":
		p.trimmed = true
	case "PR":
		p.brackets = true
	case "RN":
		p.roman = true
	case "V":
		p.shifted = true
	case "EEEE":
		p.scientific = true
	}
	return nil
}

func (p *picture) addDigit(zero bool) {
	if zero && !p.point && p.zerosFrom < 0 {
		p.zerosFrom = p.whole
	}
	switch {
	case p.shifted && !zero:
		p.shift++
	case p.point:
		p.fraction++
	default:
		p.whole++
	}
	if zero {
		p.zerosTo = p.whole + p.fraction
	}
}
