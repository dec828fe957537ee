// Package locations checks and compares the paths and s3:// URLs that users name, and keeps them within what the operator allows.
package locations

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// GlobCharacters make a name a pattern.
const GlobCharacters = "*?["

// Everywhere is the roots that hold every location.
func Everywhere() []string { return []string{"/", files.Scheme} }

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// Check refuses what is neither a path nor an s3:// URL that every store reads alike.
func Check(location string) error {
	switch scheme := urlScheme.FindString(location); {
	case location == "" || strings.ContainsRune(location, 0):
		return errs.New(errs.InvalidParameter, "%q is not a location", location).WithHint("Name a local path or an s3:// URL.")
	case scheme == "":
		return nil
	case scheme != files.Scheme:
		return errs.New(errs.FeatureNotSupported, "%s locations are not supported", scheme).WithHint("%s", schemeHint(scheme))
	case !utf8.ValidString(location):
		return errs.New(errs.InvalidEncoding, "location %q is not UTF-8", location)
	case climbs(location):
		return errs.New(errs.InvalidParameter, "location %q has . or .. in it, which stores read in different ways", location).
			WithHint("Write the key in full.")
	}
	_, _, err := files.Split(location)
	return err
}

func schemeHint(scheme string) string {
	switch strings.ToLower(scheme) {
	case files.Scheme, "s3a://", "s3n://":
		return "Write s3:// in its place."
	case "file://":
		return "Write the path alone."
	}
	return "Name a local path or an s3:// URL. For another store that speaks S3, set AWS_ENDPOINT_URL."
}

// segments cuts a URL as the loosest of stores do, for which a backslash is a slash and two slashes are one.
func segments(url string) []string {
	return strings.FieldsFunc(strings.TrimPrefix(url, files.Scheme), func(r rune) bool { return r == '/' || r == '\\' })
}

func climbs(url string) bool {
	return slices.ContainsFunc(segments(url), func(name string) bool { return name == "." || name == ".." })
}

// Within reports whether a location could be a root or lie below it, with links followed and however a store reads the keys.
func Within(location, root string) bool {
	both, err := resolveAll([]string{root, location})
	return err != nil || contains(Canonical(both[0]), Canonical(both[1]))
}

// Canonical gives one spelling to all the absolute locations that could be the same place.
func Canonical(location string) string {
	if !files.IsRemote(location) {
		return resolve(location)
	}
	names := segments(location)
	if len(names) > 0 {
		names[0] = strings.ToLower(names[0])
	}
	return files.Scheme + strings.Join(names, "/")
}

// Absolute takes ".." as the system does, from where a link leads. Other links stay, because
// their names may be Hive keys. A URL stays as it is.
func Absolute(path string) (string, error) {
	if files.IsRemote(path) {
		return path, nil
	}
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
		path, err := Absolute(path)
		if err != nil {
			return nil, err
		}
		if resolved[i] = path; !files.IsRemote(path) {
			resolved[i] = resolve(path)
		}
	}
	return resolved, nil
}

// maxLinks bounds a chain of symbolic links. It is above what any system follows.
const maxLinks = 255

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
