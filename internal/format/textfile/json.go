package textfile

import (
	"bytes"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// A column is kept as JSON if it has more members in all, as one whose keys are data does, or is deeper.
const mostMembers, deepestStruct = 256, 16

// startJSON tells the framing from the first object, and passes over an array's opening.
func (s *Survey) startJSON(c *chunker) error {
	if err := c.want(sampleBytes); err != nil {
		return err
	}
	text, dialect := bytes.TrimLeft(c.text, " \t\r\n"), s.File.Text
	dialect.Framing, dialect.Quote = inLines, ""
	if len(text) > 0 && text[0] == '[' {
		dialect.Framing = inArray
		c.skip(len(c.text) - len(text) + 1)
		return nil
	}
	first, err := (&jsonScanner{chunk: &chunk{text: text}}).skip()
	if (err == nil || len(bytes.TrimSpace(text[:firstLine(text)])) == 1) && firstLine(text) < len(first) {
		dialect.Framing = inValues
	}
	return nil
}

func keyName(key []byte) string {
	if len(key) == 0 {
		return "column0"
	}
	return strings.ReplaceAll(string(key), "\x00", "\ufffd")
}

// jsonObserver adds a chunk's objects to a tree of profiles.
type jsonObserver struct {
	jsonScanner
	observer observer
	options  *Options
	objects  int
}

func (s *Survey) examineJSON(c *chunk, t *tally) error {
	o := &jsonObserver{jsonScanner: jsonScanner{chunk: c, framing: s.File.Text.Framing}, options: s.Options}
	o.observer = observer{rules: newRules(s.File.Text), chunk: c}
	return o.rows(func() error {
		t.rows++
		return o.object(&t.root)
	})
}

func (o *jsonObserver) object(p *profile) error {
	o.objects++
	object, next, isRow := o.objects, 0, o.depth == 0
	return o.items('}', func() error {
		key, err := o.key()
		if err != nil {
			return err
		}
		var m *profile
		if next < len(p.members) && p.members[next].name == string(key) {
			m = p.members[next]
		} else if m = p.byName[string(key)]; m == nil {
			m = p.member(keyName(key))
		}
		if m.object == 0 && isRow {
			m.given = o.options.given(m.name)
		} else if m.object == 0 && p.given != nil {
			m.given = &types.Type{ID: types.JSON}
			if i := types.Find(p.given.Fields, m.name); i >= 0 {
				m.given = &p.given.Fields[i].Type
			}
		}
		switch repeated := m.object == object; {
		case repeated && (isRow || p.given != nil):
			return badRow("Rename or remove one of them. Columns match whatever their letter case.", "the key %s is in one object twice", show(key))
		case isRow && len(p.members) > mostColumns:
			return errTooWide
		case repeated || !isRow && p.given == nil && len(p.members) > mostMembers:
			p.traits |= irregular
		}
		m.object, next = object, next+1
		return o.value(m)
	})
}

func (o *jsonObserver) value(p *profile) (err error) {
	first := o.peek()
	nested := first == '{' || first == '['
	if nested && p.given == nil && o.depth > deepestStruct {
		p.traits |= irregular
	}
	var text []byte
	switch kind := isDate | isTime; {
	case p.has(irregular) || p.given != nil && (p.given.ID == types.Varchar || p.given.ID == types.JSON):
		_, err = o.skip()
	case first == '{' && (p.given == nil || p.given.ID == types.Struct):
		p.traits |= isObject
		err = o.object(p)
	case first == '[' && (p.given == nil || p.given.ID == types.List):
		if p.traits |= isArray; p.element == nil {
			if p.element = (&profile{name: p.name}); p.given != nil {
				p.element.given = &p.given.Fields[0].Type
			}
		}
		err = o.items(']', func() error { return o.value(p.element) })
	case nested:
		if text, err = o.skip(); err == nil {
			err = cannotTake(p, show(text))
		}
	case first == '"':
		if text, err = o.quoted(); err == nil {
			if p.traits |= inQuotes; len(trim(text)) == 0 {
				p.traits |= isWord
			}
			err = o.observer.observe(p, text, kind)
		}
	default:
		if text, kind, err = o.bare(); kind != 0 {
			p.traits |= bare | notComma | kind
			err = o.observer.observe(p, text, kind)
		}
	}
	return err
}

// readJSON adds a chunk's rows to a batch.
func (b *batcher) readJSON(c *chunk) error {
	s := &jsonScanner{chunk: c, framing: b.Framing}
	return s.rows(func() error {
		if err := s.readObject(b.root); err != nil {
			return err
		}
		return b.endRow()
	})
}

// readObject adds a row to each member of a column.
func (s *jsonScanner) readObject(c *column) error {
	err := s.items('}', func() error {
		key, err := s.key()
		if err != nil {
			return err
		}
		m, known := c.byKey[string(key)]
		if !known {
			if i := types.Find(c.Fields, keyName(key)); i >= 0 {
				m = c.members[i]
			}
			if len(c.byKey) < 4*mostColumns {
				c.byKey[string(key)] = m
			}
		}
		if m == nil || m.Len > c.Len {
			_, err = s.skip()
			return err
		}
		return s.readValue(m)
	})
	for _, m := range c.members {
		if m.Len == c.Len {
			m.AddNull()
		}
	}
	return err
}

func (s *jsonScanner) readValue(c *column) (err error) {
	var text []byte
	switch first := s.peek(); {
	case first == 'n':
		_, _, err = s.bare()
		c.AddNull()
		return err
	case first == '{' && c.ID == types.Struct:
		err = s.readObject(c)
		c.EndValue()
		return err
	case first == '[' && c.ID == types.List:
		err = s.items(']', func() error { return s.readValue(c.members[0]) })
		c.EndValue()
		return err
	case first == '"' && c.ID != types.JSON:
		text, err = s.quoted()
	default:
		text, err = s.skip()
	}
	if err != nil {
		return err
	}
	return c.add(text)
}
