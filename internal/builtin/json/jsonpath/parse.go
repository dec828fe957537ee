package jsonpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/regex"
)

// parser keeps its first error, and after that sees only the end of the text.
type parser struct {
	tokens              []token
	err                 error
	filters, subscripts int
}

func parse(text string) (*Path, error) {
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 1 {
		return nil, errs.New(errs.InvalidText, "invalid input syntax for type jsonpath: %q", text)
	}
	p := &parser{tokens: tokens}
	path := &Path{strict: !p.accept("lax") && p.accept("strict")}
	path.first = p.operation(0)
	p.require(p.tokens[0].kind == end)
	return path, p.err
}

func (p *parser) fail(err error) {
	if p.err == nil && err != nil {
		p.err, p.tokens = err, p.tokens[len(p.tokens)-1:]
	}
}

func (p *parser) require(holds bool) {
	if !holds {
		p.fail(errs.New(errs.Syntax, "invalid jsonpath syntax at or near %q", p.tokens[0].text))
	}
}

// accept passes a mark, or the words of a keyword in any case.
func (p *parser) accept(phrase string) bool {
	words := strings.Split(phrase, " ")
	for i, text := range words {
		if t := p.tokens[i]; t.kind != mark && t.kind != word || !strings.EqualFold(t.text, text) {
			return false
		}
	}
	p.tokens = p.tokens[len(words):]
	return true
}

func (p *parser) take(kinds ...tokenKind) token {
	t := p.tokens[0]
	if p.require(slices.Contains(kinds, t.kind)); p.err == nil {
		p.tokens = p.tokens[1:]
	}
	return t
}

// as checks that a node is a condition, or that it is not.
func (p *parser) as(condition bool, n *node) *node {
	p.require(condition == (n.isTest() && n.next == nil))
	return n
}

func (p *parser) enclosed(condition bool) *node {
	p.require(p.accept("("))
	n := p.as(condition, p.operation(0))
	p.require(p.accept(")"))
	return n
}

func (p *parser) operation(rank int) *node {
	if rank == signRank {
		return p.signed()
	}
	left := p.operation(rank + 1)
	if rank == comparisonRank && p.accept("like_regex") {
		return p.likeRegex(p.as(false, left))
	}
	for {
		i := slices.IndexFunc(ranks[rank], p.accept)
		if i < 0 {
			return left
		}
		op, joinsConditions := ranks[rank][i], rank < comparisonRank
		p.require(op != "starts with" || p.tokens[0].kind == quoted || p.tokens[0].kind == variable)
		left = &node{op: op, args: []*node{p.as(joinsConditions, left), p.as(joinsConditions, p.operation(rank+1))}}
	}
}

func (p *parser) likeRegex(subject *node) *node {
	pattern, flags := p.take(quoted).text, ""
	if p.accept("flag") {
		flags = p.take(quoted).text
	}
	n := &node{op: "like_regex", args: []*node{subject, {op: opLiteral, value: doc.Value{Kind: doc.String, Text: pattern}}}}
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	for flag := range strings.SplitSeq("ismxq", "") {
		if has(flag) {
			n.text += flag
		}
	}
	p.require(strings.Trim(flags, n.text) == "")
	if has("x") && !has("q") {
		p.fail(errs.New(errs.FeatureNotSupported, `the flag "x" of like_regex is not supported`))
	}
	options := regex.Options{IgnoreCase: has("i"), Literal: has("q")}
	if !options.Literal {
		options.StopAtNewline, options.AnchorAtNewline = !has("s"), has("m")
	}
	var err error
	n.pattern, err = regex.Compile(pattern, options)
	p.fail(err)
	return n
}

func (p *parser) signed() *node {
	signs := []string{"+", "-"}
	i := slices.IndexFunc(signs, p.accept)
	if i < 0 {
		return p.chain()
	}
	operand := p.as(false, p.signed())
	if operand.value.Kind != doc.Number || operand.next != nil {
		return &node{op: opSign, text: signs[i], args: []*node{operand}}
	}
	operand.value = numberOf(unary[signs[i]](numeric.MustParse(operand.value.Text)))
	return operand
}

func (p *parser) chain() *node {
	switch {
	case p.accept("!"):
		if p.accept("exists") {
			return &node{op: "!", args: []*node{{op: "exists", args: []*node{p.enclosed(false)}}}}
		}
		return &node{op: "!", args: []*node{p.enclosed(true)}}
	case p.accept("exists"):
		return &node{op: "exists", args: []*node{p.enclosed(false)}}
	}
	first := p.primary()
	if p.accept("is unknown") {
		return &node{op: "is unknown", args: []*node{p.as(true, first)}}
	}
	for last := first; last != nil; last = last.next {
		if last.next == nil {
			last.next = p.accessor()
		}
	}
	return first
}

func (p *parser) primary() *node {
	switch {
	case p.accept("("):
		n := p.operation(0)
		p.require(p.accept(")"))
		return n
	case p.accept("$"):
		return &node{op: "$"}
	case p.accept("@"):
		p.require(p.filters > 0)
		return &node{op: "@"}
	case p.accept("last"):
		p.require(p.subscripts > 0)
		return &node{op: "last"}
	}
	t, n := p.take(word, number, quoted, variable), &node{op: opLiteral}
	switch t.kind {
	case variable:
		return &node{op: opVariable, text: t.text}
	case quoted:
		n.value = doc.Value{Kind: doc.String, Text: t.text}
	case number:
		value, err := numeric.Parse(t.text)
		if p.fail(err); err == nil {
			n.value = numberOf(value)
		}
	case word:
		if t.text != "null" {
			p.require(t.text == "true" || t.text == "false")
			n.value = doc.BoolOf(t.text == "true")
		}
	}
	return n
}

// accessor is nil if there is none.
func (p *parser) accessor() *node {
	switch {
	case p.accept("?"):
		p.filters++
		defer func() { p.filters-- }()
		return &node{op: "?", args: []*node{p.enclosed(true)}}
	case p.accept("[ * ]"):
		return &node{op: "[*]"}
	case p.accept("["):
		return p.indexes()
	case p.accept(". *"):
		return &node{op: ".*"}
	case p.accept(". **"):
		return p.descent()
	case !p.accept("."):
		return nil
	}
	name := p.take(word, quoted)
	if name.kind == quoted || !p.accept("(") {
		return &node{op: opKey, text: name.text}
	}
	method := strings.ToLower(name.text)
	if method == "datetime" || method == "keyvalue" {
		p.fail(errs.New(errs.FeatureNotSupported, "the jsonpath method %s() is not supported", method).
			WithHint("Cast the text that #>> gives, or use jsonb_each."))
	}
	p.require((unary[method] != nil || method == "type" || method == "size" || method == "double") && p.accept(")"))
	return &node{op: opMethod, text: method}
}

func (p *parser) indexes() *node {
	n := &node{op: opIndexes}
	p.subscripts++
	for more := true; more; more = p.accept(",") {
		if n.args = append(n.args, p.as(false, p.operation(0)), nil); p.accept("to") {
			n.args[len(n.args)-1] = p.as(false, p.operation(0))
		}
	}
	p.subscripts--
	p.require(p.accept("]"))
	return n
}

func (p *parser) descent() *node {
	n := &node{op: ".**", levels: [2]int{0, lastLevel}}
	if p.accept("{") {
		n.levels[0] = p.level()
		if n.levels[1] = n.levels[0]; p.accept("to") {
			n.levels[1] = p.level()
		}
		p.require(p.accept("}"))
	}
	return n
}

func (p *parser) level() int {
	if p.accept("last") {
		return lastLevel
	}
	level, err := strconv.ParseInt(p.take(number).text, 10, 32)
	p.require(err == nil)
	return int(level)
}
