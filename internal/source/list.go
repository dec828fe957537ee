package source

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

const globCharacters = "*?["

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// lister walks one location.
type lister struct {
	ctx     context.Context
	allowed func(path string) error
	// files is keyed by path, since a pattern with ** can reach a file twice.
	files map[string]manifest.SourceFile
	// passedOver is the first file that was left out for not being Parquet.
	passedOver string
}

// list returns the location made absolute, and its files ordered by path, without their row groups.
func list(ctx context.Context, location string, allowed func(string) error) (string, []manifest.SourceFile, error) {
	switch {
	case location == "" || strings.ContainsRune(location, 0):
		return "", nil, errs.New(errs.InvalidParameter, "%q is not a location", location).WithHint("Name a folder, a file or a glob.")
	case urlScheme.MatchString(location):
		return "", nil, errs.New(errs.FeatureNotSupported, "%s locations are not supported", urlScheme.FindString(location)).
			WithHint("Name a local folder, file or glob.")
	}
	location, err := absolute(location)
	if err != nil {
		return "", nil, err
	}
	// The location is refused before anything is looked up, so no error tells what lies outside.
	if err := allowed(location); err != nil && !errors.Is(err, fs.SkipDir) {
		return "", nil, err
	}
	l := &lister{ctx: ctx, allowed: allowed, files: map[string]manifest.SourceFile{}}
	base, pattern := splitGlob(location)
	if _, err := os.Stat(base); isAbsent(err) {
		return "", nil, errs.New(errs.UndefinedFile, "location %q does not exist", location).
			WithHint("A relative path starts at the folder that Weft was started in.")
	}
	if err := l.visit(base, pattern, nil); err != nil {
		return "", nil, err
	}
	if len(l.files) == 0 {
		return "", nil, nothingAt(location, l.passedOver)
	}
	return location, slices.SortedFunc(maps.Values(l.files), func(a, b manifest.SourceFile) int {
		return strings.Compare(a.Path, b.Path)
	}), nil
}

// splitGlob cuts a path before its first wildcard. A name that exists as written is no wildcard.
func splitGlob(path string) (base string, pattern []string) {
	base, pattern = "/", strings.Split(path[1:], "/")
	for ; len(pattern) > 0; pattern = pattern[1:] {
		next := filepath.Join(base, pattern[0])
		if _, err := os.Lstat(next); err != nil && strings.ContainsAny(pattern[0], globCharacters) {
			break
		}
		base = next
	}
	return base, pattern
}

// visit takes what matches the rest of a pattern below a path. Once the pattern is used up, a file
// is taken whatever its name, and a folder for the Parquet files in it.
func (l *lister) visit(path string, pattern []string, parents []fs.FileInfo) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	if err := l.allowed(path); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return unreadable(path, err)
	case !info.IsDir() && len(pattern) > 0:
		return nil
	case !info.IsDir():
		return l.take(path, info)
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return unreadable(path, err)
	}
	if err := refuseTableFormats(path, entries); err != nil {
		return err
	}
	parents = append(slices.Clip(parents), info)
	for _, entry := range entries {
		if err := l.visitEntry(filepath.Join(path, entry.Name()), entry, pattern, parents); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) visitEntry(path string, entry fs.DirEntry, pattern []string, parents []fs.FileInfo) error {
	if len(pattern) == 0 || len(pattern) == 1 && pattern[0] == "**" {
		if isHidden(entry.Name()) || !l.mayHoldParquet(path, entry) {
			return nil
		}
		return l.visit(path, nil, parents)
	}
	if pattern[0] == "**" {
		if !isHidden(entry.Name()) && l.mayBeFolder(path, entry) {
			if err := l.visit(path, pattern, parents); err != nil {
				return err
			}
		}
		return l.visitEntry(path, entry, pattern[1:], parents)
	}
	matched, err := matches(pattern[0], entry.Name())
	if !matched || len(pattern) > 1 && !l.mayBeFolder(path, entry) {
		return err
	}
	return l.visit(path, pattern[1:], parents)
}

// mayBeFolder does not follow a link that is not allowed, and leaves it to visit to refuse.
func (l *lister) mayBeFolder(path string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.IsDir()
	}
	if l.allowed(path) != nil {
		return true
	}
	info, err := os.Stat(path)
	// A broken link to a partition must not pass for a partition that was never there.
	return err != nil || info.IsDir()
}

func (l *lister) mayHoldParquet(path string, entry fs.DirEntry) bool {
	if l.mayBeFolder(path, entry) || looksLikeParquet(path) {
		return true
	}
	if l.passedOver == "" || otherFormat(l.passedOver) == "" && otherFormat(path) != "" {
		l.passedOver = path
	}
	return false
}

func (l *lister) take(path string, info fs.FileInfo) error {
	if !utf8.ValidString(path) {
		return errs.New(errs.InvalidEncoding, "the name of %q is not UTF-8", path).WithHint("Rename the file.")
	}
	if err := checkEnds(path, info); err != nil {
		return err
	}
	l.files[path] = manifest.SourceFile{Path: path, Size: info.Size(), ETag: etag(info)}
	return nil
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
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
