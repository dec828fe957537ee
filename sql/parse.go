package sql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
)

// Parse splits a message into statements and parses them all. An error's position counts the
// characters of the whole message.
func Parse(text string) ([]Statement, error) {
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	var statements []Statement
	for _, part := range split(tokens, semicolon) {
		if len(part) == 0 {
			continue
		}
		if err := checkDepth(part); err != nil {
			return nil, err
		}
		s := Statement{Text: span(text, part), Position: part[0].position}
		if s.Command, err = parseCommand(&reader{text: text, tokens: part}); err != nil {
			return nil, err
		}
		if s.Command == nil {
			if s.Tree, err = parseOne(s.Text, s.Position); err != nil {
				return nil, err
			}
		}
		statements = append(statements, s)
	}
	return statements, nil
}

// parseOne parses a single statement whose depth has been checked.
func parseOne(text string, position int) (*pg.Node, error) {
	parsed, err := pg.Parse(text)
	if err != nil {
		return nil, syntaxError(err, position)
	}
	if len(parsed.Stmts) != 1 {
		return nil, errs.New(errs.Syntax, "expected one statement, but found %d", len(parsed.Stmts)).At(position)
	}
	return parsed.Stmts[0].Stmt, nil
}
