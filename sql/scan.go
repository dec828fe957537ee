package sql

import (
	"errors"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/weftdb/weft/internal/errs"
)

// The scanner names punctuation by its code.
const (
	openParen    = pg.Token_ASCII_40
	closeParen   = pg.Token_ASCII_41
	comma        = pg.Token_ASCII_44
	dot          = pg.Token_ASCII_46
	semicolon    = pg.Token_ASCII_59
	openBracket  = pg.Token_ASCII_91
	closeBracket = pg.Token_ASCII_93
)

type token struct {
	kind    pg.Token
	keyword pg.KeywordKind
	text    string
	// start counts bytes from 0, and position characters from 1.
	start, position int
}

func (t token) end() int { return t.start + len(t.text) }

// is reports whether t is a word, unquoted and in any case.
func (t token) is(word string) bool {
	return len(t.text) == len(word) && strings.EqualFold(t.text, word)
}

// isWord reports whether t is an identifier or a keyword.
func (t token) isWord() bool {
	return t.kind == pg.Token_IDENT || t.keyword != pg.KeywordKind_NO_KEYWORD
}

// scan returns the tokens of text, less its comments.
func scan(text string) ([]token, error) { return scanAt(text, 1) }

func scanAt(text string, position int) ([]token, error) {
	if err := checkEncoding(text); err != nil {
		return nil, err
	}
	scanned, err := pg.Scan(text)
	if err != nil {
		return nil, syntaxError(err, position)
	}
	tokens := make([]token, 0, len(scanned.Tokens))
	counted := 0
	for i, t := range scanned.Tokens {
		if t.Token == pg.Token_SQL_COMMENT || t.Token == pg.Token_C_COMMENT {
			continue
		}
		// The scanner misplaces the end of some quoted tokens, so the next token's start is used.
		start, end := int(t.Start), len(text)
		if i+1 < len(scanned.Tokens) {
			end = int(scanned.Tokens[i+1].Start)
		}
		position += utf8.RuneCountInString(text[counted:start])
		counted = start
		// To DuckDB this is a quote, after which it would take the text of a string for SQL.
		if t.Token == pg.Token_Op && strings.Contains(text[start:end], "`") {
			return nil, errs.New(errs.Syntax, "syntax error at or near \"`\"").WithHint("Put a name in double quotes.").At(position)
		}
		tokens = append(tokens, token{t.Token, t.KeywordKind, strings.TrimRight(text[start:end], " \t\n\r\f\v"), start, position})
	}
	return tokens, nil
}

func checkEncoding(text string) error {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return nil
	}
	position := 0
	for i, r := range text {
		position++
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return errs.New(errs.InvalidEncoding, `invalid byte sequence for encoding "UTF8": 0x%02x`, text[i]).
				WithHint("Send SQL as UTF-8, with no NUL characters.").At(position)
		}
	}
	return nil
}

// syntaxError places pg_query's error, given the position of the text that it read.
func syntaxError(err error, position int) *errs.Error {
	var parsing *parser.Error
	if !errors.As(err, &parsing) {
		return errs.New(errs.Syntax, "cannot parse the statement: %w", err)
	}
	failure := errs.New(errs.Syntax, "%s", strings.ToValidUTF8(parsing.Message, "?"))
	if parsing.Cursorpos > 0 {
		failure.Position = position + parsing.Cursorpos - 1
	}
	return failure
}

// split cuts tokens at each separator that is outside all brackets. Parts may be empty.
func split(tokens []token, separator pg.Token) [][]token {
	var parts [][]token
	for {
		i := find(tokens, func(t token) bool { return t.kind == separator })
		parts = append(parts, tokens[:i])
		if i == len(tokens) {
			return parts
		}
		tokens = tokens[i+1:]
	}
}

// find returns the index of the first match that is outside all brackets, or len(tokens).
func find(tokens []token, matches func(token) bool) int {
	depth := 0
	for i, t := range tokens {
		if depth == 0 && (i == 0 || tokens[i-1].kind != dot) && matches(t) {
			return i
		}
		switch t.kind {
		case openParen, openBracket:
			depth++
		case closeParen, closeBracket:
			depth--
		}
	}
	return len(tokens)
}

// span is the text from the first token to the last.
func span(text string, tokens []token) string {
	return text[tokens[0].start:tokens[len(tokens)-1].end()]
}
