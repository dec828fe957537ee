package datasets

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// identityFormat is the version of the file, and of the data folder that it is in.
const identityFormat = 1

type identity struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

// ServerID returns the id in a file, which it makes if need be. The id tells a server's jobs and users from those of others.
// Without a file, or room for one, it lasts for this run alone.
func ServerID(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		id := rand.Text()
		if data, err = json.Marshal(identity{identityFormat, id}); err == nil && path != "" {
			// A power cut leaves it whole, empty or absent. The jobs of the id that is lost then count as another server's.
			err = files.LocalError("write", path, os.WriteFile(path, data, 0o666))
		}
		if errs.Has(err, errs.DiskFull) {
			err = nil
		}
		return id, err
	}
	if err != nil {
		return "", files.LocalError("read", path, err)
	}
	var stored identity
	switch err := json.Unmarshal(data, &stored); {
	case stored.Format > identityFormat:
		return "", errs.NewerFormat(fmt.Sprintf("the data folder's marker %q", path), stored.Format, identityFormat)
	case err != nil || stored.Format != identityFormat || stored.ID == "":
		return "", errs.New(errs.DataCorrupted, "the data folder's marker %q is damaged", path).WithHint("Restore the file, or remove it to have a new one made.")
	}
	return stored.ID, nil
}
