package source

import (
	"path/filepath"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
)

// CouldList reports whether listing a location again could take in what is written at a path, or below it.
func CouldList(location, path string) bool {
	if files.IsRemote(location) {
		location, path = locations.Canonical(location), locations.Canonical(path)
	}
	patterns, names := strings.Split(location, "/"), strings.Split(path, "/")
	for i := range min(len(patterns), len(names)) {
		if patterns[i] == "**" {
			break
		}
		if matched, _ := matches(patterns[i], names[i]); !matched {
			return false
		}
	}
	return true
}

// matches is a shell's match, in which only a pattern that starts like a hidden name finds one.
func matches(pattern, name string) (bool, error) {
	if isHidden(name) && !isHidden(pattern) {
		return false, nil
	}
	if pattern == name {
		return true, nil
	}
	matched, err := filepath.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	if err != nil {
		return false, errs.New(errs.InvalidParameter, "%q is neither a name that exists nor a valid glob", pattern)
	}
	return matched, nil
}

// isHidden follows Spark: _SUCCESS and _temporary are hidden, but _key=1 is a partition.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".crc") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
