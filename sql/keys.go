package sql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
)

func (r *reader) keys() (keys []Key) {
	for more := true; more; more = r.accept(",") {
		keys = append(keys, r.key())
	}
	return keys
}

func (r *reader) key() Key {
	tokens := r.rest()[:keyLength(r.rest())]
	if len(tokens) == 0 {
		r.expected("a column or an expression")
		return Key{}
	}
	r.next += len(tokens)
	expr, err := parseExpr(r.text, tokens)
	if startsWithWords := tokens[0].isWord() && tokens[min(1, len(tokens)-1)].isWord(); startsWithWords && errs.Has(err, errs.Syntax) && errs.From(err).Hint == "" {
		err = errs.From(err).WithHint("Put a name that has spaces or is a keyword in double quotes. The form is: %s", r.usage)
	}
	r.fail(err)
	key := Key{Exprs: []*pg.Node{expr}, text: span(r.text, tokens), Position: tokens[0].position}
	if row := expr.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		key.Exprs = row.Args
	}
	if r.accept("AS") {
		key.Alias = r.label("a name for the key")
	}
	return key
}

// keyLength counts the tokens up to the next comma, alias or clause. WITH also occurs in
// TIMESTAMP WITH TIME ZONE, and a column may be named summarize, so the token after decides.
func keyLength(tokens []token) int {
	for from := 0; ; from++ {
		from += find(tokens[from:], func(t token) bool {
			return t.kind == comma || t.kind == pg.Token_AS || t.kind == pg.Token_WITH || t.is("SUMMARIZE")
		})
		rest := &reader{tokens: tokens[from:]}
		if !rest.sees("WITH", "TIME") && (!rest.sees("SUMMARIZE") || rest.sees("SUMMARIZE", "BY")) {
			return from
		}
	}
}
