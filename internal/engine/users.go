package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/pgwire"
)

// user is a role that can log in.
type user struct {
	name      string
	oid       uint32
	superuser bool
}

// listUsers returns all users, by name.
func (e *Engine) listUsers() []user { return []user{{firstUser, 10, true}} }

// isSuperuser reports whether the session's user may do everything, as of now.
func (s *Session) isSuperuser() bool { return true }

// runOnUsers runs a statement about users or privileges.
func (x *execution) runOnUsers(*pg.Node) (pgwire.Result, error) { return nil, x.unsupported() }

// authorize refuses a statement that the user may not run.
func (x *execution) authorize() error { return nil }

// authorizeWrite refuses a change to anything but temporary relations, unless the user may make it.
func (x *execution) authorizeWrite(string) error { return nil }

// HasPassword reports whether clients must give a password.
func (e *Engine) HasPassword() bool { return e.config.Password != "" }
