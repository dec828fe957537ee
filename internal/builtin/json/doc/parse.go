package doc

import (
	"slices"
	"strings"
	"sync"

	"github.com/weftdb/weft/internal/errs"
)

// mostDepth bounds nesting, and with it every recursion over a document, DuckDB's included.
const mostDepth = 1000

var errDepth = errs.New(errs.TooComplex, "JSON is nested more than %d levels deep", mostDepth)

func malformed(detail string, args ...any) error {
	return errs.New(errs.InvalidText, "invalid input syntax for type json").WithDetail(detail, args...)
}

// Parse reads a document as jsonb.
func Parse(text string) (Value, error) {
	p := parsers.Get().(*parser)
	*p = parser{text: text, builds: true, keys: p.keys[:0], items: p.items[:0]}
	v, err := p.document()
	if len(text) <= mostPooledBytes {
		parsers.Put(p)
	}
	return v, err
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// mostPooledBytes keeps an idle parser from holding on to a large document.
const mostPooledBytes = 1 << 16

// Check reports whether a text may be stored as json, which asks nothing of its numbers and escapes but their form.
func Check(text string) error {
	_, err := (&parser{text: text}).document()
	return err
}

type parser struct {
	text      string
	at, grown int
	builds    bool
	// keys and items are those of the containers that are open.
	keys  []string
	items []Value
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
	if p.at == len(p.text) || p.text[p.at] != token[0] || len(token) > 1 && !strings.HasPrefix(p.text[p.at:], token) {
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
	if depth > mostDepth {
		return Value{}, errDepth
	}
	v, firstKey, firstItem := Value{Kind: kind}, len(p.keys), len(p.items)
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
				p.keys = append(p.keys, key)
			}
		}
		item, err := p.value(depth)
		if err != nil {
			return v, err
		}
		if p.builds {
			p.items = append(p.items, item)
		}
	}
	keys, items := p.keys[firstKey:], p.items[firstItem:]
	if p.keys, p.items = p.keys[:firstKey], p.items[:firstItem]; kind == Object {
		return ObjectOf(keys, items), nil
	}
	v.Items = slices.Clone(items)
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
