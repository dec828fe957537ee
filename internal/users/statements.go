package users

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/password"
)

// RightsHint is the next step for one who asks for finer privileges than there are.
const RightsHint = "A user is read-only, or else may do everything: use ALTER USER name SUPERUSER or NOSUPERUSER."

// Run carries out a CREATE, ALTER or DROP of roles, whole or not at all. It returns the names that IF EXISTS passed over.
func (b *Book) Run(by User, statement *pg.Node) (skipped []string, err error) {
	err = b.change(func(l *userList) error {
		switch n := statement.Node.(type) {
		case *pg.Node_CreateRoleStmt:
			return createUser(l, n.CreateRoleStmt)
		case *pg.Node_AlterRoleStmt:
			return b.alterUser(l, by, n.AlterRoleStmt)
		case *pg.Node_RenameStmt:
			return renameUser(l, by, n.RenameStmt.Subname, n.RenameStmt.Newname)
		}
		return dropUsers(l, by, statement.GetDropRoleStmt(), func(name string) { skipped = append(skipped, name) })
	})
	return skipped, err
}

// SetsOwnPassword reports whether that is all that a statement does.
func SetsOwnPassword(by User, a *pg.AlterRoleStmt) bool {
	return nameOf(by, a.Role) == by.Name && len(a.Options) == 1 && setsPassword(a.Options[0])
}

func createUser(l *userList, c *pg.CreateRoleStmt) error {
	if err := checkNewUserName(l, c.Role); err != nil {
		return err
	}
	u := User{Name: c.Role, OID: l.nextOID, Login: c.StmtType == pg.RoleStmtType_ROLESTMT_USER}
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

// nameOf is the name that a role stands for in a statement of some user's.
func nameOf(by User, role *pg.RoleSpec) string {
	switch role.Roletype {
	case pg.RoleSpecType_ROLESPEC_CSTRING:
		return role.Rolename
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		return "public"
	}
	return by.Name
}

func setsPassword(option *pg.Node) bool { return option.GetDefElem().GetDefname() == "password" }

func (b *Book) alterUser(l *userList, by User, a *pg.AlterRoleStmt) error {
	u := l.named(nameOf(by, a.Role))
	if u == nil {
		return noSuchUser(nameOf(by, a.Role))
	}
	if err := applyUserOptions(u, a.Options); err != nil || u.OID != firstUserOID {
		return err
	}
	if !u.Superuser || !u.Login {
		return keepFirstUser("demote")
	}
	if !slices.ContainsFunc(a.Options, setsPassword) {
		return nil
	}
	if u.Verifier == "" && b.startedWithPassword {
		return errs.New(errs.InsufficientPrivilege, "cannot remove the password of role %q", First).
			WithHint("That would open the server to anyone who can reach it. Set another password.")
	}
	l.given = ""
	return nil
}

func keepFirstUser(verb string) error {
	return errs.New(errs.InsufficientPrivilege, "cannot %s role %q because the server needs it", verb, First).
		WithHint("Create another user instead.")
}

func renameUser(l *userList, by User, from, to string) error {
	u := l.named(from)
	switch {
	case u == nil:
		return noSuchUser(from)
	case u.OID == firstUserOID:
		return keepFirstUser("rename")
	case u.OID == by.OID:
		return errs.New(errs.FeatureNotSupported, "session user cannot be renamed").WithHint("Connect as another superuser.")
	}
	err := checkNewUserName(l, to)
	u.Name = to
	return err
}

func dropUsers(l *userList, by User, d *pg.DropRoleStmt, skip func(name string)) error {
	for _, role := range d.Roles {
		name := nameOf(by, role.GetRoleSpec())
		switch u := l.named(name); {
		case u == nil && d.MissingOk:
			skip(name)
		case u == nil:
			return noSuchUser(name)
		case u.OID == by.OID:
			return errs.New(errs.ObjectInUse, "current user cannot be dropped").WithHint("Connect as another superuser.")
		case u.OID == firstUserOID:
			return keepFirstUser("drop")
		}
		l.users = slices.DeleteFunc(l.users, func(u User) bool { return u.Name == name })
	}
	return nil
}

func applyUserOptions(u *User, options []*pg.Node) (err error) {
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
			u.Verifier, err = verifierFor(value.GetString_().GetSval())
		case name == "superuser":
			u.Superuser = on
		case name == "canlogin":
			u.Login = on
		// Tools spell out PostgreSQL's defaults, which are all true of Weft's users.
		case value.GetBoolean() != nil && on == (name == "inherit"):
		case name == "connectionlimit" && value.GetInteger().GetIval() == -1:
		case name == "validUntil" && strings.EqualFold(value.GetString_().GetSval(), "infinity"):
		default:
			err = errs.New(errs.FeatureNotSupported, "a user's only options are PASSWORD, [NO]SUPERUSER and [NO]LOGIN").WithHint(RightsHint)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var md5Password = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

func verifierFor(text string) (string, error) {
	switch {
	case text == "", password.IsVerifier(text):
		return text, nil
	case md5Password.MatchString(text):
		return "", errs.New(errs.FeatureNotSupported, "MD5 passwords are not supported").
			WithHint("Give the password itself, or a SCRAM-SHA-256 verifier.")
	}
	return password.NewVerifier(text)
}
