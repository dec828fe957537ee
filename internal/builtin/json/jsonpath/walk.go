package jsonpath

import (
	"errors"
	"slices"
	"strconv"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
)

// The SQLSTATEs of a document that does not suit a path.
const (
	badSubscript   = "22033"
	notNumeric     = "22036"
	notSingle      = "22038"
	arrayNotFound  = "22039"
	memberNotFound = "2203A"
	numberNotFound = "2203B"
	objectNotFound = "2203C"
)

// IsMismatch reports whether an error comes of the document's values, so that a condition takes it for
// unknown, and a silent function for the end of its results.
func IsMismatch(err error) bool { return err != nil && errs.From(err).Code[:2] == "22" }

// Input is a document with the values of variables.
type Input struct {
	Root, Variables doc.Value
	// Bytes is the size of their text, to which the work that a path may do is proportioned.
	Bytes int
}

// Query returns the items that the path gives, and with an error those that came before it.
func (p *Path) Query(in Input) ([]doc.Value, error) { return p.start(in).all(p.first, in.Root, false) }

// Exists reports whether the path gives any item.
func (p *Path) Exists(in Input) (bool, error) { return p.start(in).exists(p.first, in.Root) }

// Match is the result of a path that is a condition, and nil if that is unknown.
func Match(items []doc.Value) (any, error) {
	if len(items) != 1 || items[0].Kind != doc.Bool && items[0].Kind != doc.Null {
		return nil, errs.New(notSingle, "single boolean result is expected")
	}
	if items[0].Kind == doc.Null {
		return nil, nil
	}
	return items[0].Text == "true", nil
}

type run struct {
	Input
	lax       bool
	stepsLeft int
}

// walker is a run, with what depends on the place in the path.
type walker struct {
	*run
	current *doc.Value
	last    int
	// lenient passes over a value of the wrong shape, as lax mode and all that follows .** do.
	lenient bool
}

func (p *Path) start(in Input) walker {
	return walker{run: &run{Input: in, lax: !p.strict, stepsLeft: 1<<20 + 32*in.Bytes}, lenient: !p.strict}
}

type sink func(doc.Value) error

// all collects results. With open set, lax mode replaces an array by its elements.
func (w walker) all(n *node, v doc.Value, open bool) (items []doc.Value, err error) {
	err = w.walk(n, v, func(item doc.Value) error {
		if open && w.lax && item.Kind == doc.Array {
			items, w.stepsLeft = append(items, item.Items...), w.stepsLeft-len(item.Items)
		} else {
			items = append(items, item)
		}
		return nil
	})
	return items, err
}

var errFound = errors.New("found")

// exists stops at the first item, but strict mode must go on to see any error.
func (w walker) exists(n *node, v doc.Value) (bool, error) {
	if !w.lax {
		items, err := w.all(n, v, false)
		return len(items) > 0, err
	}
	err := w.walk(n, v, func(doc.Value) error { return errFound })
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

func each(items []doc.Value, visit sink) error {
	for _, item := range items {
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func (w walker) spend() error {
	if w.stepsLeft--; w.stepsLeft < 0 {
		return errs.New(errs.LimitExceeded, "the jsonpath takes too many steps").WithHint("Use fewer wildcards.")
	}
	return nil
}

func (w walker) walk(n *node, v doc.Value, emit sink) error {
	if err := w.spend(); err != nil {
		return err
	}
	if n == nil {
		return emit(v)
	}
	opensArrays := n.op == opKey || n.op == ".*" || n.op == "?" || n.op == opMethod && n.text != "type" && n.text != "size"
	if w.lax && opensArrays && v.Kind == doc.Array {
		return each(v.Items, func(item doc.Value) error { return w.step(n, item, emit) })
	}
	return w.step(n, v, emit)
}

func (w walker) misshapen(code, format string, args ...any) error {
	if w.lenient {
		return nil
	}
	return errs.New(code, format, args...)
}

func (w walker) step(n *node, v doc.Value, emit sink) error {
	w.lenient = w.lenient || n.op == ".**"
	next := func(item doc.Value) error { return w.walk(n.next, item, emit) }
	switch n.op {
	case opLiteral:
		return next(n.value)
	case "$":
		return next(w.Root)
	case "@":
		return next(*w.current)
	case "last":
		return next(integer(w.last))
	case opVariable:
		if at, found := w.Variables.Find(n.text); found {
			return next(w.Variables.Items[at])
		}
		return errs.New(errs.UndefinedObject, "could not find jsonpath variable %q", n.text)
	case opKey:
		if at, found := v.Find(n.text); found {
			return next(v.Items[at])
		}
		return w.misshapen(memberNotFound, "JSON %s does not contain key %q", v.Kind, n.text)
	case ".*":
		if v.Kind == doc.Object {
			return each(v.Items, next)
		}
		return w.misshapen(objectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
	case "[*]", opIndexes:
		return w.elements(n, v, next)
	case ".**":
		return descend(n.levels, 0, v, next)
	case "?":
		inner := w
		inner.current = &v
		if result, err := inner.test(n.args[0], v); err != nil || result != yes {
			return err
		}
		return next(v)
	case opMethod:
		return w.method(n.text, v, next)
	}
	if !n.isTest() {
		return w.arithmetic(n, v, next)
	}
	result, err := w.test(n, v)
	switch {
	case err != nil:
		return err
	case result == unknown:
		return next(doc.Value{})
	}
	return next(doc.BoolOf(result == yes))
}

func integer(n int) doc.Value { return doc.Value{Kind: doc.Number, Text: strconv.Itoa(n)} }

// descend visits the values at some levels. The last level alone stands for the scalars below the top.
func descend(levels [2]int, level int, v doc.Value, visit sink) error {
	if level >= levels[0] || levels == [2]int{lastLevel, lastLevel} && level > 0 && v.Kind.IsScalar() {
		if err := visit(v); err != nil {
			return err
		}
	}
	if level == levels[1] {
		return nil
	}
	return each(v.Items, func(item doc.Value) error { return descend(levels, level+1, item, visit) })
}

func (w walker) elements(n *node, v doc.Value, next sink) error {
	items := v.Items
	if v.Kind != doc.Array {
		if !w.lax {
			return w.misshapen(arrayNotFound, "jsonpath array accessor can only be applied to an array")
		}
		items = []doc.Value{v}
	}
	if n.op == "[*]" {
		return each(items, next)
	}
	w.last = len(items) - 1
	for pair := range slices.Chunk(n.args, 2) {
		from, err := w.index(pair[0], v)
		to := from
		if err == nil && pair[1] != nil {
			to, err = w.index(pair[1], v)
		}
		if err == nil && (from < 0 || from > to || to > w.last) {
			err = w.misshapen(badSubscript, "jsonpath array subscript is out of bounds")
		}
		if from, to = max(from, 0), min(to, w.last); err == nil && from <= to {
			err = each(items[from:to+1], next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
