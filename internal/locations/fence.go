package locations

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// Fence says which paths and globs may be handed to DuckDB to read. DuckDB keeps to the allowed
// folders by itself, but it cannot leave out a part of one, and it lists names through any link.
type Fence struct{ allow, private []string }

// NewFence takes the files and folders that may be read, and those among them that may not.
func NewFence(allow, private []string) (f Fence, err error) {
	if f.allow, err = resolveAll(allow); err == nil {
		f.private, err = resolveAll(private)
	}
	return f, err
}

// Check refuses a path or a glob that could lead to a private file or outside the allowed ones.
func (f Fence) Check(ctx context.Context, pattern string) error {
	// DuckDB reads each of these as something other than a plain path.
	if strings.HasPrefix(pattern, "~") || strings.HasPrefix(strings.ToLower(pattern), "file:") || strings.ContainsAny(pattern, "\\\x00") {
		return errs.New(errs.InsufficientPrivilege, "permission denied for %q: it is not a plain path", pattern).
			WithHint("Write the path in full, with no ~, file: or backslash.")
	}
	full := pattern
	if !filepath.IsAbs(full) {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		full = dir + "/" + full
	}
	// After a link, ".." leads to one place by the system's reading and to another by the text's.
	for _, reading := range slices.Compact([]string{full, filepath.Clean(full)}) {
		r := reach{Fence: f, ctx: ctx, pattern: pattern, seen: map[step]bool{}}
		if err := r.visit("/", strings.Split(reading, "/")); err != nil {
			return err
		}
	}
	return nil
}

func (f Fence) allows(path string) bool { return anyContains(f.allow, path) }

// isPrivate ignores case, as some file systems do.
func (f Fence) isPrivate(path string) bool {
	return slices.ContainsFunc(f.private, func(root string) bool { return contains(strings.ToLower(root), strings.ToLower(path)) })
}

// reach walks all that a pattern could match. It errs on the side of more, so that it need not
// imitate DuckDB's rules: a wildcard matches anything, and every link is followed.
type reach struct {
	Fence
	ctx     context.Context
	pattern string
	seen    map[step]bool
}

// step is a folder, and how many names of the pattern are left there.
type step struct {
	folder string
	left   int
}

// visit takes a path that has no links in it.
func (r reach) visit(path string, rest []string) error {
	if len(rest) == 0 {
		if err := r.admit(path); err != nil || !isFolder(path) {
			return err
		}
		// DuckDB takes a folder for the files below it.
		rest = []string{"**"}
	}
	name := rest[0]
	if r.isPrivate(path) && isFolder(path) {
		return r.admit(path)
	}
	if !strings.ContainsAny(name, GlobCharacters) {
		return r.visit(resolve(filepath.Join(path, name)), rest[1:])
	}
	here := step{path, len(rest)}
	if r.seen[here] || r.allows(path) && !isFolder(path) {
		return nil
	}
	r.seen[here] = true
	// A name that exists as it is written may lie on the way to an allowed folder.
	if _, err := os.Lstat(filepath.Join(path, name)); err != nil && !r.allows(path) {
		return r.admit(path)
	}
	if name == "**" && len(rest) > 1 {
		if err := r.visit(path, rest[1:]); err != nil {
			return err
		}
	}
	return r.visitEntries(path, rest)
}

func (r reach) visitEntries(folder string, rest []string) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	// A private file may come into being before DuckDB looks.
	for _, private := range r.private {
		if len(rest) == 1 && filepath.Dir(private) == folder && couldMatch(rest[0], filepath.Base(private)) {
			return r.admit(private)
		}
	}
	// What Weft cannot list, DuckDB cannot either.
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !couldMatch(rest[0], entry.Name()) {
			continue
		}
		path, below := filepath.Join(folder, entry.Name()), entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			path = resolve(path)
			below = isFolder(path)
		}
		var err error
		switch {
		case below && rest[0] == "**":
			err = r.visit(path, rest)
		case len(rest) > 1 && below:
			err = r.visit(path, rest[1:])
		case len(rest) == 1 && !below:
			err = r.admit(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// admit words a refusal by the pattern, so that it tells nothing of what was found.
func (r reach) admit(path string) error {
	switch {
	case !r.allows(path):
		return outside(r.pattern)
	case r.isPrivate(path):
		return ownFiles(r.pattern)
	}
	return nil
}

// couldMatch compares only what comes before a pattern's first wildcard and after its last.
func couldMatch(pattern, name string) bool {
	pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	return strings.HasPrefix(name, pattern[:strings.IndexAny(pattern, GlobCharacters)]) &&
		strings.HasSuffix(name, pattern[strings.LastIndexAny(pattern, GlobCharacters+"]")+1:])
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
