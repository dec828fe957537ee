package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

const firstUser = "weft"

// Session is one connection's state.
type Session struct {
	engine *Engine
	client pgwire.Client
	// userID is the OID of the session's user, which outlasts a change of name.
	userID     uint32
	conn       *duck.Conn
	onProgress func(phase string, fraction float64)

	settings *settings
	// startSettings are what RESET goes back to.
	startSettings *settings
	txn           transaction
	connection    connectionState
	catalog       catalogState

	// known caches the relations that this session sees.
	known *relations
	// hasTemporaries means that it sees some which others do not.
	hasTemporaries bool
	lastReads      []loggedRead
}

// statement is what the server holds between Parse or Prepare and Execute. It is never changed.
type statement struct {
	sql.Statement
	paramOIDs []uint32
}

// Connect opens a session, which is a *Session.
func (e *Engine) Connect(ctx context.Context, client pgwire.Client) (pgwire.Session, error) {
	client.User = cmp.Or(client.User, firstUser)
	if client.User != firstUser {
		return nil, errs.New(errs.InvalidAuthorization, "role %q does not exist", client.User).
			WithHint("Connect as the user %s.", firstUser)
	}
	if client.Database != "" && client.Database != sql.Database {
		return nil, errs.New(errs.UndefinedDatabase, "database %q does not exist", client.Database).
			WithHint("Connect to the database %s.", sql.Database)
	}
	conn, err := e.db.Connect()
	if err != nil {
		return nil, err
	}
	s := &Session{engine: e, client: client, conn: conn}
	if err := s.start(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) start(ctx context.Context) (err error) {
	// Weft qualifies every relation itself, so DuckDB's own path only has to be a fixed one.
	if _, err := s.conn.Exec(ctx, "SET search_path = '"+sql.Database+"."+defaultSchema+"'"); err != nil {
		return err
	}
	s.startSettings = newSettings(nil)
	for name, value := range s.client.Parameters {
		if s.startSettings, err = s.startSettings.with(s, name, value); err != nil {
			return err
		}
	}
	return s.use(s.startSettings)
}

// OnProgress sends the progress of jobs to report, in place of notices.
func (s *Session) OnProgress(report func(phase string, fraction float64)) { s.onProgress = report }

// Parse splits a simple query into statements.
func (s *Session) Parse(_ context.Context, text string) ([]pgwire.Statement, error) {
	parsed, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	statements := make([]pgwire.Statement, len(parsed))
	for i, p := range parsed {
		if p.Tree != nil {
			spellSelectInto(p.Tree)
			sql.NameColumns(p.Tree)
		}
		statements[i] = &statement{Statement: p}
	}
	return statements, nil
}

// Prepare describes at most one statement.
func (s *Session) Prepare(ctx context.Context, text string, paramOIDs []uint32) (pgwire.Prepared, error) {
	statements, err := s.Parse(ctx, text)
	if err != nil || len(statements) == 0 {
		return pgwire.Prepared{}, err
	}
	if len(statements) > 1 {
		return pgwire.Prepared{}, errs.New(errs.Syntax, "cannot insert multiple commands into a prepared statement").
			WithHint("Send them one at a time, or as a simple query.")
	}
	st := statements[0].(*statement)
	if err := s.checkNotFailed(st); err != nil {
		return pgwire.Prepared{}, err
	}
	fields, err := s.describe(ctx, st, paramOIDs)
	if err != nil {
		return pgwire.Prepared{}, explainFailure(err)
	}
	return pgwire.Prepared{Statement: st, ParamOIDs: st.paramOIDs, Fields: fields}, nil
}

// Execute runs a statement.
func (s *Session) Execute(ctx context.Context, prepared pgwire.Statement, args []pgwire.Arg) (pgwire.Result, error) {
	st := prepared.(*statement)
	if err := s.checkNotFailed(st); err != nil {
		return nil, err
	}
	x := s.newExecution(ctx, st)
	x.args = args
	streaming := false
	defer func() {
		if !streaming {
			x.close()
		}
	}()
	result, err := x.runInTransaction()
	if err != nil {
		return nil, explainFailure(err)
	}
	_, streaming = result.(*stream)
	return result, nil
}

// Parameters are the settings that clients are told of.
func (s *Session) Parameters() map[string]string { return s.settings.reported }

// Location is the session's time zone.
func (s *Session) Location() *time.Location { return s.settings.zone }

// Close rolls back what is open and frees the session.
func (s *Session) Close() error {
	s.conn.Close()
	return nil
}

func (s *Session) notice(message string) { s.notify(pgwire.Notice{Message: message}) }

func (s *Session) warn(code, message string) {
	s.notify(pgwire.Notice{Severity: "WARNING", Code: code, Message: message})
}

func (s *Session) notify(n pgwire.Notice) {
	level := s.settings.get("client_min_messages")
	if s.client.Notify != nil && level != "error" && (level != "warning" || n.Severity == "WARNING") {
		s.client.Notify(n)
	}
}
