package sql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// maxDepth bounds a statement's nesting. pg_query recurses in C with no guard, so a tree that is
// deep enough would end the process.
const maxDepth = 1000

// level measures what lies between a pair of brackets, or between CASE and END.
//
// A list, an AND and an OR are flat, so each starts a new item. Within an item any operator or
// keyword may add a level above all that the item holds. JOIN and the set operations stack up
// across items.
type level struct {
	isCase bool
	// inBetween means that the next AND belongs to a BETWEEN.
	inBetween bool

	stacked, operators, inner, deepestItem int
}

func (l *level) depth() int { return 1 + l.stacked + max(l.deepestItem, l.operators+l.inner) }

func (l *level) endItem() {
	l.deepestItem = max(l.deepestItem, l.operators+l.inner)
	l.operators, l.inner = 0, 0
}

func (l *level) count(kind pg.Token) {
	switch kind {
	case pg.Token_IDENT, pg.Token_SCONST, pg.Token_ICONST, pg.Token_FCONST, pg.Token_PARAM, dot:
	case pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT, pg.Token_JOIN:
		l.stacked++
		l.endItem()
	case pg.Token_BETWEEN:
		l.inBetween = true
		l.operators++
	case pg.Token_AND:
		if !l.inBetween {
			l.endItem()
		}
		l.inBetween = false
	case comma, pg.Token_OR, pg.Token_WHEN:
		l.endItem()
	default:
		l.operators++
	}
}

// checkDepth refuses tokens that could parse to a tree deeper than maxDepth.
func checkDepth(tokens []token) error {
	levels := []level{{}}
	top := func() *level { return &levels[len(levels)-1] }
	leave := func() {
		if len(levels) > 1 {
			depth := top().depth()
			levels = levels[:len(levels)-1]
			top().inner = max(top().inner, depth)
		}
	}
	for i, t := range tokens {
		switch {
		case i > 0 && t.keyword != pg.KeywordKind_NO_KEYWORD && (tokens[i-1].kind == dot || tokens[i-1].kind == pg.Token_AS) &&
			t.kind != pg.Token_CASE:
			// Here a keyword may be a mere name.
		case t.kind == openParen, t.kind == openBracket, t.kind == pg.Token_CASE:
			levels = append(levels, level{isCase: t.kind == pg.Token_CASE})
		case t.kind == closeParen, t.kind == closeBracket:
			for top().isCase {
				leave()
			}
			leave()
		case t.kind == pg.Token_END_P && top().isCase:
			leave()
		default:
			top().count(t.kind)
		}
		if len(levels)-1+top().depth() > maxDepth {
			return tooDeep().At(t.position)
		}
	}
	return nil
}

var duckKinds = map[string]pg.Token{
	"(": openParen, ")": closeParen, "[": openBracket, "]": closeBracket, "{": openBracket, "}": closeBracket, ",": comma,
	"case": pg.Token_CASE, "when": pg.Token_WHEN, "end": pg.Token_END_P, "between": pg.Token_BETWEEN, "and": pg.Token_AND, "or": pg.Token_OR,
	"union": pg.Token_UNION, "intersect": pg.Token_INTERSECT, "except": pg.Token_EXCEPT, "join": pg.Token_JOIN,
	"as": pg.Token_AS, "not": pg.Token_NOT,
}

// asPostgres gives DuckDB's tokens the kinds that checkDepth tells apart. A word that does not
// follow a mark may be an operator, and so is a dot, which can chain calls.
func asPostgres(tokens ducksql.Tokens) []token {
	converted := make([]token, len(tokens))
	for i, t := range tokens {
		before := tokens.At(i - 1)
		kind, known := duckKinds[types.FoldName(t.Text)]
		switch {
		case t.Kind != ducksql.Word && t.Kind != ducksql.Mark, t.Kind == ducksql.Word && before.Is(".", "as") && kind != pg.Token_CASE:
			kind = pg.Token_IDENT
		case known:
		case t.Kind == ducksql.Word && before.Kind == ducksql.Mark && !before.Is(")", "]"):
			kind = pg.Token_IDENT
		default:
			kind = pg.Token_Op
		}
		converted[i] = token{kind: kind, position: t.Position}
	}
	return converted
}

func tooDeep() *errs.Error {
	return errs.New(errs.TooComplex, "the statement is nested more than %d levels deep", maxDepth).
		WithHint("Shorten the chain of operators, joins, unions or parentheses; IN and VALUES take long lists.")
}
