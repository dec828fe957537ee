package source

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
)

// diskNode is a local file, folder or link.
type diskNode struct {
	at      string
	kind    fs.FileMode
	allowed func(path string) error
	parents []fs.FileInfo
}

// startOnDisk cuts a path before its first wildcard. A name that exists as written is no wildcard.
func startOnDisk(location string, allowed func(string) error) (node, []string, error) {
	base, pattern := "/", strings.Split(location[1:], "/")
	for ; len(pattern) > 0; pattern = pattern[1:] {
		next := filepath.Join(base, pattern[0])
		if _, err := os.Lstat(next); err != nil && strings.ContainsAny(pattern[0], locations.GlobCharacters) {
			break
		}
		base = next
	}
	if _, err := os.Stat(base); files.IsAbsent(err) {
		return nil, nil, errs.New(errs.UndefinedFile, "location %q %w", location, errNoLocation).
			WithHint("A relative path starts at the folder that Weft was started in.")
	}
	// Like a link, it must be looked at to tell what it is.
	return diskNode{at: base, kind: fs.ModeSymlink, allowed: allowed}, pattern, nil
}

func (n diskNode) path() string { return n.at }

// mayBeFolder does not follow a link that is not allowed, and leaves it to the lister to refuse.
func (n diskNode) mayBeFolder() bool {
	if n.kind != fs.ModeSymlink {
		return n.kind.IsDir()
	}
	if n.allowed(n.at) != nil {
		return true
	}
	info, err := os.Stat(n.at)
	// A broken link to a partition must not pass for a partition that was never there.
	return err != nil || info.IsDir()
}

func (n diskNode) state() (files.File, error) {
	info, err := os.Stat(n.at)
	if err != nil {
		return files.File{}, unreadable(n.at, err)
	}
	if !info.Mode().IsRegular() {
		return files.File{}, errs.New(errs.WrongObjectType, "%q is not a regular file", n.at)
	}
	return files.Local(n.at, info), nil
}

func (n diskNode) entries(context.Context, []string) ([]node, error) {
	info, err := os.Stat(n.at)
	if err != nil {
		return nil, unreadable(n.at, err)
	}
	if slices.ContainsFunc(n.parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil, nil
	}
	listed, err := os.ReadDir(n.at)
	if err != nil {
		return nil, unreadable(n.at, err)
	}
	entries, parents := make([]node, len(listed)), append(slices.Clip(n.parents), info)
	for i, entry := range listed {
		entries[i] = diskNode{at: filepath.Join(n.at, entry.Name()), kind: entry.Type(), allowed: n.allowed, parents: parents}
	}
	return entries, nil
}
