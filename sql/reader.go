package sql

import (
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// reader steps through the tokens of one of Weft's statements. The first error sticks and ends
// the input, so the grammar reads straight through.
type reader struct {
	text   string
	tokens []token
	next   int
	// usage is the statement's form, for the hint of a syntax error.
	usage string
	err   error
}

func (r *reader) rest() []token {
	if r.err != nil {
		return nil
	}
	return r.tokens[r.next:]
}

// peek returns the next token, or the zero token at the end.
func (r *reader) peek() token {
	if rest := r.rest(); len(rest) > 0 {
		return rest[0]
	}
	return token{}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// expected fails at the next token.
func (r *reader) expected(what string) {
	last := r.tokens[len(r.tokens)-1]
	failure := errs.New(errs.Syntax, "syntax error at end of input").At(last.position + utf8.RuneCountInString(last.text))
	if len(r.rest()) > 0 {
		failure = unexpected(r.peek())
	}
	failure.Message += ": expected " + what
	r.fail(failure.WithHint("The form is: %s", r.usage))
}

// sees reports whether these words or marks come next.
func (r *reader) sees(words ...string) bool {
	rest := r.rest()
	for i, word := range words {
		if i >= len(rest) || !rest[i].is(word) {
			return false
		}
	}
	return true
}

func (r *reader) accept(words ...string) bool {
	if !r.sees(words...) {
		return false
	}
	r.next += len(words)
	return true
}

func (r *reader) expect(words ...string) {
	for _, word := range words {
		if !r.accept(word) {
			r.expected(strings.Join(words, " "))
		}
	}
}

// label reads an identifier or any keyword.
func (r *reader) label(what string) string {
	t := r.peek()
	if !t.isWord() {
		r.expected(what)
		return ""
	}
	r.next++
	name := types.FoldName(t.text)
	if strings.HasPrefix(t.text, `"`) {
		name = strings.ReplaceAll(t.text[1:len(t.text)-1], `""`, `"`)
	}
	if len(name) > types.MostNameBytes {
		r.fail(errs.New(errs.NameTooLong, `the name "%s" is longer than %d bytes`, name, types.MostNameBytes).
			WithHint("Choose a shorter name.").At(t.position))
	}
	return name
}

// name reads [[weft.]schema.]name.
func (r *reader) name() manifest.Name {
	first := r.peek()
	if first.keyword == pg.KeywordKind_RESERVED_KEYWORD || first.keyword == pg.KeywordKind_TYPE_FUNC_NAME_KEYWORD {
		r.expected("a dataset's name")
	}
	name := manifest.Name{Name: r.label("a dataset's name")}
	if r.accept(".") {
		name = manifest.Name{Schema: name.Name, Name: r.label("a dataset's name")}
	}
	if r.accept(".") {
		if name.Schema != Database {
			r.fail(errs.New(errs.FeatureNotSupported, `cross-database references are not implemented: "%s"`, name.Schema).
				WithHint("The database is named %s.", Database).At(first.position))
		}
		name = manifest.Name{Schema: name.Name, Name: r.label("a dataset's name")}
	}
	return name
}

// literal reads a string in any of PostgreSQL's ways of quoting.
func (r *reader) literal(what string) string {
	t := r.peek()
	if t.kind != pg.Token_SCONST && t.kind != pg.Token_USCONST {
		r.expected(what)
		return ""
	}
	r.next++
	expr, err := parseExpr(r.text, []token{t})
	r.fail(err)
	return expr.GetAConst().GetSval().GetSval()
}

// value reads a string, a number or a word, as text.
func (r *reader) value(what string) string {
	sign := ""
	if r.accept("-") {
		sign = "-"
	}
	switch t := r.peek(); {
	case t.kind == pg.Token_ICONST, t.kind == pg.Token_FCONST:
		r.next++
		return sign + strings.ReplaceAll(t.text, "_", "")
	case sign != "":
		r.expected("a number")
		return ""
	case t.kind == pg.Token_SCONST, t.kind == pg.Token_USCONST:
		return r.literal(what)
	}
	return r.label(what)
}
