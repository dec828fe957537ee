package source

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

var (
	errNoLocation = errors.New("does not exist")
	// unmarked matches the extensions that say nothing of a format, as in Hive's 000000_0, 000000_0.gz and part-00000.c000.
	unmarked = regexp.MustCompile(`(?i)^(|\.[a-z]?\d[\w-]*|\.(snappy|gz|gzip|zst|zstd|lz4|br|deflate|bz2|dat|data))$`)
)

// node is a file or a folder, on a disk or in a bucket.
type node interface {
	path() string
	// mayBeFolder looks at nothing that is not allowed.
	mayBeFolder() bool
	state() (files.File, error)
	// entries are in the order of their names. The pattern says which of them will be visited.
	entries(ctx context.Context, pattern []string) ([]node, error)
}

func nameOf(path string) string { return path[strings.LastIndex(path, "/")+1:] }

// candidate is a file that may be part of the source.
type candidate struct {
	files.File
	// named means that the location or its pattern names the file, so it must be data. Others were found in a folder.
	named bool
}

// lister walks one location.
type lister struct {
	Options
	// found is keyed by path, since a pattern with ** can reach a file twice.
	found map[string]candidate
	// passedOver is a file that was left out for its format.
	passedOver string
	// otherFormats has the first file of each format that was left out, and textColumns are those of a text source.
	otherFormats map[string]string
	textColumns  []types.Column
	// base is the location up to its first wildcard, and single says that this is a file.
	base   string
	single bool

	// earlier are the files of Previous, which known indexes.
	earlier []manifest.SourceFile
	known   map[files.File]int
}

func newLister(options *Options) *lister {
	l := &lister{found: map[string]candidate{}, otherFormats: map[string]string{}}
	if options != nil {
		l.Options = *options
	}
	if l.Previous != nil {
		l.resume(l.Previous)
	}
	if l.Allowed == nil {
		l.Allowed = func(string) error { return nil }
	}
	if l.Notice == nil {
		l.Notice = func(string) {}
	}
	return l
}

// list finds the candidates, and returns the location made absolute.
func (l *lister) list(ctx context.Context, location string) (string, error) {
	if err := locations.Check(location); err != nil {
		return "", err
	}
	location, err := locations.Absolute(location)
	if err != nil {
		return "", err
	}
	// The location is refused before anything is looked up, so no error tells what lies outside.
	if err := l.Allowed(location); err != nil && !errors.Is(err, fs.SkipDir) {
		return "", err
	}
	var base node
	var pattern []string
	if files.IsRemote(location) {
		base, pattern, err = startInBucket(ctx, location, l.Allowed)
	} else {
		base, pattern, err = startOnDisk(location, l.Allowed)
	}
	// A bucket has no empty folders.
	if errors.Is(err, errNoLocation) && (l.Previous != nil || len(l.Types) > 0 && files.IsRemote(location)) {
		return location, nil
	}
	if err != nil {
		return "", err
	}
	l.base, l.single = base.path(), l.Allowed(base.path()) == nil && !base.mayBeFolder()
	return location, l.visit(ctx, base, pattern, true)
}

// visit takes what matches the rest of a pattern below a node. Once the pattern is used up, a file
// is taken whatever its name, and a folder for the data in it.
func (l *lister) visit(ctx context.Context, n node, pattern []string, named bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// What is allowed of a folder is allowed of a plain file in it, and asking would cost more than listing it.
	if onDisk, is := n.(diskNode); is && onDisk.kind.IsRegular() && len(pattern) == 0 {
		return l.take(n, named)
	}
	if err := l.Allowed(n.path()); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil {
		return err
	}
	if !n.mayBeFolder() {
		if len(pattern) > 0 {
			return nil
		}
		return l.take(n, named)
	}
	entries, err := n.entries(ctx, pattern)
	if err != nil {
		return err
	}
	if err := l.refuseTable(ctx, n.path(), entries); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := l.visitEntry(ctx, entry, pattern); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) visitEntry(ctx context.Context, entry node, pattern []string) error {
	name := nameOf(entry.path())
	if len(pattern) == 0 || len(pattern) == 1 && pattern[0] == "**" {
		if isHidden(name) {
			return nil
		}
		f, text := formatOfName(name), l.textFormatOf(name, false)
		if entry.mayBeFolder() || l.takes(text) || !f.text && l.takes(f) || f.name == "" && unmarked.MatchString(filepath.Ext(name)) {
			return l.visit(ctx, entry, nil, false)
		}
		if f.text {
			f = text
		}
		if f.name != "" && l.otherFormats[f.name] == "" {
			l.otherFormats[f.name] = entry.path()
		}
		l.passOver(entry.path())
		return nil
	}
	if pattern[0] == "**" {
		if !isHidden(name) && entry.mayBeFolder() {
			if err := l.visit(ctx, entry, pattern, false); err != nil {
				return err
			}
		}
		return l.visitEntry(ctx, entry, pattern[1:])
	}
	matched, err := matches(pattern[0], name)
	if !matched || len(pattern) > 1 && !entry.mayBeFolder() {
		return err
	}
	return l.visit(ctx, entry, pattern[1:], true)
}

// takes reports whether a file in a folder counts. With no format asked for, all that hold a table's rows do,
// so that a table which is partly in another format is refused and not read in part.
func (l *lister) takes(f fileFormat) bool {
	return f.name != "" && f.name == l.Format || l.Format == "" && f.name != "" && !f.text
}

// passOver keeps the file that best explains why nothing was found.
func (l *lister) passOver(path string) {
	if l.passedOver == "" || formatOfName(l.passedOver).name == "" && formatOfName(path).name != "" {
		l.passedOver = path
	}
}

func (l *lister) take(n node, named bool) error {
	file, err := n.state()
	if errs.Has(err, errs.WrongObjectType) && !named && filepath.Ext(n.path()) == "" {
		return nil
	}
	// A file with no bytes is a marker, or is yet to be written.
	if err == nil && (file.Size > 0 || l.single && l.Previous == nil) {
		l.found[file.Path] = candidate{file, named || l.found[file.Path].named}
	}
	return err
}
