package users

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/password"
)

const usersFormat = 1

// usersFile is what the file holds, as JSON.
type usersFile struct {
	Format  int    `json:"format"`
	NextOID uint32 `json:"next_oid"`
	Users   []User `json:"users"`
}

// read refuses a damaged file, since to go on without it could open the server to anyone.
func (b *Book) read() (*userList, error) {
	data, err := os.ReadFile(b.dir.Users())
	if errors.Is(err, fs.ErrNotExist) {
		return &userList{users: []User{{Name: First, OID: firstUserOID, Superuser: true, Login: true}}, nextOID: firstFreeUserOID}, nil
	}
	if err != nil {
		return nil, err
	}
	var file usersFile
	sound := json.Unmarshal(data, &file) == nil
	if file.Format > usersFormat {
		return nil, errs.NewerFormat(fmt.Sprintf("the list of users in %q", b.dir.Users()), file.Format, usersFormat)
	}
	list := &userList{users: file.Users, nextOID: file.NextOID}
	for _, u := range file.Users {
		sound = sound && u.OID < file.NextOID && (u.Verifier == "" || password.IsVerifier(u.Verifier))
	}
	if first := list.named(First); !sound || file.Format != usersFormat || first == nil || first.OID != firstUserOID {
		return nil, errs.New(errs.DataCorrupted, "the list of users in %q is damaged", b.dir.Users()).
			WithHint("Restore the file, or remove it and create the users again.")
	}
	return list, nil
}

// write replaces the file in one step. Only the server's own account can read it.
func (b *Book) write(list *userList) error {
	stored := usersFile{Format: usersFormat, NextOID: list.nextOID, Users: list.users}
	file, err := os.CreateTemp(b.dir.Temp(), "users")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(file).Encode(stored), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), b.dir.Users())
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return b.dir.Sync()
}
