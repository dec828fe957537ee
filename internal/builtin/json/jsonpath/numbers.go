package jsonpath

import (
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
)

var unary = map[string]func(numeric.Number) numeric.Number{
	"+":       func(n numeric.Number) numeric.Number { return n },
	"-":       numeric.Number.Neg,
	"abs":     numeric.Number.Abs,
	"floor":   func(n numeric.Number) numeric.Number { return n.Round(0, numeric.Floor) },
	"ceiling": func(n numeric.Number) numeric.Number { return n.Round(0, numeric.Ceiling) },
}

var binary = map[string]func(a, b numeric.Number) (numeric.Number, error){
	"+": numeric.Number.Add, "-": numeric.Number.Sub, "*": numeric.Number.Mul, "/": numeric.Number.Div, "%": numeric.Number.Mod,
}

func numberOf(n numeric.Number) doc.Value { return doc.Value{Kind: doc.Number, Text: n.String()} }

func isOneNumber(items []doc.Value) bool { return len(items) == 1 && items[0].Kind == doc.Number }

func (w walker) index(n *node, v doc.Value) (int, error) {
	items, err := w.all(n, v, false)
	if err != nil {
		return 0, err
	}
	if isOneNumber(items) {
		whole, _, _ := strings.Cut(items[0].Text, ".")
		if index, err := strconv.ParseInt(whole, 10, 32); err == nil {
			return int(index), nil
		}
	}
	return 0, errs.New(badSubscript, "jsonpath array subscript is not a single number within the range of integer")
}

func (w walker) arithmetic(n *node, v doc.Value, next sink) error {
	left, err := w.all(n.args[0], v, true)
	if err != nil {
		return err
	}
	if n.op == opSign {
		return each(left, func(item doc.Value) error {
			if item.Kind != doc.Number {
				return errs.New(numberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.text)
			}
			return next(numberOf(unary[n.text](numeric.MustParse(item.Text))))
		})
	}
	right, err := w.all(n.args[1], v, true)
	if err != nil {
		return err
	}
	if !isOneNumber(left) || !isOneNumber(right) {
		return errs.New(notSingle, "each operand of jsonpath operator %s must be a single numeric value", n.op)
	}
	result, err := binary[n.op](numeric.MustParse(left[0].Text), numeric.MustParse(right[0].Text))
	if err != nil {
		return err
	}
	return next(numberOf(result))
}

func (w walker) method(name string, v doc.Value, next sink) error {
	switch {
	case name == "type":
		return next(doc.Value{Kind: doc.String, Text: v.Kind.String()})
	case name == "size" && v.Kind == doc.Array:
		return next(integer(len(v.Items)))
	case name == "size" && w.lax:
		return next(integer(1))
	case name == "size":
		return w.misshapen(arrayNotFound, "jsonpath item method .size() can only be applied to an array")
	case name != "double" && v.Kind == doc.Number:
		return next(numberOf(unary[name](numeric.MustParse(v.Text))))
	case name == "double" && (v.Kind == doc.Number || v.Kind == doc.String):
		if double, valid := asDouble(v); valid {
			return next(double)
		}
	}
	return errs.New(notNumeric, "jsonpath item method .%s() cannot be applied to this %s", name, v.Kind)
}

// asDouble keeps all the digits of a number that is in range, but only a double's of a string.
func asDouble(v doc.Value) (doc.Value, bool) {
	n, err := numeric.Parse(v.Text)
	if err != nil || !n.IsFinite() {
		return v, false
	}
	double, err := n.Float(64)
	if err == nil && v.Kind == doc.String {
		v = numberOf(numeric.FromFloat(double, 64))
	}
	return v, err == nil
}
