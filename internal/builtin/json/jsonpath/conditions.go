package jsonpath

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/regex"
)

// truth is ordered so that AND is the least of two, and OR the greatest.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (w walker) test(n *node, v doc.Value) (truth, error) {
	result, err := w.decide(n, v)
	if IsMismatch(err) {
		return unknown, nil
	}
	return result, err
}

func (w walker) decide(n *node, v doc.Value) (truth, error) {
	switch n.op {
	case "exists":
		found, err := w.exists(n.args[0], v)
		return truthOf(found), err
	case "!":
		result, err := w.test(n.args[0], v)
		return yes - result, err
	case "is unknown":
		result, err := w.test(n.args[0], v)
		return truthOf(result == unknown), err
	case "&&", "||":
		left, err := w.test(n.args[0], v)
		if err != nil || left == truthOf(n.op == "||") {
			return left, err
		}
		right, err := w.test(n.args[1], v)
		if n.op == "&&" {
			return min(left, right), err
		}
		return max(left, right), err
	}
	return w.anyPair(n, v)
}

// anyPair is true if some pair of items passes. In strict mode, no pair may be unknown.
func (w walker) anyPair(n *node, v doc.Value) (truth, error) {
	lefts, err := w.all(n.args[0], v, true)
	if err != nil {
		return unknown, err
	}
	rights, err := w.all(n.args[1], v, n.op != "starts with")
	if err != nil {
		return unknown, err
	}
	overall := no
	for _, left := range lefts {
		for _, right := range rights {
			if err := w.spend(); err != nil {
				return unknown, err
			}
			result, err := n.compare(left, right)
			if err != nil || result == yes && w.lax || result == unknown && !w.lax {
				return result, err
			}
			overall = max(overall, result)
		}
	}
	return overall, nil
}

func (n *node) compare(a, b doc.Value) (truth, error) {
	switch matches := n.op == "like_regex" || n.op == "starts with"; {
	case matches && (a.Kind != doc.String || b.Kind != doc.String):
		return unknown, nil
	case n.op == "starts with":
		return truthOf(strings.HasPrefix(a.Text, b.Text)), nil
	case matches:
		result := no
		err := n.pattern.Each(a.Text, 0, false, func([]regex.Span) bool {
			result = yes
			return false
		})
		return result, err
	case a.Kind != b.Kind && (a.Kind == doc.Null || b.Kind == doc.Null):
		return truthOf(n.op == "!="), nil
	case a.Kind != b.Kind || !a.Kind.IsScalar():
		return unknown, nil
	}
	order := doc.CompareScalars(a, b)
	if n.op == "!=" {
		return truthOf(order != 0), nil
	}
	return truthOf(strings.Contains(n.op, [...]string{"<", "=", ">"}[order+1])), nil
}
