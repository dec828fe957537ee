package number

import (
	"fmt"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

const romanWidth = 15

// writer lays a number's digits over a picture.
type writer struct {
	picture
	out    []byte
	digits string
	sign   byte
	// padding is how many places come before the first digit, and places how many there are in all.
	padding, places int
	// place and next are how far the picture's places and the digits have been used.
	place, next int
	// lastShown is the last digit that FM leaves, or -1 for all.
	lastShown int
	// inDigits is set if the last place showed a digit.
	inDigits, signWritten, ended bool
}

// fill writes a number that has been rounded to the picture's fraction.
func (p picture) fill(text string) (string, error) {
	p.whole += p.shift
	w := writer{picture: p, digits: text, sign: '+', lastShown: -1}
	if digits, minus := strings.CutPrefix(text, "-"); minus {
		w.digits, w.sign = digits, '-'
	}
	whole, _, _ := strings.Cut(w.digits, ".")
	if w.padding = max(0, p.whole-len(whole)); len(whole) > p.whole {
		w.digits = strings.Repeat("#", p.whole) + "." + strings.Repeat("#", p.fraction)
	}
	w.signWritten = p.minus
	if !p.plus && !p.minus {
		if w.signWritten = w.sign == '+' && p.trimmed && !p.hasS(); w.signWritten {
			w.brackets = false
		}
		if p.leadingS && p.whole == p.digitsBeforeS {
			w.leadingS, w.trailingS = false, true
		}
	}
	if p.trimmed && p.point && strings.Contains(w.digits, ".") {
		w.lastShown = max(len(strings.TrimRight(w.digits, "0"))-1, min(len(w.digits)-1, p.zerosTo-w.padding))
	}
	if w.places = p.whole + p.fraction; w.signWritten && w.padding == 0 {
		w.places--
	}
	if p.point {
		w.places++
	}
	return w.run()
}

func (w *writer) run() (string, error) {
	for _, it := range w.items {
		if w.ended {
			break
		}
		switch it.pattern {
		case "":
			w.write(it.text)
		case "9", "0", ".", "D":
			if !w.roman {
				w.writePlace(it.pattern == "0")
			}
		case ",", "G":
			w.writeOrPad(w.inDigits, ",")
		case "L":
			w.write(" ")
		case "MI":
			w.writeOrPad(w.sign == '-', "-")
		case "PL":
			w.writeOrPad(w.sign == '+', "+")
		case "SG":
			w.ended = w.roman
			w.write(string(w.sign))
		case "RN":
			if w.trimmed {
				w.write(inCaseOf(it, w.digits))
			} else {
				w.write(fmt.Sprintf("%*s", romanWidth, inCaseOf(it, w.digits)))
			}
		case "TH":
			if !w.roman && !w.point && w.sign != '-' && w.digits[0] != '#' {
				suffix, err := ordinalSuffix(w.digits)
				if err != nil {
					return "", err
				}
				w.write(inCaseOf(it, suffix))
			}
		}
	}
	return string(w.out), nil
}

func inCaseOf(it item, text string) string {
	if it.text != it.pattern {
		return strings.ToLower(text)
	}
	return text
}

func ordinalSuffix(digits string) (string, error) {
	switch last := digits[len(digits)-1]; {
	case last < '0' || last > '9':
		return "", errs.New(errs.InvalidText, `"%s" is not a number`, digits)
	case last == '0' || last > '3' || strings.HasSuffix(digits[:len(digits)-1], "1"):
		return "TH", nil
	default:
		return [...]string{"ST", "ND", "RD"}[last-'1'], nil
	}
}

func (w *writer) write(text string) {
	if !w.ended {
		w.out = append(w.out, text...)
	}
}

func (w *writer) writeOrPad(shown bool, text string) {
	if shown {
		w.write(text)
	} else if !w.trimmed {
		w.write(" ")
	}
}

// writePlace shows the next digit or the point, and any sign that touches it.
func (w *writer) writePlace(zero bool) {
	// The 0 of 0.5 is left out, unless nothing would be left.
	loneZero := w.zerosFrom < 0 && w.next == 0 && w.digits[0] == '0' && w.fraction > 0
	endsAtPoint := w.lastShown >= 0 && w.digits[w.lastShown] == '.'
	if !w.signWritten && (w.place >= w.padding || w.place == w.zerosFrom) && (!loneZero || endsAtPoint) {
		w.writeLeadingSign()
	}
	w.inDigits = false
	if w.place < w.padding {
		w.inDigits = w.zerosFrom >= 0 && w.place >= w.zerosFrom
		w.writeOrPad(w.inDigits, "0")
	} else {
		digit := w.digits[w.next:min(w.next+1, len(w.digits))]
		switch {
		case digit == ".":
			w.write(digit)
		case w.lastShown >= 0 && w.next > w.lastShown && !zero:
		case loneZero:
			w.writeOrPad(endsAtPoint, "0")
		default:
			// PostgreSQL's text ends where it runs out of digits.
			w.write(digit)
			w.inDigits, w.ended = true, digit == ""
		}
		w.next += len(digit)
	}
	if w.place++; w.place == w.places && w.next != w.lastShown {
		w.writeTrailingSign()
	}
}

func (w *writer) writeLeadingSign() {
	switch w.signWritten = !w.trailingS; {
	case w.trailingS:
	case w.leadingS:
		w.write(string(w.sign))
	case w.brackets:
		w.writeBracket("<")
	default:
		w.writeOrPad(w.sign == '-', "-")
	}
}

func (w *writer) writeTrailingSign() {
	if w.signWritten && w.brackets {
		w.writeBracket(">")
	} else if w.trailingS {
		w.write(string(w.sign))
	}
}

func (w *writer) writeBracket(bracket string) {
	if w.sign == '+' {
		bracket = " "
	}
	w.write(bracket)
}
