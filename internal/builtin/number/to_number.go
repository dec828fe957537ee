package number

import (
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
)

// reader takes a number's digits from text, one for each place of a picture.
type reader struct {
	*picture
	rest   string
	digits []byte
	// sign is a space until one has been read.
	sign                      byte
	digitsRead, fractionsRead int
	pastPoint                 bool
}

func (p *picture) read(text string) (number, error) {
	if p.scientific || p.roman {
		return numeric.NaN, errs.New(errs.FeatureNotSupported, `"EEEE" and "RN" are not supported for input`)
	}
	r := reader{picture: p, rest: text, sign: ' '}
	for _, it := range p.items {
		if r.rest != "" {
			r.readItem(it.pattern)
		}
	}
	n, err := numeric.Parse(string(r.sign) + string(r.digits))
	if precision := p.whole + p.shift + r.fractionsRead; err == nil {
		n, err = n.Fit(precision, r.fractionsRead)
	}
	if err != nil || !p.shifted {
		return n, err
	}
	factor, err := numeric.FromInt(10).Pow(numeric.FromInt(int64(-p.shift)))
	if err != nil {
		return n, err
	}
	return n.Mul(factor)
}

func (r *reader) readItem(pattern string) {
	switch pattern {
	case "":
		r.skip()
	case "9", "0", ".", "D":
		r.readPlace(pattern == "9" || pattern == "0")
		r.skipByte()
	case ",", "G":
		if !r.trimmed {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case "L":
		r.skipOther()
	case "TH":
		if !r.point {
			r.skipOther()
			r.skipOther()
		}
	case "MI", "PL", "SG":
		if !r.readSign(map[string]string{"MI": "-", "PL": "+", "SG": "+-"}[pattern]) {
			r.skipOther()
		}
	}
}

func (r *reader) at(set string) bool { return r.rest != "" && strings.IndexByte(set, r.rest[0]) >= 0 }

func (r *reader) skipByte() { r.rest = r.rest[min(1, len(r.rest)):] }

func (r *reader) skip() {
	_, length := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[length:]
}

// skipOther passes a character that is no part of a number.
func (r *reader) skipOther() {
	if !r.at("0123456789.,+-") {
		r.skip()
	}
}

func (r *reader) readSign(signs string) bool {
	if !r.at(signs) {
		return false
	}
	if r.sign = '-'; r.rest[0] == '+' {
		r.sign = '+'
	}
	r.skipByte()
	return true
}

// readPlace stops on the last byte that it has used.
func (r *reader) readPlace(digit bool) {
	const digits = "0123456789"
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.sign == ' ' && digit && r.digitsRead == 0 && !r.readSign("+-") && r.brackets {
		r.readSign("<")
	}
	used := true
	switch {
	case r.at(digits) && r.pastPoint && r.fractionsRead == r.fraction:
		return
	case r.at(digits):
		if r.digitsRead++; r.pastPoint {
			r.fractionsRead++
		}
	case r.at(".") && r.point && !r.pastPoint:
		r.pastPoint = true
	default:
		used = false
	}
	if used {
		r.digits = append(r.digits, r.rest[0])
	}
	if r.sign != ' ' || r.digitsRead == 0 {
		return
	}
	if used && r.hasS() && len(r.rest) > 1 && (r.rest[1] == '+' || r.rest[1] == '-') {
		r.sign, r.rest = r.rest[1], r.rest[1:]
	} else if !used && (r.plus || r.minus) && r.at("+-") {
		r.sign = r.rest[0]
	}
}
