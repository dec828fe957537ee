package doc

import (
	"iter"
	"strings"
)

// Raw is the text of a value with no space around it. Its parts are found without building a tree or
// checking the rest. The parts of a jsonb's text are themselves jsonb's text.
type Raw string

// RawOf trims a document.
func RawOf(text string) Raw {
	end := len(text)
	for end > 0 && text[end-1] <= ' ' {
		end--
	}
	return Raw(text[min(skipSpace(text, 0), end):end])
}

// Kind tells the type by its first character.
func (r Raw) Kind() Kind {
	if r == "" {
		return Null
	}
	switch r[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// Text is a string's characters, nil for null, and any other value as it is written.
func (r Raw) Text() (any, error) {
	switch r.Kind() {
	case Null:
		return nil, nil
	case String:
		return Unquote(string(r))
	}
	return string(r), nil
}

// Is reports whether the value is a string of just these characters.
func (r Raw) Is(text string) bool {
	if len(r) < len(text)+2 || r[0] != '"' {
		return false
	}
	// An escape makes the spelling longer, so one of the same length matches only if it has none.
	if len(r) == len(text)+2 {
		return string(r[1:len(r)-1]) == text && strings.IndexByte(text, '\\') < 0
	}
	if strings.IndexByte(string(r), '\\') < 0 {
		return false
	}
	own, err := Unquote(string(r))
	return err == nil && own == text
}

// Items yields an object's keys, still quoted, with their values, or an array's elements with no keys.
func (r Raw) Items() iter.Seq2[Raw, Raw] {
	return func(yield func(key, value Raw) bool) {
		text, kind := string(r), r.Kind()
		if kind.IsScalar() {
			return
		}
		for at := skipSpace(text, 1); at < len(text)-1; {
			var key Raw
			if kind == Object {
				end := skipString(text, at)
				key, at = r[at:end], skipMark(text, end)
			}
			end := skipValue(text, at)
			if !yield(key, r[at:end]) {
				return
			}
			at = skipMark(text, end)
		}
	}
}

// Len counts the items.
func (r Raw) Len() (n int) {
	for range r.Items() {
		n++
	}
	return n
}

// Member is the value of a key, or "" if there is none. Unless keys are known to be unique, the last counts.
func (r Raw) Member(name string, unique bool) (found Raw) {
	if r.Kind() != Object {
		return ""
	}
	for key, value := range r.Items() {
		if key.Is(name) {
			if found = value; unique {
				break
			}
		}
	}
	return found
}

// Element counts from 0, or from the end if the index is negative. It is "" if there is none.
func (r Raw) Element(index int) Raw {
	if r.Kind() != Array {
		return ""
	}
	if index < 0 {
		index += r.Len()
	}
	for _, value := range r.Items() {
		if index == 0 {
			return value
		}
		index--
	}
	return ""
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}

// skipMark passes a comma or a colon, and the space around it.
func skipMark(text string, at int) int {
	return skipSpace(text, min(skipSpace(text, at)+1, len(text)))
}

func skipString(text string, at int) int {
	for at++; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(text)
}

func skipValue(text string, at int) int {
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = skipString(text, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return at
			}
		case ',', ' ', '\n', '\t', '\r':
			if depth == 0 {
				return at
			}
		}
	}
	return at
}

// CheckDepth refuses a document that is nested more than mostDepth levels deep.
func (r Raw) CheckDepth() error {
	for at, depth := 0, 0; at < len(r); at++ {
		switch r[at] {
		case '"':
			at = skipString(string(r), at) - 1
		case '{', '[':
			if depth++; depth > mostDepth {
				return errDepth
			}
		case '}', ']':
			depth--
		}
	}
	return nil
}
