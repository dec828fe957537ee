package number

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

func textCasts() []def.Function {
	list := []def.Function{
		def.Built("cast(text) numeric", func(c *def.Call) (def.Expr, error) {
			if text, known := c.Args[0].Text(); known {
				n, err := numeric.Parse(text)
				return exactConstant(n), err
			}
			return def.Held(def.Held(c.Args[0], textType), numericType), nil
		}),
		def.Built("cast(numeric) text", func(c *def.Call) (def.Expr, error) {
			e := c.Args[0]
			// DuckDB shows no 0 before the point of such a decimal.
			if e.Type.ID == types.Decimal && e.Type.Precision == e.Type.Scale {
				e = def.Held(e, numericType)
			}
			return def.Held(e, textType), nil
		}),
		input("bool", parseBool, func(b bool, t types.Type) def.Expr { return def.Expr{Node: pgtree.Bool(b), Type: t} }),
		def.SQL("cast(bool) text", "CAST($1 AS text)"),
	}
	for _, name := range append([]string{"oid"}, integerNames...) {
		list = append(list, input(name, parseInteger, integerConstant), def.SQL(withType(name, "cast(T) text"), "CAST($1 AS text)"))
	}
	for _, name := range floatNames {
		t := def.Type(name)
		list = append(list, input(name, parseFloat, floatConstant), def.Go(withType(name, "cast(T) text"), func(args []any) (any, error) {
			return string(pgvalue.AppendText(nil, t, args[0], nil)), nil
		}))
	}
	return list
}

// input defines the cast of text to a type. A constant is read at once.
func input[T any](name string, parse func(string, types.Type) (T, error), constant func(T, types.Type) def.Expr) def.Function {
	t := def.Type(name)
	return def.Go("cast(text) "+name, func(args []any) (any, error) {
		value, err := parse(args[0].(string), t)
		if f, isFloat := any(value).(float64); isFloat && t.ID == types.Float {
			return float32(f), err
		}
		return value, err
	}).Unless(func(c *def.Call) (def.Expr, error) {
		text, known := c.Args[0].Text()
		if !known {
			return def.Expr{}, nil
		}
		value, err := parse(text, t)
		return constant(value, t), err
	})
}

// refusal explains what strconv found.
func refusal(err error, text string, t types.Type) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errs.New(errs.NumericOutOfRange, `value "%s" is out of range for type %s`, text, pgtypes.Shown(t))
	}
	return errs.New(errs.InvalidText, `invalid input syntax for type %s: "%s"`, pgtypes.Shown(t), text)
}

func parseInteger(text string, t types.Type) (int64, error) {
	n, err := strconv.ParseInt(strings.Trim(text, types.Spaces), 10, bitsOf(t))
	if t.As == "oid" {
		if n < math.MinInt32 || n > math.MaxUint32 {
			err = strconv.ErrRange
		}
		n &= math.MaxUint32
	}
	return n, refusal(err, text, t)
}

func parseFloat(text string, t types.Type) (float64, error) {
	plain := strings.ToLower(strings.Trim(text, types.Spaces))
	exponentMark := "e"
	switch {
	case plain == "-nan" || plain == "+nan":
		return math.NaN(), nil
	case strings.Contains(plain, "_"):
		return 0, refusal(strconv.ErrSyntax, text, t)
	case strings.Contains(plain, "x"):
		if exponentMark = "p"; !strings.Contains(plain, "p") {
			plain += "p0"
		}
	}
	f, err := strconv.ParseFloat(plain, bitsOf(t))
	if mantissa, _, _ := strings.Cut(plain, exponentMark); err == nil && f == 0 && strings.Trim(mantissa, "+-0.x") != "" {
		err = strconv.ErrRange
	}
	return f, refusal(err, text, t)
}

// parseBool takes any start of a word that only one word has.
func parseBool(text string, t types.Type) (bool, error) {
	word := strings.ToLower(strings.Trim(text, types.Spaces))
	for i, whole := range [...]string{"true", "false", "yes", "no", "on", "off", "1", "0"} {
		if word != "" && word != "o" && strings.HasPrefix(whole, word) {
			return i%2 == 0, nil
		}
	}
	return false, refusal(strconv.ErrSyntax, text, t)
}
