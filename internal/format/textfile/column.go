package textfile

import (
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// column turns text into the values of one type.
type column struct {
	types.Type
	*format.Column
	convert converter
	// field is its place in the file's rows, or -1.
	field  int
	isText bool
	// members are a struct's, or a list's element.
	members []*column
	byKey   map[string]*column
}

func (r *rules) newColumn(t types.Type, stored manifest.TextColumn, into *format.Column) *column {
	c := &column{Type: t, Column: into, convert: r.converter(t, spellingNamed(stored.Spelling)), isText: t.ID == types.Varchar}
	places := map[string]int{}
	for i, member := range stored.Members {
		places[types.FoldName(member.Name)] = i + 1
	}
	for i, f := range t.Fields {
		var member manifest.TextColumn
		field := places[types.FoldName(f.Name)] - 1
		if t.ID == types.List && stored.Element != nil {
			member = *stored.Element
		} else if field >= 0 {
			member = stored.Members[field]
		}
		m := r.newColumn(f.Type, member, into.Children[i])
		m.field, c.members = field, append(c.members, m)
	}
	if t.ID == types.Struct {
		c.byKey = map[string]*column{}
	}
	return c
}

func (c *column) add(text []byte) error {
	if !c.isText {
		if text = trim(text); len(text) == 0 {
			c.AddNull()
			return nil
		}
	}
	var ok bool
	if c.Values, ok = c.convert(c.Values, text); !ok {
		return badRow("", "%s cannot be read as %s", show(text), c.Type)
	}
	c.EndValue()
	return nil
}
