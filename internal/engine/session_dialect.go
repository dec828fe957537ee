package engine

import (
	"cmp"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/sql"
)

const (
	dialectSetting  = "weft.dialect"
	postgresDialect = "postgres"
	duckDialect     = "duckdb"

	postgresSyntaxHint = "This kind of statement has PostgreSQL's syntax in either dialect."
)

// speaksDuckDB reports whether the statement is to have DuckDB's meaning.
func (x *execution) speaksDuckDB() bool {
	return cmp.Or(x.statement.dialect, x.settings.Get(dialectSetting)) == duckDialect
}

// choosesDuckDB matches a message in which a SET may change the dialect part of the way through.
var choosesDuckDB = regexp.MustCompile(`(?i)weft"?\s*\.\s*"?dialect`)

// split cuts a message into statements. If all are sure to be PostgreSQL's, they are parsed now, so
// that none runs if one has a syntax error.
func (s *Session) split(text string) ([]*statement, error) {
	if s.settings.Get(dialectSetting) == postgresDialect && s.startSettings.Get(dialectSetting) == postgresDialect &&
		!choosesDuckDB.MatchString(text) {
		return readAsPostgres(text, 1)
	}
	parts, err := sql.SplitForDuck(text)
	if err != nil {
		return nil, err
	}
	statements := make([]*statement, len(parts))
	for i, tokens := range parts {
		first, last := tokens[0], tokens[len(tokens)-1]
		statements[i] = &statement{Statement: sql.Statement{Text: text[first.Start:last.End], Position: first.Position}, unread: tokens}
	}
	return statements, nil
}

func readAsPostgres(text string, position int) ([]*statement, error) {
	parsed, err := sql.ParseAt(text, position)
	statements := make([]*statement, len(parsed))
	for i, p := range parsed {
		if p.Tree != nil {
			spellSelectInto(p.Tree)
		}
		statements[i] = &statement{Statement: p, dialect: postgresDialect}
	}
	return statements, err
}

// read gives an unread statement the session's dialect. In DuckDB's, the statements that Weft
// carries out itself still go through PostgreSQL's parser.
func (s *Session) read(st *statement) (*statement, error) {
	tokens, dialect := st.unread, s.settings.Get(dialectSetting)
	asWritten := &statement{Statement: st.Statement, dialect: duckDialect, written: tokens}
	isDucks := dialect == duckDialect && !isWefts(tokens)
	if isDucks && !asksCatalog(tokens) {
		return asWritten, nil
	}
	statements, err := readAsPostgres(st.Text, st.Position)
	switch {
	case err != nil && isDucks:
		return asWritten, nil
	case err != nil && dialect == duckDialect && errs.From(err).Hint == "":
		return nil, errs.From(err).WithHint(postgresSyntaxHint)
	case err != nil:
		return nil, err
	case len(statements) != 1:
		return nil, errs.New(errs.Syntax, "cannot tell where the statement ends").WithHint("Send it by itself.").At(st.Position)
	}
	read := statements[0]
	if dialect == duckDialect && !isDucks && holdsQuery(read) {
		read.dialect = dialect
		return read, checkJoins(tokens)
	}
	return read, nil
}

// holdsQuery reports whether one of Weft's statements may have expressions, which then have the dialect's meaning.
func holdsQuery(st *statement) bool {
	switch st.Tree.GetNode().(type) {
	case nil, *pg.Node_CopyStmt, *pg.Node_DeclareCursorStmt, *pg.Node_PrepareStmt, *pg.Node_ViewStmt:
		return true
	}
	return false
}

// checkJoins refuses the kinds of join that PostgreSQL's parser would take for an alias and a plain join.
func checkJoins(tokens ducksql.Tokens) error {
	for i, t := range tokens {
		if t.Is("asof", "positional", "semi", "anti") && tokens.At(i+1).Is("join", "inner", "left", "right", "full") {
			return errs.New(errs.FeatureNotSupported, "%s JOIN is not supported in this statement", strings.ToUpper(t.Text)).
				WithHint(postgresSyntaxHint).At(t.Position)
		}
	}
	return nil
}

// asksCatalog picks out the queries that tools such as psql send, whatever dialect their user chose.
func asksCatalog(tokens ducksql.Tokens) bool {
	return tokens.At(0).Is("select", "with") && tokens.Has(systemSchema)
}

// isWefts reports whether a statement is about what Weft keeps: the session, users, datasets, views
// and the names of relations.
func isWefts(tokens ducksql.Tokens) bool {
	switch verb, second := tokens.At(0), tokens.At(1); {
	case verb.Is("set", "reset"):
		return !second.Is("global", "variable") || tokens.At(2).Is(".")
	case verb.Is("show"):
		parts, _ := tokens.Name(1)
		return settings.Exists(second.Text) || len(parts) > 1 || second.Is("time", "transaction", "session") || second.Is("all") && len(tokens) == 2
	case verb.Is("copy"):
		return tokens.At(tokens.Find(1, "to", "from")+1).Is("stdin", "stdout")
	case verb.Is("explain"):
		return second.Is("structure")
	case verb.Is("create"):
		return tokens.At(headOf(tokens).kind).Is("dataset", "view", "recursive", "schema", "sequence", "index", "unique", "user", "role", "group")
	case verb.Is("alter"):
		return !second.Is("table") || tokens.Find(2, "rename", "drop", "owner") < len(tokens)
	case verb.Is("drop"):
		return !second.Is("macro", "function", "type", "secret", "persistent", "temporary")
	default:
		return verb.Is(weftsVerbs...)
	}
}

var weftsVerbs = []string{
	"begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release", "discard", "lock",
	"declare", "fetch", "move", "close", "prepare", "execute", "deallocate", "listen", "unlisten", "notify",
	"structure", "refresh", "cancel", "vacuum", "analyze", "truncate", "comment", "grant", "revoke",
}

// explain adds what only Weft knows to an error of the statement's.
func (st *statement) explain(err error) error {
	if st.written != nil && errs.Has(err, errs.Syntax) {
		return sql.HideSecrets(errs.From(err), st.Text)
	}
	return explainFailure(err)
}
