package sql

import (
	"regexp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Parse splits a message into statements and parses them all. An error's position counts the
// characters of the whole message.
func Parse(text string) ([]Statement, error) { return ParseAt(text, 1) }

// ParseAt is Parse for a part of a message, given the position of its first character.
func ParseAt(text string, position int) ([]Statement, error) {
	statements, err := parseAll(text, position)
	if errs.Has(err, errs.Syntax) {
		return nil, HideSecrets(errs.From(err), text)
	}
	return statements, err
}

var (
	mayHoldSecret = regexp.MustCompile(`(?i)\b(password|secret|(create|alter)\s+(user|role|group))\b`)
	quotedToken   = regexp.MustCompile(`(?s)( at or near)? ".*`)
)

// HideSecrets keeps a syntax error from quoting a text that may hold a password or a key.
func HideSecrets(failure *errs.Error, text string) *errs.Error {
	if !mayHoldSecret.MatchString(text) {
		return failure
	}
	return errs.New(failure.Code, "%s", quotedToken.ReplaceAllString(failure.Message, "")).
		WithHint("%s", failure.Hint).At(failure.Position)
}

// SplitForDuck splits a message in DuckDB's dialect, which PostgreSQL's scanner may not take.
func SplitForDuck(text string) ([]ducksql.Tokens, error) {
	if err := checkEncoding(text); err != nil {
		return nil, err
	}
	statements, err := ducksql.Split(text)
	for _, tokens := range statements {
		if err := checkDepth(asPostgres(tokens)); err != nil {
			return nil, err
		}
	}
	return statements, err
}

func parseAll(text string, position int) ([]Statement, error) {
	tokens, err := scanAt(text, position)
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
			if s.Tree, err = parseStandard(s.Text, part); err != nil {
				return nil, err
			}
		}
		statements = append(statements, s)
	}
	return statements, nil
}

// insteadOf has what does the work of some of DuckDB's statements, by their first word.
var insteadOf = map[string]string{
	"describe":  `Use \d name in psql, query information_schema.columns`,
	"summarize": "Use SELECT * FROM dataset_summary('name')",
}

// parseStandard parses a statement of PostgreSQL's. Its grammar keeps FORMAT JSON for the JSON functions, so
// among the options of COPY that name is masked, in a way that moves no position.
func parseStandard(text string, tokens []token) (*pg.Node, error) {
	const name, mask = "format", "forma_"
	masked := false
	if tokens[0].is("copy") {
		for i := find(tokens, func(t token) bool { return t.is("to") || t.is("from") }); i+2 < len(tokens); i++ {
			if (tokens[i].kind == openParen || tokens[i].kind == comma) && tokens[i+1].is(name) && tokens[i+2].is("json") {
				at := tokens[i+1].start - tokens[0].start
				text, masked = text[:at]+mask+text[at+len(mask):], true
			}
		}
	}
	tree, err := parseOne(text, tokens[0].position)
	if hint := insteadOf[types.FoldName(tokens[0].text)]; err != nil && hint != "" {
		return nil, errs.From(err).WithHint("%s, or SET weft.dialect = duckdb.", hint)
	}
	for _, option := range tree.GetCopyStmt().GetOptions() {
		if option := option.GetDefElem(); masked && option.Defname == mask {
			option.Defname = name
		}
	}
	return tree, err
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
