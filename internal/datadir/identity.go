package datadir

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/marker"
)

// identity has the format of the whole data folder.
var identity = marker.Kind{Owner: "the data folder", Format: 1, Remedy: "Restore the file, or remove it to have a new one made."}

// ServerID tells this server's jobs and users from those of others on the same store. With no room for its file, it lasts for this
// run alone. It refuses the folder of a newer Weft, so it precedes any change there.
func (d *Dir) ServerID() (string, error) {
	path := d.join("server-id")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		id := rand.Text()
		// A power cut leaves it whole, empty or absent. The jobs of the id that is lost then count as another server's.
		err = files.LocalError("write", path, os.WriteFile(path, identity.Encode(id), 0o666))
		if errs.Has(err, errs.DiskFull) {
			err = nil
		}
		return id, err
	}
	if err != nil {
		return "", files.LocalError("read", path, err)
	}
	return identity.Decode(path, data)
}
