package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

const usersFormat = 1

// usersFile is what the file holds, as JSON.
type usersFile struct {
	Format  int          `json:"format"`
	NextOID uint32       `json:"next_oid"`
	Users   []storedUser `json:"users"`
}

type storedUser struct {
	Name      string `json:"name"`
	OID       uint32 `json:"oid"`
	Superuser bool   `json:"superuser"`
	Login     bool   `json:"login"`
	Verifier  string `json:"verifier,omitempty"`
}

func (e *Engine) usersPath() string { return filepath.Join(e.config.Data, "weft.users") }

// readUsers refuses a damaged file, since to go on without it could open the server to anyone.
func (e *Engine) readUsers() (*userList, error) {
	data, err := os.ReadFile(e.usersPath())
	if errors.Is(err, fs.ErrNotExist) {
		return &userList{users: []user{{name: firstUser, oid: firstUserOID, superuser: true, login: true}}, nextOID: firstFreeUserOID}, nil
	}
	if err != nil {
		return nil, err
	}
	var file usersFile
	sound := json.Unmarshal(data, &file) == nil
	if file.Format > usersFormat {
		return nil, errs.NewerFormat(fmt.Sprintf("the list of users in %q", e.usersPath()), file.Format, usersFormat)
	}
	list := &userList{nextOID: file.NextOID}
	for _, u := range file.Users {
		list.users = append(list.users, user{name: u.Name, oid: u.OID, superuser: u.Superuser, login: u.Login, verifier: u.Verifier})
		sound = sound && u.OID < file.NextOID && (u.Verifier == "" || pgwire.IsVerifier(u.Verifier))
	}
	if first := list.named(firstUser); !sound || file.Format != usersFormat || first == nil || first.oid != firstUserOID {
		return nil, errs.New(errs.DataCorrupted, "the list of users in %q is damaged", e.usersPath()).
			WithHint("Restore the file, or remove it and create the users again.")
	}
	return list, nil
}

// writeUsers replaces the file in one step. Only the server's own account can read it.
func (e *Engine) writeUsers(list *userList) error {
	stored := usersFile{Format: usersFormat, NextOID: list.nextOID}
	for _, u := range list.users {
		stored.Users = append(stored.Users, storedUser{u.name, u.oid, u.superuser, u.login, u.verifier})
	}
	file, err := os.CreateTemp(e.tempDir(), "users")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(file).Encode(stored), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), e.usersPath())
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return syncFolder(e.config.Data)
}
