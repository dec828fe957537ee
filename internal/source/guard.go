package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// maxLinks bounds a chain of symbolic links. It is above what any system follows.
const maxLinks = 255

// Guard returns the check that Discover takes. It refuses a location that leads outside the allowed
// files, folders and prefixes, in the same words whether or not anything is there. For one of Weft's own
// folders it returns fs.SkipDir, so a source above the store does not take in the layouts. Private
// folders are skipped likewise, and what is in them cannot be named either.
func Guard(allow, own []string, private ...string) (func(path string) error, error) {
	roots, err := resolveAll(allow)
	if err != nil {
		return nil, err
	}
	skipped, err := resolveAll(slices.Concat(own, private))
	if err != nil {
		return nil, err
	}
	for i := range skipped {
		skipped[i] = Canonical(skipped[i])
	}
	return func(path string) error {
		target := Canonical(path)
		isOwn, remote := slices.Contains(skipped, target), files.IsRemote(path)
		if remote {
			// To Amazon S3, a key that is spelled otherwise is another key.
			target = path
		}
		switch {
		case remote && climbs(path):
		case isOwn:
			return fs.SkipDir
		case anyContains(skipped[len(own):], target):
			return ownFiles(path)
		case anyContains(roots, target):
			return nil
		}
		return outside(path)
	}, nil
}

func outside(path string) error {
	return errs.New(errs.InsufficientPrivilege, "permission denied for %q: it leads outside the allowed locations", path).
		WithHint("Start the server with --allow for each folder or s3:// prefix that SQL may read.")
}

func ownFiles(path string) error {
	return errs.New(errs.InsufficientPrivilege, "permission denied for %q: it leads to Weft's own files", path).
		WithHint("Name a path or a glob that leaves out the data folder.")
}

func anyContains(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return contains(folder, path) })
}

func contains(folder, path string) bool {
	folder = strings.TrimSuffix(folder, "/")
	return path == folder || strings.HasPrefix(path, folder+"/")
}

func resolveAll(paths []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		path, err := absolute(path)
		if err != nil {
			return nil, err
		}
		if resolved[i] = path; !files.IsRemote(path) {
			resolved[i] = resolve(path)
		}
	}
	return resolved, nil
}

// resolve follows the links in an absolute path. Unlike filepath.EvalSymlinks it does not mind
// what is missing, so a refusal does not depend on what exists.
func resolve(path string) string {
	resolved, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
