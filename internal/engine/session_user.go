package engine

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/users"
	"github.com/weftdb/weft/pgwire"
)

// pgwire would let everyone in if the engine ceased to be one.
var _ pgwire.Authenticator = (*Engine)(nil)

// HasPassword reports whether the first user has a password, and so every client must give one.
func (e *Engine) HasPassword() bool { return e.users.HasPassword() }

// Password is what pgwire checks a client against.
func (e *Engine) Password(name string) (verifier string, required bool) {
	return e.users.Password(name)
}

// user names the session's, as of the start of the statement.
func (s *Session) user() users.User { return users.User{Name: s.client.User, OID: s.userID} }

// isSuperuser reports whether the session's user may do everything, as of now.
func (s *Session) isSuperuser() bool {
	u := s.engine.users.WithOID(s.userID)
	return u != nil && u.Superuser
}

// maySeeWorkOf reports whether the session may see another's statements.
func (s *Session) maySeeWorkOf(userID uint32) bool { return userID == s.userID || s.isSuperuser() }

// checkUser precedes each statement, so that a change to a user reaches its open sessions.
func (s *Session) checkUser() error {
	u := s.engine.users.WithOID(s.userID)
	if u == nil {
		return errs.New(errs.AdminShutdown, "terminating connection because role %q was dropped", s.client.User)
	}
	s.client.User = u.Name
	return nil
}

// runOnUsers runs a statement about users or privileges.
func (x *execution) runOnUsers(tree *pg.Node) (pgwire.Result, error) {
	tag := "ALTER ROLE"
	switch tree.Node.(type) {
	case *pg.Node_AlterRoleStmt, *pg.Node_RenameStmt:
	case *pg.Node_CreateRoleStmt:
		tag = "CREATE ROLE"
	case *pg.Node_DropRoleStmt:
		tag = "DROP ROLE"
	case *pg.Node_AlterRoleSetStmt:
		return nil, errs.New(errs.FeatureNotSupported, "a user has no settings of its own").
			WithHint("Run SET, or give options in the connection string.")
	case *pg.Node_AlterSystemStmt:
		return nil, errs.New(errs.InsufficientPrivilege, "permission denied to change a setting of the server").
			WithHint(serverSettingsHint)
	default:
		return nil, errs.New(errs.FeatureNotSupported, "GRANT and REVOKE are not supported").WithHint(users.RightsHint)
	}
	if err := x.checkWritable(tag); err != nil {
		return nil, err
	}
	skipped, err := x.engine.users.Run(x.user(), tree)
	for _, name := range skipped {
		x.notice(fmt.Sprintf("role %q does not exist, skipping", name))
	}
	if err != nil {
		return nil, err
	}
	x.noticeAtOnce(tag)
	return done(tag), nil
}

const serverSettingsHint = "The server's settings are its flags, such as --threads and --memory-limit. SHOW ALL lists a session's."

// checkOwner accepts a new owner who can already do all that an owner can.
func (x *execution) checkOwner(role *pg.RoleSpec) error {
	for _, u := range x.engine.users.List() {
		if u.Name != role.Rolename && (role.Rolename != "" || u.OID != x.userID) {
			continue
		}
		if !u.Superuser && u.OID != x.userID {
			return errs.New(errs.FeatureNotSupported, "a read-only user cannot own an object").WithHint("Superusers share all objects.")
		}
		return nil
	}
	return errs.New(errs.UndefinedObject, "role %q does not exist", role.Rolename)
}
