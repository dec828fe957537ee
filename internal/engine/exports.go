package engine

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
)

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

func localPath(path string) (string, error) {
	if scheme := urlScheme.FindString(path); scheme != "" {
		return "", errs.New(errs.FeatureNotSupported, "%s locations are not supported", scheme).WithHint("Name a local path.")
	}
	return filepath.Abs(path)
}

// within reports whether a path leads into any of the roots, links followed.
func within(path string, roots ...string) bool {
	check, err := source.Guard(roots, nil)
	return err == nil && check(path) == nil
}

// checkExport refuses a target that is not allowed, or that could write over Weft's files or a
// source. A folder above those counts, since a partitioned COPY writes below it and OVERWRITE empties it.
func (e *Engine) checkExport(target string) error {
	refusal := func(reason, hint string) error {
		return errs.New(errs.InsufficientPrivilege, "cannot write %q: %s", target, reason).WithHint("%s", hint)
	}
	if !e.config.AllowAll && !within(target, e.config.Allow...) {
		return refusal("it leads outside the allowed locations", allowHint)
	}
	for _, own := range []string{e.config.Data, e.config.Store} {
		if within(target, own) || within(own, target) {
			return refusal("Weft keeps its own files there", "Export to a place apart from --data and --store.")
		}
	}
	for _, m := range e.datasets.List() {
		if touchesSource(target, m) {
			return refusal("the source of dataset "+spellRelation(m.Name)+" is there", "Weft never writes to a source. Export to another place.")
		}
	}
	return nil
}

func touchesSource(target string, m *manifest.Manifest) bool {
	location := m.Source.Location
	if within(target, location) || within(location, target) || matchesGlob(location, target) {
		return true
	}
	// To replace a file, DuckDB writes another beside it first.
	scratch := filepath.Join(filepath.Dir(target), "tmp_"+filepath.Base(target))
	for _, path := range []string{target, scratch} {
		if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
			continue
		}
		below, err := source.Guard([]string{path}, nil)
		for _, segment := range m.Segments {
			for _, file := range segment.Files {
				if err != nil || below(file.Path) == nil {
					return true
				}
			}
		}
	}
	return false
}

// matchesGlob reports whether listing the pattern again could take in what is written at path.
func matchesGlob(pattern, path string) bool {
	patterns, names := strings.Split(pattern, "/"), strings.Split(path, "/")
	for i := range min(len(patterns), len(names)) {
		if patterns[i] == "**" {
			break
		}
		if matched, _ := filepath.Match(patterns[i], names[i]); !matched {
			return false
		}
	}
	return true
}
