package doc

import (
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
)

const (
	// longestUnchecked is a length at which no number without an exponent can pass numeric's limits.
	longestUnchecked = 1000
	// mostGrowth bounds what exponents may add to one document when they are written out.
	mostGrowth = 1 << 24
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

// number spells what it reads as numeric does: with no exponent, and as many decimals as were given.
func (p *parser) number() (string, error) {
	start := p.at
	negative := p.skipOneOf("-")
	whole, fraction := p.digits(), ""
	valid := whole == "0" || whole != "" && whole[0] != '0'
	if p.skipOneOf(".") {
		fraction = p.digits()
		valid = valid && fraction != ""
	}
	hasExponent := p.skipOneOf("eE")
	if hasExponent {
		p.skipOneOf("+-")
		valid = p.digits() != "" && valid
	}
	if !valid {
		p.at = start
		return "", p.unexpected("a value")
	}
	written, minusZero := p.text[start:p.at], negative && whole == "0" && strings.Trim(fraction, "0") == ""
	if !p.builds || !hasExponent && !minusZero && len(written) <= longestUnchecked {
		return written, nil
	}
	n, err := numeric.Parse(written)
	if err != nil {
		return "", err
	}
	text := n.String()
	if p.grown += len(text) - len(written); p.grown > mostGrowth {
		return "", errs.New(errs.LimitExceeded, "the numbers of a jsonb value are too long when written without exponents")
	}
	return text, nil
}
