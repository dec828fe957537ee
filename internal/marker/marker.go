// Package marker is the small file that gives a store or a data folder its format and its id.
package marker

import (
	"encoding/json"
	"fmt"

	"github.com/weftdb/weft/internal/errs"
)

// Kind is the markers of one kind of folder.
type Kind struct {
	// Owner is what errors call the folder, and Remedy is their hint for a marker that is damaged.
	Owner, Remedy string
	// Format is the only one that is read and written.
	Format int
}

type file struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

// Encode returns the marker of an id.
func (k Kind) Encode(id string) []byte {
	// A number and a string cannot fail.
	data, _ := json.Marshal(file{k.Format, id})
	return data
}

// Decode returns the id in the marker that was read from a location.
func (k Kind) Decode(location string, data []byte) (id string, err error) {
	var found file
	what := fmt.Sprintf("%s's marker %q", k.Owner, location)
	switch err := json.Unmarshal(data, &found); {
	case found.Format > k.Format:
		return "", errs.NewerFormat(what, found.Format, k.Format)
	case err != nil || found.Format != k.Format || found.ID == "":
		return "", errs.New(errs.DataCorrupted, "%s is damaged", what).WithHint("%s", k.Remedy)
	}
	return found.ID, nil
}
