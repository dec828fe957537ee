package locations

import (
	"io/fs"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// Guard returns the check that source.Discover takes. It refuses a location that leads outside the allowed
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
