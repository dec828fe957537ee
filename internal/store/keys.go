package store

import (
	"io/fs"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// checkKey refuses what could leave the store or mean different things to different stores.
// Names that start with a dot are kept for unfinished objects, and the store's id.
func checkKey(key string) error {
	if !fs.ValidPath(key) || strings.ContainsAny(key, "\\\x00") || strings.Contains("/"+key, "/.") {
		return errs.New(errs.Internal, "%q is not a key of the store: %w", key, fs.ErrInvalid)
	}
	return nil
}

// checkFolder also takes the whole store's, which is empty.
func checkFolder(folder string) error {
	if folder == "" {
		return nil
	}
	return checkKey(folder)
}

// KeyOf undoes a store's Locate.
func KeyOf(s Store, location string) string {
	return strings.TrimPrefix(location, strings.TrimSuffix(s.Locate(""), "/")+"/")
}
