package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/weftdb/weft/internal/errs"
)

const (
	// idKey begins with a dot, so that no listing shows it and no caller can replace it.
	idKey = ".weft-store"
	// format is the version of the store's folders and keys.
	format = 1
)

// marker is the file that has a store's format and id.
type marker struct {
	location    string
	get         func() ([]byte, error)
	putIfAbsent func([]byte) error
}

type markerFile struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

func (m marker) read() (id string, err error) {
	data, err := m.get()
	if err != nil {
		return "", err
	}
	var file markerFile
	switch err := json.Unmarshal(data, &file); {
	case file.Format > format:
		return "", errs.NewerFormat(fmt.Sprintf("the store's marker %q", m.location), file.Format, format)
	case err != nil || file.Format != format || file.ID == "":
		return "", errs.New(errs.DataCorrupted, "the store's marker %q is damaged", m.location).
			WithHint("Restore the file, or remove it while no server or executor runs. A new one is then made.")
	}
	return file.ID, nil
}

func (m marker) write(id string) error {
	data, err := json.Marshal(markerFile{format, id})
	if err != nil {
		return err
	}
	return m.putIfAbsent(data)
}

// findID reads a store's id, which the first to ask makes.
func (m marker) findID() (string, error) {
	id, err := m.read()
	if errors.Is(err, fs.ErrNotExist) {
		id = rand.Text()
		if err = m.write(id); errors.Is(err, fs.ErrExist) {
			return m.read()
		}
	}
	if err != nil {
		return "", err
	}
	return id, nil
}
