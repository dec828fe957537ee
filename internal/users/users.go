// Package users keeps a server's users and their passwords, and carries out the statements that change them.
package users

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/datadir"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/password"
)

const (
	// First is the user that every server has.
	First = "weft"
	// These are PostgreSQL's OIDs for its own first user and for the first thing that a user makes.
	firstUserOID, firstFreeUserOID = 10, 16384
)

// User is a role. Its OID is never given to another.
type User struct {
	Name      string `json:"name"`
	OID       uint32 `json:"oid"`
	Superuser bool   `json:"superuser"`
	Login     bool   `json:"login"`
	// Verifier is empty if there is no password.
	Verifier string `json:"verifier,omitempty"`
}

// userList is all users at one moment, by name. Once it is published it is never changed.
type userList struct {
	users   []User
	nextOID uint32
	// given is the verifier of the password that Open was given, which stands in for the first user's and is not stored.
	given string
}

func (l *userList) find(matches func(User) bool) *User {
	if i := slices.IndexFunc(l.users, matches); i >= 0 {
		return &l.users[i]
	}
	return nil
}

func (l *userList) named(name string) *User {
	return l.find(func(u User) bool { return u.Name == name })
}

func (l *userList) verifierOf(name string) string {
	switch u := l.named(name); {
	case u == nil:
		return ""
	case u.OID == firstUserOID:
		return cmp.Or(l.given, u.Verifier)
	default:
		return u.Verifier
	}
}

// Book holds a server's users. It is safe for concurrent use.
type Book struct {
	dir      *datadir.Dir
	changing sync.Mutex
	current  atomic.Pointer[userList]
	// startedWithPassword means that the server may be listening beyond loopback.
	startedWithPassword bool
}

// Open reads the users of a data folder. A password, unless empty, wins over the first user's stored one.
func Open(dir *datadir.Dir, firstPassword string) (*Book, error) {
	b := &Book{dir: dir}
	list, err := b.read()
	if err == nil && firstPassword != "" {
		list.given, err = password.NewVerifier(firstPassword)
	}
	if err != nil {
		return nil, err
	}
	b.current.Store(list)
	b.startedWithPassword = b.HasPassword()
	return b, nil
}

// change stores and publishes a changed copy of the list, or else changes nothing.
func (b *Book) change(change func(*userList) error) error {
	b.changing.Lock()
	defer b.changing.Unlock()
	next := *b.current.Load()
	next.users = slices.Clone(next.users)
	if err := change(&next); err != nil {
		return err
	}
	slices.SortFunc(next.users, func(u, other User) int { return cmp.Compare(u.Name, other.Name) })
	if err := b.write(&next); err != nil {
		return err
	}
	b.current.Store(&next)
	return nil
}

// List returns all users, by name.
func (b *Book) List() []User { return slices.Clone(b.current.Load().users) }

// HasPassword reports whether the first user has a password, and so every client must give one.
func (b *Book) HasPassword() bool { return b.current.Load().verifierOf(First) != "" }

// Password returns a verifier, and whether the user must give its password. A user who has a password must give it on any server.
func (b *Book) Password(name string) (verifier string, required bool) {
	verifier = b.current.Load().verifierOf(name)
	return verifier, verifier != "" || b.HasPassword()
}

// LogIn returns the user that a session is to run as, or refuses it.
func (b *Book) LogIn(name string) (*User, error) {
	u := b.current.Load().named(name)
	switch {
	case u == nil:
		return nil, errs.New(errs.InvalidAuthorization, "role %q does not exist", name).
			WithHint("Connect as the user %s.", First)
	case !u.Login:
		return nil, errs.New(errs.InvalidAuthorization, "role %q is not permitted to log in", name).
			WithHint("A superuser can run ALTER USER ... LOGIN.")
	}
	return u, nil
}

// WithOID returns a user as of now, or nil if that has been dropped.
func (b *Book) WithOID(oid uint32) *User {
	return b.current.Load().find(func(u User) bool { return u.OID == oid })
}

// Named returns a user as of now, or nil.
func (b *Book) Named(name string) *User { return b.current.Load().named(name) }
