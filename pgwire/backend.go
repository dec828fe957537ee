// Package pgwire serves PostgreSQL's wire protocol for any Backend.
package pgwire

import (
	"context"
	"net"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// Backend runs the statements that a Server receives.
type Backend interface {
	// Connect opens a session, or refuses the user, the database or a parameter.
	Connect(ctx context.Context, client Client) (Session, error)
}

// Authenticator is a Backend whose users may have passwords.
type Authenticator interface {
	// Password returns what NewVerifier made of a user's password. A user who is not required to
	// give one is let in. An empty verifier that is required fails just as a wrong password does.
	Password(user string) (verifier string, required bool)
}

// Client is the far end of a session. A nil func has nothing to do.
type Client struct {
	User, Database string
	// ProcessID names the connection to its client, as pg_backend_pid does. It is 0 with no server.
	ProcessID uint32
	// Address is nil with no server.
	Address net.Addr
	TLS     bool
	// Parameters are the other start-up parameters, with "options" (-c name=value) unpacked.
	// Names are in lower case.
	Parameters map[string]string
	// Notify sends a notice at once. Any goroutine may call it.
	Notify func(Notice)
	// Deallocate drops a statement that was prepared through the protocol, or all of them if name
	// is empty, and reports whether it could. Only Session.Execute may call it.
	Deallocate func(name string) bool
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
// At most one Result is open. Before it calls a method that takes a context, or Fail, or Close,
// the server closes that Result, first reading into memory what a suspended portal still needs.
type Session interface {
	// Parse splits a simple query into statements and runs none. Blanks and comments give none.
	// It must not resolve names, since one statement may create what the next one uses.
	Parse(ctx context.Context, text string) ([]Statement, error)
	// Prepare describes at most one statement without running it. paramOIDs may be too short,
	// and 0 in it leaves a type to the session.
	Prepare(ctx context.Context, text string, paramOIDs []uint32) (Prepared, error)
	// Execute runs a statement, any number of times. ctx governs the Result until it is closed.
	Execute(ctx context.Context, statement Statement, args []Arg) (Result, error)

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
	// OID, unless 0, is announced in place of Type's own, and values are converted to it.
	// Under numeric, a string value is decimal text, "NaN", "Infinity" or "-Infinity".
	OID uint32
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

// Status is the state of a session's transaction.
type Status byte

// The states, as ReadyForQuery spells them.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)
