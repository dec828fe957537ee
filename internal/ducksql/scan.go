package ducksql

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
)

var (
	number      = regexp.MustCompile(`^[0-9]+(_[0-9]+)*(\.([0-9]+(_[0-9]+)*)?)?([eE][+-]?[0-9]+)?`)
	parameter   = regexp.MustCompile(`^(\$[0-9]+|\?[0-9]*)`)
	dollarQuote = regexp.MustCompile(`^\$([\pL_][\pL_0-9]*)?\$`)
)

// Split cuts a message, which must be UTF-8, into statements. None of them is empty.
func Split(text string) ([]Tokens, error) {
	var statements []Tokens
	var current Tokens
	for start, position := 0, 1; start < len(text); {
		t, length, err := next(text[start:])
		if err != nil {
			return nil, err.At(position)
		}
		before := current.At(len(current) - 1)
		t.Start, t.End, t.Position, t.Glued = start, start+length, position, before.End == start
		switch {
		case t.Kind == 0:
		case t.Is(";"):
			if len(current) > 0 {
				statements, current = append(statements, current), nil
			}
		case t.Kind == String && before.Kind == String && strings.ContainsAny(text[before.End:start], "\r\n"):
			// A string goes on in one that starts on a later line.
			before.Text, before.End = before.Text+t.Text, t.End
			current[len(current)-1] = before
		default:
			current = append(current, t)
		}
		start, position = t.End, position+utf8.RuneCountInString(text[start:t.End])
	}
	if len(current) > 0 {
		statements = append(statements, current)
	}
	return statements, nil
}

// next reads the token at the start of text. A space or a comment has no Kind.
func next(text string) (t Token, length int, err *errs.Error) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case isSpace(first):
		return t, size, nil
	case strings.HasPrefix(text, "--"):
		return t, lengthUntil(text, func(r rune) bool { return r == '\n' || r == '\r' }), nil
	case strings.HasPrefix(text, "/*"):
		length, err = commentLength(text)
		return t, length, err
	case first == '\'':
		return quoted(String, text)
	case first == '"', first == '`':
		return quoted(Quoted, text)
	case strings.HasPrefix(text, "e'"), strings.HasPrefix(text, "E'"):
		return escaped(text)
	case '0' <= first && first <= '9':
		digits := number.FindString(text)
		return Token{Kind: Number, Text: digits}, len(digits), nil
	case first == '$', first == '?':
		return afterDollar(text)
	case inWord(first):
		length = lengthUntil(text, func(r rune) bool { return !inWord(r) })
		return Token{Kind: Word, Text: text[:length]}, length, nil
	}
	return Token{Kind: Mark, Text: text[:size]}, size, nil
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func inWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && !isSpace(r)
}

func lengthUntil(text string, ends func(rune) bool) int {
	if i := strings.IndexFunc(text, ends); i >= 0 {
		return i
	}
	return len(text)
}

// unterminated does not quote the text, which may be a password.
func unterminated(what string) *errs.Error { return errs.New(errs.Syntax, "unterminated %s", what) }

func commentLength(text string) (int, *errs.Error) {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1, nil
			}
		}
	}
	return 0, unterminated("/* comment")
}

// quotedLength measures from a quote to its match, or gives 0. A quote stands for itself if it is
// doubled, and with backslashes so does whatever follows one.
func quotedLength(text string, backslashes bool) int {
	for i := 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\', text[i] == text[0] && i+1 < len(text) && text[i+1] == text[0]:
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return 0
}

func quoted(kind Kind, text string) (Token, int, *errs.Error) {
	length, quote := quotedLength(text, false), text[:1]
	if length == 0 {
		return Token{}, 0, unterminated("quotes")
	}
	return Token{Kind: kind, Text: strings.ReplaceAll(text[1:length-1], quote+quote, quote)}, length, nil
}

// escaped reads E'…', whose escapes DuckDB has from PostgreSQL.
func escaped(text string) (Token, int, *errs.Error) {
	length := 1 + quotedLength(text[1:], true)
	if length == 1 {
		return Token{}, 0, unterminated("quotes")
	}
	parsed, err := pg.Parse("SELECT " + text[:length])
	if err != nil {
		return Token{}, 0, errs.New(errs.InvalidEscapeSequence, "invalid escape in a string")
	}
	value := parsed.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Val
	return Token{Kind: String, Text: value.GetAConst().GetSval().GetSval()}, length, nil
}

func afterDollar(text string) (Token, int, *errs.Error) {
	if param := parameter.FindString(text); param != "" {
		return Token{Kind: Param, Text: param[1:]}, len(param), nil
	}
	quote := dollarQuote.FindString(text)
	if quote == "" {
		return Token{Kind: Mark, Text: "$"}, 1, nil
	}
	value, _, closed := strings.Cut(text[len(quote):], quote)
	if !closed {
		return Token{}, 0, unterminated("dollar quotes")
	}
	return Token{Kind: String, Text: value}, len(value) + 2*len(quote), nil
}
