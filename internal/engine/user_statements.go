package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

const rightsHint = "A user is read-only, or else may do everything: use ALTER USER name SUPERUSER or NOSUPERUSER."

// runOnUsers runs a statement about users or privileges.
func (x *execution) runOnUsers(tree *pg.Node) (pgwire.Result, error) {
	tag := "ALTER ROLE"
	var change func(*userList) error
	switch n := tree.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		tag, change = "CREATE ROLE", func(l *userList) error { return x.createUser(l, n.CreateRoleStmt) }
	case *pg.Node_AlterRoleStmt:
		change = func(l *userList) error { return x.alterUser(l, n.AlterRoleStmt) }
	case *pg.Node_RenameStmt:
		change = func(l *userList) error { return x.renameUser(l, n.RenameStmt.Subname, n.RenameStmt.Newname) }
	case *pg.Node_DropRoleStmt:
		tag, change = "DROP ROLE", func(l *userList) error { return x.dropUsers(l, n.DropRoleStmt) }
	case *pg.Node_AlterRoleSetStmt:
		return nil, errs.New(errs.FeatureNotSupported, "a user has no settings of its own").
			WithHint("Run SET, or give options in the connection string.")
	case *pg.Node_AlterSystemStmt:
		return nil, errs.New(errs.InsufficientPrivilege, "permission denied to change a setting of the server").
			WithHint(serverSettingsHint)
	default:
		return nil, errs.New(errs.FeatureNotSupported, "GRANT and REVOKE are not supported").WithHint(rightsHint)
	}
	if err := x.checkWritable(tag); err != nil {
		return nil, err
	}
	if err := x.engine.changeUsers(change); err != nil {
		return nil, err
	}
	if x.txn.explicit {
		x.notice(tag + " takes effect at once: a rollback will not undo it")
	}
	return done(tag), nil
}

func (x *execution) createUser(l *userList, c *pg.CreateRoleStmt) error {
	if err := checkNewUserName(l, c.Role); err != nil {
		return err
	}
	u := user{name: c.Role, oid: l.nextOID, login: c.StmtType == pg.RoleStmtType_ROLESTMT_USER}
	err := applyUserOptions(&u, c.Options)
	l.users, l.nextOID = append(l.users, u), l.nextOID+1
	return err
}

func checkNewUserName(l *userList, name string) error {
	if strings.HasPrefix(name, "pg_") {
		return errs.New(errs.ReservedName, "role name %q is reserved", name).WithHint("Choose a name that does not start with pg_.")
	}
	if l.named(name) != nil {
		return errs.New(errs.DuplicateObject, "role %q already exists", name)
	}
	return nil
}

func noSuchUser(name string) error {
	return errs.New(errs.UndefinedObject, "role %q does not exist", name)
}

func (x *execution) nameOfRole(role *pg.RoleSpec) string {
	switch role.Roletype {
	case pg.RoleSpecType_ROLESPEC_CSTRING:
		return role.Rolename
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		return "public"
	}
	return x.client.User
}

func setsPassword(option *pg.Node) bool { return option.GetDefElem().GetDefname() == "password" }

func (x *execution) alterUser(l *userList, a *pg.AlterRoleStmt) error {
	u := l.named(x.nameOfRole(a.Role))
	if u == nil {
		return noSuchUser(x.nameOfRole(a.Role))
	}
	if err := applyUserOptions(u, a.Options); err != nil || u.oid != firstUserOID {
		return err
	}
	if !u.superuser || !u.login {
		return keepFirstUser("demote")
	}
	if !slices.ContainsFunc(a.Options, setsPassword) {
		return nil
	}
	if u.verifier == "" && x.engine.users.startedWithPassword {
		return errs.New(errs.InsufficientPrivilege, "cannot remove the password of role %q", firstUser).
			WithHint("That would open the server to anyone who can reach it. Set another password.")
	}
	l.given = ""
	return nil
}

func keepFirstUser(verb string) error {
	return errs.New(errs.InsufficientPrivilege, "cannot %s role %q because the server needs it", verb, firstUser).
		WithHint("Create another user instead.")
}

func (x *execution) renameUser(l *userList, from, to string) error {
	u := l.named(from)
	switch {
	case u == nil:
		return noSuchUser(from)
	case u.oid == firstUserOID:
		return keepFirstUser("rename")
	case u.oid == x.userID:
		return errs.New(errs.FeatureNotSupported, "session user cannot be renamed").WithHint("Connect as another superuser.")
	}
	err := checkNewUserName(l, to)
	u.name = to
	return err
}

func (x *execution) dropUsers(l *userList, d *pg.DropRoleStmt) error {
	for _, role := range d.Roles {
		name := x.nameOfRole(role.GetRoleSpec())
		switch u := l.named(name); {
		case u == nil && d.MissingOk:
			// The notice waits, so that no client can stall while the list is locked.
			x.onClose(func() { x.notice(fmt.Sprintf("role %q does not exist, skipping", name)) })
		case u == nil:
			return noSuchUser(name)
		case u.oid == x.userID:
			return errs.New(errs.ObjectInUse, "current user cannot be dropped").WithHint("Connect as another superuser.")
		case u.oid == firstUserOID:
			return keepFirstUser("drop")
		}
		l.users = slices.DeleteFunc(l.users, func(u user) bool { return u.name == name })
	}
	return nil
}

func applyUserOptions(u *user, options []*pg.Node) (err error) {
	seen := map[string]bool{}
	for _, n := range options {
		name, value := n.GetDefElem().Defname, n.GetDefElem().Arg
		if seen[name] {
			return errs.New(errs.Syntax, "conflicting or redundant options").WithHint("Give each option once.")
		}
		seen[name] = true
		on := value.GetBoolean().GetBoolval()
		switch {
		case name == "password":
			u.verifier, err = verifierFor(value.GetString_().GetSval())
		case name == "superuser":
			u.superuser = on
		case name == "canlogin":
			u.login = on
		// Tools spell out PostgreSQL's defaults, which are all true of Weft's users.
		case value.GetBoolean() != nil && on == (name == "inherit"):
		case name == "connectionlimit" && value.GetInteger().GetIval() == -1:
		case name == "validUntil" && strings.EqualFold(value.GetString_().GetSval(), "infinity"):
		default:
			err = errs.New(errs.FeatureNotSupported, "a user's only options are PASSWORD, [NO]SUPERUSER and [NO]LOGIN").WithHint(rightsHint)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var md5Password = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

func verifierFor(password string) (string, error) {
	switch {
	case password == "", pgwire.IsVerifier(password):
		return password, nil
	case md5Password.MatchString(password):
		return "", errs.New(errs.FeatureNotSupported, "MD5 passwords are not supported").
			WithHint("Give the password itself, or a SCRAM-SHA-256 verifier.")
	}
	return pgwire.NewVerifier(password)
}
