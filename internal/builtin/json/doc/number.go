package doc

import (
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// The limits of numeric, and of what exponents may add to one document when they are written out.
const (
	mostWholeDigits = 131072
	mostScale       = 16383
	mostGrowth      = 1 << 24
)

func (p *parser) digits() string {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	return p.text[start:p.at]
}

func (p *parser) skipOneOf(marks string) bool {
	if p.at == len(p.text) || strings.IndexByte(marks, p.text[p.at]) < 0 {
		return false
	}
	p.at++
	return true
}

func (p *parser) number() (string, error) {
	start := p.at
	negative := p.skipOneOf("-")
	whole, fraction, exponent := p.digits(), "", ""
	valid := whole == "0" || whole != "" && whole[0] != '0'
	if p.skipOneOf(".") {
		fraction = p.digits()
		valid = valid && fraction != ""
	}
	if from := p.at + 1; p.skipOneOf("eE") {
		p.skipOneOf("+-")
		valid = p.digits() != "" && valid
		exponent = p.text[from:p.at]
	}
	if !valid {
		p.at = start
		return "", p.unexpected("a value")
	}
	if !p.builds || exponent == "" && whole != "0" && p.at-start <= mostScale {
		return p.text[start:p.at], nil
	}
	text, err := spellNumber(negative, whole, fraction, exponent)
	if p.grown += len(text) - (p.at - start); p.grown > mostGrowth {
		return "", errs.New(errs.LimitExceeded, "the numbers of a jsonb value are too long when written without exponents")
	}
	return text, err
}

// spellNumber writes a number as numeric does: with no exponent, and as many decimals as were given.
func spellNumber(negative bool, whole, fraction, exponent string) (string, error) {
	// Out of range, this gives a value that is refused below.
	shift, _ := strconv.ParseInt(exponent, 10, 32)
	digits, scale := strings.TrimLeft(whole+fraction, "0"), len(fraction)-int(shift)
	if scale > mostScale || shift >= 1<<30-1 || digits != "" && len(digits)-scale > mostWholeDigits {
		return "", errs.New(errs.NumericOutOfRange, "value overflows numeric format")
	}
	sign := ""
	if negative && digits != "" {
		sign = "-"
	}
	switch {
	case scale > 0:
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		return sign + digits[:len(digits)-scale] + "." + digits[len(digits)-scale:], nil
	case digits == "":
		return "0", nil
	}
	return sign + digits + strings.Repeat("0", -scale), nil
}
