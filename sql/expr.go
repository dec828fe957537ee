package sql

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// exprPrefix makes a statement of an expression, since pg_query parses nothing smaller.
const exprPrefix = "SELECT "

// ParseExpr parses exactly one expression that came in a string. An error has its position in
// the message, not in Position, which is for the client's own text.
func ParseExpr(text string) (*pg.Node, error) {
	tokens, err := scanArgument(text)
	if err != nil {
		return nil, inString(err)
	}
	expr, err := parseExpr(text, tokens)
	if err != nil {
		return nil, inString(err)
	}
	return expr, nil
}

// ParseList parses expressions that came in a string, separated by commas, each with an optional
// alias. Errors are placed as ParseExpr's are.
func ParseList(text string) ([]Target, error) {
	tokens, err := scanArgument(text)
	if err != nil {
		return nil, inString(err)
	}
	targets, err := parseTargets(text, tokens)
	if err != nil {
		return nil, inString(err)
	}
	return targets, nil
}

func scanArgument(text string) ([]token, error) {
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 0 {
		return nil, errs.New(errs.Syntax, "expected an expression, but the string is empty")
	}
	return tokens, checkDepth(tokens)
}

func inString(err error) error {
	failure := errs.From(err)
	if failure.Position > 0 {
		failure.Message = fmt.Sprintf("%s, at character %d of the string", failure.Message, failure.Position)
	}
	return failure.At(0)
}

func parseExpr(text string, tokens []token) (*pg.Node, error) {
	if i := find(tokens, func(t token) bool { return t.kind == comma }); i < len(tokens) {
		return nil, unexpected(tokens[i]).WithHint("Write one expression here.")
	}
	targets, err := parseTargets(text, tokens)
	if err != nil {
		return nil, err
	}
	if targets[0].Alias != "" {
		last := len(tokens) - 1
		if tokens[last-1].kind == pg.Token_AS {
			last--
		}
		return nil, unexpected(tokens[last])
	}
	return targets[0].Expr, nil
}

func parseTargets(text string, tokens []token) ([]Target, error) {
	for _, t := range tokens {
		switch t.kind {
		case semicolon:
			return nil, unexpected(t)
		case pg.Token_PARAM:
			return nil, errs.New(errs.UndefinedParameter, "parameter %s cannot be used here", t.text).
				WithHint("Write the value itself.").At(t.position)
		}
	}
	if first := tokens[0]; first.kind == pg.Token_ALL || first.kind == pg.Token_DISTINCT {
		return nil, unexpected(first)
	}
	tree, err := parseOne(exprPrefix+span(text, tokens), tokens[0].position-len(exprPrefix))
	if err != nil {
		return nil, err
	}
	list := tree.GetSelectStmt().GetTargetList()
	if len(list) == 0 || !pgtree.Equal(tree, pgtree.Select(list)) {
		return nil, unexpected(firstClause(tokens)).WithHint("Only expressions are allowed here, not clauses.")
	}
	targets := make([]Target, len(list))
	for i, entry := range list {
		target := entry.GetResTarget()
		if fields := target.Val.GetColumnRef().GetFields(); len(fields) > 0 && pgtree.LastName(fields) == "" {
			return nil, errs.New(errs.Syntax, `"*" is not an expression`).WithHint("Name the columns.").
				At(Position(Key{text: span(text, tokens), Position: tokens[0].position}, entry))
		}
		targets[i] = Target{Expr: target.Val, Alias: target.Name}
	}
	return targets, nil
}

// firstClause finds the keyword at which a select list ends.
func firstClause(tokens []token) token {
	previous := pg.Token_NUL
	i := find(tokens, func(t token) bool {
		partOfExpr := previous == pg.Token_DISTINCT || previous == pg.Token_WITHIN || previous == pg.Token_AS
		previous = t.kind
		switch t.kind {
		case pg.Token_FROM, pg.Token_WHERE, pg.Token_GROUP_P, pg.Token_HAVING, pg.Token_WINDOW, pg.Token_ORDER,
			pg.Token_LIMIT, pg.Token_OFFSET, pg.Token_FETCH, pg.Token_FOR, pg.Token_INTO,
			pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
			return !partOfExpr
		}
		return false
	})
	return tokens[i%len(tokens)]
}

func unexpected(t token) *errs.Error {
	return errs.New(errs.Syntax, `syntax error at or near "%s"`, t.text).At(t.position)
}
