package number

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
)

func formats() []def.Function {
	format := func(name string, spell func(picture, any) (string, error)) def.Function {
		return def.Go("to_char("+name+", text) text", func(args []any) (any, error) {
			p, err := pictureOf(args[1].(string))
			if err != nil || len(p.items) == 0 {
				return "", err
			}
			return spell(*p, args[0])
		})
	}
	return []def.Function{
		format("numeric", func(p picture, v any) (string, error) { return p.exact(numeric.MustParse(v.(string))) }),
		format("int8", func(p picture, v any) (string, error) { return p.exact(numeric.FromInt(v.(int64))) }),
		format("int4", func(p picture, v any) (string, error) {
			if p.scientific {
				return p.float(float64(v.(int64)), 64)
			}
			return p.exact(numeric.FromInt(v.(int64)))
		}),
		format("float8", func(p picture, v any) (string, error) { return p.float(v.(float64), 64) }),
		format("float4", func(p picture, v any) (string, error) { return p.float(float64(v.(float32)), 32) }),
		def.Go("to_number(text, text) numeric", func(args []any) (any, error) {
			p, err := pictureOf(args[1].(string))
			if err != nil || args[1] == "" {
				return nil, err
			}
			n, err := p.read(args[0].(string))
			return n.String(), err
		}),
	}
}

func (p picture) exact(n number) (string, error) {
	switch {
	case p.roman && !n.IsFinite():
		return "", errs.New(errs.FeatureNotSupported, "cannot convert %s to integer", n)
	case p.roman:
		whole, fits := n.Int()
		if !fits || !holds(integerType, whole) {
			return "", errIntegerRange
		}
		return p.romanText(float64(whole)), nil
	case p.scientific && !n.IsFinite():
		return p.unwritable(), nil
	case p.scientific:
		exponent := 0
		if n.Sign() != 0 {
			exponent = n.Digits() - n.Scale() - 1
		}
		return signed(fmt.Sprintf("%se%+03d", n.Shift(-exponent).Round(p.fraction, numeric.HalfAway), exponent)), nil
	}
	return p.fill(n.Shift(p.shift).Round(p.fraction, numeric.HalfAway).String())
}

func (p picture) float(f float64, size int) (string, error) {
	special, sure := math.IsNaN(f) || math.IsInf(f, 0), floatDigits
	switch {
	case p.roman:
		return p.romanText(math.RoundToEven(f)), nil
	case p.scientific && special:
		return p.unwritable(), nil
	case p.scientific:
		return signed(strconv.FormatFloat(f, 'e', p.fraction, 64)), nil
	}
	if size == 32 {
		f, sure = float64(float32(f)*float32(math.Pow10(p.shift))), 6
	} else {
		f *= math.Pow10(p.shift)
	}
	spell := func(fraction int) string {
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return numeric.FromFloat(f, size).String()
		}
		return strconv.FormatFloat(f, 'f', fraction, 64)
	}
	p.fraction = max(0, min(p.fraction, sure-len(strings.TrimPrefix(spell(0), "-"))))
	return p.fill(spell(p.fraction))
}

func signed(text string) string {
	if text[0] == '-' {
		return text
	}
	return " " + text
}

func (p picture) unwritable() string {
	return " " + strings.Repeat("#", p.whole) + "." + strings.Repeat("#", p.fraction+len("e+00"))
}

func (p picture) romanText(n float64) string {
	numerals := strings.Repeat("#", romanWidth)
	if n >= 1 && n < 4000 {
		numerals = ""
		values := [...]float64{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
		for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
			for ; n >= values[i]; n -= values[i] {
				numerals += letters
			}
		}
	}
	w := writer{picture: picture{items: p.items, trimmed: p.trimmed, roman: true}, digits: numerals}
	text, _ := w.run()
	return text
}
