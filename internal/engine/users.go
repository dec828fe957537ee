package engine

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

const (
	firstUser = "weft"
	// These are PostgreSQL's OIDs for its own first user and for the first thing that a user makes.
	firstUserOID, firstFreeUserOID = 10, 16384
)

// user is a role. Its OID is never given to another.
type user struct {
	name             string
	oid              uint32
	superuser, login bool
	// verifier is empty if there is no password.
	verifier string
}

// userList is all users at one moment, by name. Once it is published it is never changed.
type userList struct {
	users   []user
	nextOID uint32
	// given is the verifier of Config.Password, which stands in for the first user's and is not stored.
	given string
}

func (l *userList) find(matches func(user) bool) *user {
	if i := slices.IndexFunc(l.users, matches); i >= 0 {
		return &l.users[i]
	}
	return nil
}

func (l *userList) named(name string) *user {
	return l.find(func(u user) bool { return u.name == name })
}

func (l *userList) verifierOf(name string) string {
	switch u := l.named(name); {
	case u == nil:
		return ""
	case u.oid == firstUserOID:
		return cmp.Or(l.given, u.verifier)
	default:
		return u.verifier
	}
}

// userBook holds an engine's users.
type userBook struct {
	changing sync.Mutex
	current  atomic.Pointer[userList]
	// startedWithPassword means that the server may be listening beyond loopback.
	startedWithPassword bool
}

func (e *Engine) openUsers() error {
	list, err := e.readUsers()
	if err == nil && e.config.Password != "" {
		list.given, err = pgwire.NewVerifier(e.config.Password)
	}
	if err != nil {
		return err
	}
	e.users.current.Store(list)
	e.users.startedWithPassword = e.HasPassword()
	return nil
}

// changeUsers stores and publishes a changed copy of the list, or else changes nothing.
func (e *Engine) changeUsers(change func(*userList) error) error {
	e.users.changing.Lock()
	defer e.users.changing.Unlock()
	next := *e.users.current.Load()
	next.users = slices.Clone(next.users)
	if err := change(&next); err != nil {
		return err
	}
	slices.SortFunc(next.users, func(a, b user) int { return cmp.Compare(a.name, b.name) })
	if err := e.writeUsers(&next); err != nil {
		return err
	}
	e.users.current.Store(&next)
	return nil
}

// listUsers returns all users, by name.
func (e *Engine) listUsers() []user { return slices.Clone(e.users.current.Load().users) }

// HasPassword reports whether the first user has a password, and so every client must give one.
func (e *Engine) HasPassword() bool { return e.users.current.Load().verifierOf(firstUser) != "" }

// Password implements pgwire.Authenticator. A user who has a password must give it on any server.
func (e *Engine) Password(name string) (verifier string, required bool) {
	verifier = e.users.current.Load().verifierOf(name)
	return verifier, verifier != "" || e.HasPassword()
}

func (e *Engine) logIn(name string) (*user, error) {
	u := e.users.current.Load().named(name)
	switch {
	case u == nil:
		return nil, errs.New(errs.InvalidAuthorization, "role %q does not exist", name).
			WithHint("Connect as the user %s.", firstUser)
	case !u.login:
		return nil, errs.New(errs.InvalidAuthorization, "role %q is not permitted to log in", name).
			WithHint("A superuser can run ALTER USER ... LOGIN.")
	}
	return u, nil
}

// currentUser is the session's user as of now, or nil if that has been dropped.
func (s *Session) currentUser() *user {
	return s.engine.users.current.Load().find(func(u user) bool { return u.oid == s.userID })
}

// isSuperuser reports whether the session's user may do everything, as of now.
func (s *Session) isSuperuser() bool {
	u := s.currentUser()
	return u != nil && u.superuser
}

// maySeeWorkOf reports whether the session may see another's statements.
func (s *Session) maySeeWorkOf(userID uint32) bool { return userID == s.userID || s.isSuperuser() }

// checkUser precedes each statement, so that a change to a user reaches its open sessions.
func (s *Session) checkUser() error {
	u := s.currentUser()
	if u == nil {
		return errs.New(errs.AdminShutdown, "terminating connection because role %q was dropped", s.client.User)
	}
	s.client.User = u.name
	return nil
}
