package doc

import (
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// MostDepth bounds nesting, and with it every recursion over a document, DuckDB's included.
const MostDepth = 1000

// The limits of numeric, and of what exponents may add to one document when they are written out.
const (
	mostWholeDigits = 131072
	mostScale       = 16383
	mostGrowth      = 1 << 24
)

var errDepth = errs.New(errs.TooComplex, "JSON is nested more than %d levels deep", MostDepth)

func malformed(detail string, args ...any) error {
	return errs.New(errs.InvalidText, "invalid input syntax for type json").WithDetail(detail, args...)
}

// Parse reads a document as jsonb.
func Parse(text string) (Value, error) { return (&parser{text: text, builds: true}).document() }

// Check reports whether a text may be stored as json, which asks nothing of its numbers and escapes but their form.
func Check(text string) error {
	_, err := (&parser{text: text}).document()
	return err
}

type parser struct {
	text      string
	at, grown int
	builds    bool
}

func (p *parser) document() (Value, error) {
	v, err := p.value(0)
	if p.at = skipSpace(p.text, p.at); err == nil && p.at < len(p.text) {
		err = p.unexpected("the end")
	}
	return v, err
}

func (p *parser) unexpected(wanted string) error {
	if p.at >= len(p.text) {
		return malformed("The input string ended unexpectedly.")
	}
	return malformed("Expected %s, but found %.20q.", wanted, p.text[p.at:])
}

func (p *parser) accept(token string) bool {
	p.at = skipSpace(p.text, p.at)
	if !strings.HasPrefix(p.text[p.at:], token) {
		return false
	}
	p.at += len(token)
	return true
}

func (p *parser) value(depth int) (Value, error) {
	switch {
	case p.accept(`"`):
		text, err := p.string()
		return Value{Kind: String, Text: text}, err
	case p.accept("{"):
		return p.container(Object, "}", depth+1)
	case p.accept("["):
		return p.container(Array, "]", depth+1)
	case p.accept("true"):
		return BoolOf(true), nil
	case p.accept("false"):
		return BoolOf(false), nil
	case p.accept("null"):
		return Value{}, nil
	}
	text, err := p.number()
	return Value{Kind: Number, Text: text}, err
}

func (p *parser) container(kind Kind, closing string, depth int) (Value, error) {
	if depth > MostDepth {
		return Value{}, errDepth
	}
	v := Value{Kind: kind}
	for first := true; !p.accept(closing); first = false {
		if !first && !p.accept(",") {
			return v, p.unexpected("a comma or " + closing)
		}
		if kind == Object {
			key, err := p.key()
			if err != nil {
				return v, err
			}
			if p.builds {
				v.Keys = append(v.Keys, key)
			}
		}
		item, err := p.value(depth)
		if err != nil {
			return v, err
		}
		if p.builds {
			v.Items = append(v.Items, item)
		}
	}
	for i := 1; i < len(v.Keys); i++ {
		if compareKeys(v.Keys[i-1], v.Keys[i]) >= 0 {
			return ObjectOf(v.Keys, v.Items), nil
		}
	}
	return v, nil
}

func (p *parser) key() (string, error) {
	if !p.accept(`"`) {
		return "", p.unexpected("a key")
	}
	key, err := p.string()
	if err == nil && !p.accept(":") {
		err = p.unexpected("a colon")
	}
	return key, err
}

// string reads on from an opening quote.
func (p *parser) string() (string, error) {
	for start := p.at - 1; p.at < len(p.text); {
		size := 1
		switch c := p.text[p.at]; {
		case c == '"':
			if p.at++; !p.builds {
				return "", nil
			}
			return Unquote(p.text[start:p.at])
		case c < ' ':
			return "", malformed("Character with value 0x%02x must be escaped.", c)
		case c == '\\':
			if _, size = escapeAt(p.text[p.at:]); size == 0 {
				return "", errEscape
			}
		}
		p.at += size
	}
	return "", p.unexpected("a quote")
}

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
