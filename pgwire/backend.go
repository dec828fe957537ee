// Package pgwire serves PostgreSQL's wire protocol for any Backend.
package pgwire

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// Backend runs the statements that a Server receives.
type Backend interface {
	// Connect opens a session, or refuses the user, the database or a parameter.
	Connect(ctx context.Context, client Client) (Session, error)
}

// Authenticator is a Backend whose users may have passwords.
type Authenticator interface {
	// Password returns a user's SCRAM-SHA-256 verifier, in PostgreSQL's form. A user who is not required to
	// give one is let in. An empty verifier that is required fails just as a wrong password does.
	Password(user string) (verifier string, required bool)
}

// Client is the far end of a session. A func is nil if the client cannot do that.
type Client struct {
	User, Database string
	// ProcessID names the connection to its client, as pg_backend_pid does. It is 0 with no server.
	ProcessID uint32
	// The addresses of the two ends are nil with no server.
	Address, ServerAddress net.Addr
	// Parameters are the other start-up parameters, with "options" (-c name=value) unpacked.
	// Names are in lower case.
	Parameters map[string]string
	// Notify sends a notice at once. Any goroutine may call it.
	Notify func(Notice)

	// Only Session.Execute may use the rest.

	// Prepared has the named statements, which SQL and the protocol share. It may be nil.
	Prepared map[string]Prepared
	// ClosePortal closes a portal of the protocol, or all if name is empty, and reports whether there was one.
	ClosePortal func(name string) bool
	// MovePortal passes over up to so many rows of a portal of the protocol, and counts them. It may call Execute.
	MovePortal func(ctx context.Context, name string, rows int) (int, error)
	// CopyIn starts COPY FROM STDIN. The reader fails when ctx ends.
	CopyIn func(ctx context.Context, binary bool, columns int) io.Reader
	// CopyOut starts COPY TO STDOUT. Each Write is one message, and Close follows the last row.
	CopyOut func(binary bool, columns int) io.WriteCloser
}

// Notice is a message that does not end a statement.
type Notice struct {
	// Severity is NOTICE if empty, and Code is 00000.
	Severity, Code        string
	Message, Detail, Hint string
}

// Session is one connection's state. It is called by one goroutine at a time.
// An error with the code 57P01 or 57P02 ends the connection.
//
// Before the server calls the session again, it closes each Result or suspends it.
type Session interface {
	// Parse splits a simple query into statements and runs none. Blanks and comments give none.
	// It must not resolve names, since one statement may create what the next one uses.
	Parse(ctx context.Context, text string) ([]Statement, error)
	// Prepare describes at most one statement without running it. paramOIDs may be too short,
	// and 0 in it leaves a type to the session.
	Prepare(ctx context.Context, text string, paramOIDs []uint32) (Prepared, error)
	// CheckBind refuses a statement that cannot run in the transaction's present state.
	CheckBind(statement Statement) error
	// Execute runs a statement, any number of times. ctx governs the Result until it is closed.
	Execute(ctx context.Context, statement Statement, args []Arg) (Result, error)
	// Cursor returns the rows that a cursor has left, or nil if there is none of that name.
	// Closing them closes the cursor.
	Cursor(name string) Stream

	// BeginImplicit makes the statements up to EndImplicit one transaction, as far as they do not
	// begin and end their own. It precedes a query of several statements, and a pipeline.
	// A lone statement comes without it, and commits by itself.
	BeginImplicit(ctx context.Context) error
	// EndImplicit commits the implicit transaction, if one is still open. It leaves an explicit one open.
	EndImplicit(ctx context.Context) error
	// Fail follows every error that the client is sent, the session's own included. It rolls back
	// an implicit transaction and marks an explicit one as failed.
	Fail()
	// Status describes the explicit transaction; an implicit one counts as Idle.
	Status() Status

	// Parameters are the current values of the settings that clients are told of, such as TimeZone.
	// The server sends those that changed, and does not modify the map.
	Parameters() map[string]string
	// Location is the zone that instants are shown in.
	Location() *time.Location
	// IdleTimeout is how long the client may now stay silent, or 0 for any time.
	IdleTimeout() time.Duration
	// Close rolls back what is open and frees the session.
	Close() error
}

// Statement is a session's own form of a statement. It holds nothing that must be freed.
type Statement any

// Prepared is a statement with its parameters' and result's types.
type Prepared struct {
	// Statement is nil for a text of only blanks and comments.
	Statement Statement
	// ParamOIDs has a type, never 0, for each parameter.
	ParamOIDs []uint32
	// Fields is empty if the statement returns no rows.
	Fields []Field
}

// Arg is a parameter's value in PostgreSQL's text format, however it was sent.
type Arg struct {
	OID  uint32
	Text string
	Null bool
}

// Field is a result's column.
type Field struct {
	Name string
	Type types.Type
	// Binary is the format to use where the client does not choose one.
	Binary bool
}

// Result is a statement's outcome.
type Result interface {
	// Fields is empty if the statement returns no rows.
	Fields() []Field
	// Next returns some rows, held as package types describes, or io.EOF after the last.
	// The caller may keep them.
	Next() ([][]any, error)
	// Tag is the command tag, such as "SELECT 3". It is asked for after io.EOF and before Close.
	Tag() string
	// Close ends the statement, whether or not all rows were read.
	Close() error
}

// Stream is a Result whose rows are read in place, and only as far as they are wanted.
// A Result that is not one must stay readable whatever else its session does.
type Stream interface {
	Result
	// Read returns from one to limit rows, or io.EOF. They last until the Stream or its session is next called.
	Read(ctx context.Context, limit int) (pgvalue.Batch, error)
	// Suspend says that other statements may run before the next Read.
	Suspend() error
}

// Status is the state of a session's transaction.
type Status byte

// The states, as ReadyForQuery spells them.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)
