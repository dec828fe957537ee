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
)

// maxLinks bounds a chain of symbolic links. It is above what any system follows.
const maxLinks = 255

// Guard returns the check that Discover takes. It refuses a path that leads outside the allowed
// files and folders, in the same words whether or not anything is there. For one of Weft's own
// folders it returns fs.SkipDir, so a source above the store does not take in the layouts.
func Guard(allow, own []string) (func(path string) error, error) {
	roots, err := resolveAll(allow)
	if err != nil {
		return nil, err
	}
	skipped, err := resolveAll(own)
	if err != nil {
		return nil, err
	}
	return func(path string) error {
		target := resolve(path)
		if slices.Contains(skipped, target) {
			return fs.SkipDir
		}
		if slices.ContainsFunc(roots, func(root string) bool { return contains(root, target) }) {
			return nil
		}
		return outside(path)
	}, nil
}

func outside(path string) error {
	return errs.New(errs.InsufficientPrivilege, "permission denied for %q: it leads outside the allowed locations", path).
		WithHint("Start the server with --allow for each folder that SQL may read.")
}

func contains(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func resolveAll(paths []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		path, err := absolute(path)
		if err != nil {
			return nil, err
		}
		resolved[i] = resolve(path)
	}
	return resolved, nil
}

// absolute takes ".." as the system does, from where a link leads. Other links stay, because
// their names may be Hive keys.
func absolute(path string) (string, error) {
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = dir + "/" + path
	}
	clean := "/"
	for name := range strings.SplitSeq(path, "/") {
		if name == ".." {
			clean = resolve(clean)
		}
		clean = filepath.Join(clean, name)
	}
	return clean, nil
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
