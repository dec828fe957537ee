package engine

import "github.com/weftdb/weft/internal/duck"

// DefaultMemoryBytes is the memory limit where none is given.
func DefaultMemoryBytes() (bytes int64, err error) {
	err = duck.WithConn(map[string]string{"threads": "1"}, func(conn *duck.Conn) (err error) {
		bytes, err = halfOfMemory(conn)
		return err
	})
	return bytes, err
}
