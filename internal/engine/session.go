package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/internal/users"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// Session is one connection's state.
type Session struct {
	engine *Engine
	client pgwire.Client
	// userID is the OID of the session's user, which outlasts a change of name.
	userID     uint32
	conn       *duck.Conn
	onProgress func(phase string, fraction float64)

	settings *settings.Values
	// startSettings are what RESET goes back to.
	startSettings *settings.Values
	txn           transaction
	connection    connectionState
	catalog       catalogState

	// known caches the relations that this session sees.
	known *relations
	// hasTemporaries means that it sees some which others do not.
	hasTemporaries bool
	// hasTemporaryRoutines means that it has made a temporary macro or type.
	hasTemporaryRoutines bool
	lastReads            []loggedRead
	// staging is set while a statement adds rows to a dataset.
	staging *staging
}

// statement is what the server holds between Parse or Prepare and Execute. It is never changed.
type statement struct {
	sql.Statement
	paramOIDs []uint32
	// dialect is whose meaning it has; if empty, the session's at the time.
	dialect string
	// written is a statement that goes to DuckDB as it is, and has neither a Tree nor a Command.
	written ducksql.Tokens
	// describedNames are its columns' as the client was told them, if it has parameters.
	describedNames []string
	// unread is one whose dialect is not known until those before it have run.
	unread ducksql.Tokens
}

// Connect opens a session, which is a *Session.
func (e *Engine) Connect(ctx context.Context, client pgwire.Client) (pgwire.Session, error) {
	client.User = cmp.Or(client.User, users.First)
	u, err := e.users.LogIn(client.User)
	if err != nil {
		return nil, err
	}
	if client.Database != "" && client.Database != sql.Database {
		return nil, errs.New(errs.UndefinedDatabase, "database %q does not exist", client.Database).
			WithHint("Connect to the database %s.", sql.Database)
	}
	// They would fail part of the way through, on a query that tells their user nothing.
	if program := client.Parameters["application_name"]; program == "pg_dump" || program == "pg_dumpall" {
		return nil, errs.New(errs.FeatureNotSupported, "%s cannot back up a Weft server", program).
			WithHint(`Copy the store and the data folder: see "Backup and restore" in docs/recovery.md. COPY ... TO exports one table.`)
	}
	s := &Session{engine: e, client: client, userID: u.OID}
	if s.conn, err = e.connect(ctx); err != nil {
		return nil, err
	}
	if err := s.openSettings(); err != nil {
		s.conn.Close()
		return nil, err
	}
	metrics.Connections.Inc()
	return s, nil
}

func (e *Engine) connect(ctx context.Context) (*duck.Conn, error) {
	conn, err := e.db.Connect()
	if err != nil {
		return nil, err
	}
	// Weft qualifies every relation itself, so DuckDB's own path only has to be a fixed one.
	if _, err := conn.Exec(ctx, "SET search_path = '"+sql.Database+"."+defaultSchema+"'"); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// OnProgress sends the progress of jobs to report, in place of notices.
func (s *Session) OnProgress(report func(phase string, fraction float64)) { s.onProgress = report }

// Parse splits a simple query into statements.
func (s *Session) Parse(_ context.Context, text string) (_ []pgwire.Statement, err error) {
	defer countRefusal(time.Now(), &err)
	defer s.survivePanic(&err)
	read, err := s.split(text)
	statements := make([]pgwire.Statement, len(read))
	for i, st := range read {
		statements[i] = st
	}
	return statements, err
}

// Prepare describes at most one statement.
func (s *Session) Prepare(ctx context.Context, text string, paramOIDs []uint32) (_ pgwire.Prepared, err error) {
	defer countRefusal(time.Now(), &err)
	defer s.survivePanic(&err)
	statements, err := s.split(text)
	if err != nil || len(statements) == 0 {
		return pgwire.Prepared{}, err
	}
	if len(statements) > 1 {
		return pgwire.Prepared{}, errs.New(errs.Syntax, "cannot insert multiple commands into a prepared statement").
			WithHint("Send them one at a time, or as a simple query.")
	}
	st, err := s.admit(ctx, statements[0])
	if err != nil {
		return pgwire.Prepared{}, err
	}
	fields, err := s.describe(ctx, st, paramOIDs)
	if err != nil {
		return pgwire.Prepared{}, st.explain(err)
	}
	return pgwire.Prepared{Statement: st, ParamOIDs: st.paramOIDs, Fields: fields}, nil
}

// Execute runs a statement.
func (s *Session) Execute(ctx context.Context, prepared pgwire.Statement, args []pgwire.Arg) (result pgwire.Result, err error) {
	defer countExecution(time.Now(), &result, &err)
	defer s.survivePanic(&err)
	st, err := s.admit(ctx, prepared.(*statement))
	if err != nil {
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
	if result, err = x.runInTransaction(); err != nil {
		return nil, st.explain(x.blameVacuum(err))
	}
	_, streaming = result.(*stream)
	return result, nil
}

// admit readies the session for a statement, and returns that as the current dialect reads it.
func (s *Session) admit(ctx context.Context, st *statement) (_ *statement, err error) {
	if err := s.checkUser(); err != nil {
		return nil, err
	}
	if st.unread != nil {
		if st, err = s.read(st); err != nil {
			return nil, err
		}
	}
	if err := s.reconnectIfLost(ctx, st); err != nil {
		return nil, err
	}
	if err := s.freeConnection(ctx, st); err != nil {
		return nil, err
	}
	return st, s.checkNotFailed(st)
}

// Parameters are the settings that clients are told of.
func (s *Session) Parameters() map[string]string { return s.settings.Reported }

// Location is the session's time zone.
func (s *Session) Location() *time.Location { return s.settings.Zone }

// Close rolls back what is open and frees the session.
func (s *Session) Close() error {
	defer metrics.Connections.Dec()
	defer s.conn.Close()
	s.closeResults()
	if err := s.finish(false); err != nil && !s.conn.Lost() {
		return err
	}
	return nil
}

func (s *Session) notice(message string) { s.notify(pgwire.Notice{Message: message}) }

func (s *Session) warn(code, message string) {
	s.notify(pgwire.Notice{Severity: "WARNING", Code: code, Message: message})
}

func (s *Session) notify(n pgwire.Notice) {
	level := s.settings.Get("client_min_messages")
	if s.client.Notify != nil && level != "error" && (level != "warning" || n.Severity == "WARNING") {
		s.client.Notify(n)
	}
}

// freesSpace goes by a statement's first word, which serves both dialects.
func (st *statement) freesSpace() bool {
	return slices.ContainsFunc([]string{"drop", "vacuum", "truncate"}, func(word string) bool {
		return strings.EqualFold(st.Text[:min(len(word), len(st.Text))], word)
	})
}
