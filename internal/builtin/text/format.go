package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
)

func formats() []def.Function {
	ofTexts := def.Go("format_texts(text, text[]) text", format)
	build := func(c *def.Call) (def.Expr, error) {
		texts, err := outputs(c, c.Args[1:])
		return compose.Duck(ofTexts.DuckName(), textType, c.Args[0], compose.Duck("list_value", pgtypes.ArrayOf(textType), texts...)), err
	}
	return []def.Function{ofTexts, def.Built("format(text) text", build), def.Built("format(text, variadic any) text", build)}
}

// formatter reads specifiers of the form %[position$][-][width]type, where the width may be * or *position$.
type formatter struct {
	rest   string
	values []any
	// used is the position of the last value that was taken.
	used int
}

func format(args []any) (any, error) {
	f := formatter{rest: args[0].(string), values: args[1].([]any)}
	var out strings.Builder
	for {
		plain, rest, more := strings.Cut(f.rest, "%")
		if out.WriteString(plain); !more {
			return out.String(), nil
		}
		f.rest = rest
		field, err := f.field()
		if err != nil {
			return nil, err
		}
		if out.WriteString(field); out.Len() > mostBytes {
			return nil, errTooLong
		}
	}
}

func badFormat(reason string) error {
	return errs.New(errs.InvalidParameter, "%s", reason).WithHint(`Write %%s, %%I or %%L for a value, and %%%% for a percent sign.`)
}

var errFormatNumber = errs.New(errs.NumericOutOfRange, "number is out of range")

func (f *formatter) eat(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

// number is -1 if there are no digits.
func (f *formatter) number() (int, error) {
	digits := f.rest[:len(f.rest)-len(strings.TrimLeft(f.rest, "0123456789"))]
	if digits == "" {
		return -1, nil
	}
	f.eat(digits)
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0, errFormatNumber
	}
	return int(n), nil
}

// take returns the value at a position, or the next for -1.
func (f *formatter) take(position int) (any, error) {
	if position == 0 {
		return nil, badFormat("format specifies argument 0, but arguments are numbered from 1")
	}
	if f.used++; position > 0 {
		f.used = position
	}
	if f.used > len(f.values) {
		return nil, badFormat("too few arguments for format()")
	}
	return f.values[f.used-1], nil
}

func (f *formatter) field() (string, error) {
	if f.eat("%") {
		return "%", nil
	}
	position, err := f.number()
	width := 0
	if position >= 0 && !f.eat("$") {
		position, width = -1, position
	} else if err == nil {
		width, err = f.width()
	}
	if err != nil {
		return "", err
	}
	s, err := f.value(position)
	missing := max(width, -width) - inCharacters.length(s)
	switch {
	case err != nil || missing <= 0:
		return s, err
	case missing > mostBytes:
		return "", errTooLong
	case width < 0:
		return s + strings.Repeat(" ", missing), nil
	}
	return strings.Repeat(" ", missing) + s, nil
}

// width is negative for a field that is padded on the right.
func (f *formatter) width() (width int, err error) {
	left := false
	for f.eat("-") {
		left = true
	}
	if f.eat("*") {
		width, err = f.widthFromValue()
	} else if width, err = f.number(); width < 0 {
		width = 0
	}
	if left {
		return min(width, -width), err
	}
	return width, err
}

func (f *formatter) widthFromValue() (int, error) {
	position, err := f.number()
	if err != nil {
		return 0, err
	}
	if position >= 0 && !f.eat("$") {
		return 0, badFormat(`width argument position must be ended by "$"`)
	}
	value, err := f.take(position)
	if value == nil {
		return 0, err
	}
	width, err := strconv.Atoi(strings.TrimSpace(value.(string)))
	if err != nil {
		return 0, errs.New(errs.InvalidText, `invalid input syntax for type integer: "%s"`, value)
	}
	if width > math.MaxInt32 || width <= math.MinInt32 {
		return 0, errFormatNumber
	}
	return width, nil
}

func (f *formatter) value(position int) (string, error) {
	if f.rest == "" {
		return "", badFormat("unterminated format() type specifier")
	}
	letter := f.rest[:inCharacters.offset(f.rest, 1)]
	if f.eat(letter); !strings.Contains("sIL", letter) {
		return "", badFormat(`unrecognized format() type specifier "` + letter + `"`)
	}
	value, err := f.take(position)
	s, _ := value.(string)
	switch {
	case err != nil || letter == "s":
		return s, err
	case letter == "L" && value == nil:
		return "NULL", nil
	case letter == "L":
		return quoteLiteral(s), nil
	case value == nil:
		return "", errs.New(errs.NullNotAllowed, "null values cannot be formatted as an SQL identifier")
	}
	return quoteIdent(s), nil
}
