// Package ducksql reads as much of DuckDB's SQL as Weft needs to pass it on safely: its tokens, and
// where it names relations. DuckDB is given the tokens spelled anew, with no comments and one kind
// of quotes, so it cannot cut the text otherwise than Weft did.
package ducksql

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// Kind is a kind of token.
type Kind int

// The kinds. A Mark is one character of punctuation or of an operator, and Raw is SQL of Weft's own.
const (
	Word Kind = iota + 1
	Quoted
	String
	Number
	Param
	Mark
	Raw
)

// Token is a piece of a statement.
type Token struct {
	Kind Kind
	// Text has no quotes or escapes. That of a Param is its number, or empty for a question mark.
	Text string
	// Start and End count bytes from 0, and Position characters from 1.
	Start, End, Position int
	// Glued means that nothing parts it from the token before.
	Glued bool
}

// Is reports whether t is one of some marks, or of some words that are given in lower case.
func (t Token) Is(texts ...string) bool {
	return (t.Kind == Word || t.Kind == Mark) && slices.Contains(texts, types.FoldName(t.Text))
}

// IsName reports whether t could name something. DuckDB takes a string for a table's name.
func (t Token) IsName() bool {
	return t.Kind == Quoted || t.Kind == String || t.Kind == Word && !t.Is(reserved...)
}

var reserved = strings.Fields(`all analyse analyze and any array as asc both case cast check collate column constraint create default
	desc describe distinct do else end except false fetch for foreign from group having in intersect into lambda lateral leading limit
	not null offset on only or order pivot pivot_longer pivot_wider primary qualify references returning select show some summarize
	table then to trailing true union unique unpivot using when where window with`)

// Tokens are a statement, or a part of one.
type Tokens []Token

// Words makes tokens of keywords and marks.
func Words(texts ...string) Tokens {
	tokens := make(Tokens, len(texts))
	for i, text := range texts {
		tokens[i] = Token{Kind: Word, Text: text}
		if len(text) == 1 && !inWord(rune(text[0])) {
			tokens[i].Kind = Mark
		}
	}
	return tokens
}

// At returns the zero Token if i is out of range.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Skip returns the index after these words if they come at i, and otherwise i.
func (ts Tokens) Skip(i int, words ...string) int {
	for n, word := range words {
		if !ts.At(i + n).Is(word) {
			return i
		}
	}
	return i + len(words)
}

// Find returns the index of the first of some words or marks from i on that is outside all
// brackets, or of the bracket that closes around i, or else len(ts).
func (ts Tokens) Find(i int, texts ...string) int {
	for depth := 0; i < len(ts); i++ {
		switch t := ts[i]; {
		case depth == 0 && t.Is(texts...) && (t.Kind == Mark || !ts.At(i-1).Is(".")):
			return i
		case t.Is("(", "[", "{"):
			depth++
		case t.Is(")", "]", "}"):
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(ts)
}

// Has reports whether any token is one of some words.
func (ts Tokens) Has(words ...string) bool {
	return slices.ContainsFunc(ts, func(t Token) bool { return t.Is(words...) })
}

// Name reads the dotted name at i, and returns its parts and the index after it.
func (ts Tokens) Name(i int) (parts []string, end int) {
	for end = i; ; end++ {
		t := ts.At(end)
		if t.Kind != Word && t.Kind != Quoted && t.Kind != String {
			return parts, max(i, end-1)
		}
		if parts, end = append(parts, t.Text), end+1; !ts.At(end).Is(".") {
			return parts, end
		}
	}
}

// Spell writes the tokens as text.
func (ts Tokens) Spell() string {
	var out strings.Builder
	for i, t := range ts {
		if i > 0 && !staysGlued(ts[i-1], t) {
			out.WriteByte(' ')
		}
		switch {
		case t.Kind == String:
			out.WriteString(types.QuoteText(t.Text))
		// DuckDB could take a part of such a word for a space or for a dollar quote.
		case t.Kind == Quoted, t.Kind == Word && strings.ContainsFunc(t.Text, func(r rune) bool { return r == '$' || r > '~' }):
			out.WriteString(types.QuoteName(t.Text))
		case t.Kind == Param && t.Text == "":
			out.WriteByte('?')
		case t.Kind == Param:
			out.WriteString("$" + t.Text)
		default:
			out.WriteString(t.Text)
		}
	}
	return out.String()
}

// staysGlued keeps together an operator's characters, a number's parts, and x'1f'.
func staysGlued(before, t Token) bool {
	switch {
	case !t.Glued || before.Kind == Raw || before.Is("$") || t.Is("$"):
		return false
	case t.Kind == String && before.Is("x", "b", "n"):
		return !strings.Contains(t.Text, `\`)
	}
	return before.Kind == Mark || t.Kind == Mark
}
