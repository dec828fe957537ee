package store

import (
	"crypto/rand"
	"errors"
	"io/fs"

	"github.com/weftdb/weft/internal/marker"
)

// idKey begins with a dot, so that no listing shows it and no caller can replace it.
const idKey = ".weft-store"

// identity has the format of the store's folders and keys.
var identity = marker.Kind{Owner: "the store", Format: 1, Remedy: "Restore the file, or remove it while no server or executor runs. A new one is then made."}

// markerFile is the file that has a store's format and id.
type markerFile struct {
	location    string
	get         func() ([]byte, error)
	putIfAbsent func([]byte) error
}

func (m markerFile) read() (id string, err error) {
	data, err := m.get()
	if err != nil {
		return "", err
	}
	return identity.Decode(m.location, data)
}

func (m markerFile) write(id string) error { return m.putIfAbsent(identity.Encode(id)) }

// findID reads a store's id, which the first to ask makes.
func (m markerFile) findID() (string, error) {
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
