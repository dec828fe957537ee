package source

import (
	"iter"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// hiveFolders finds the folders named key=value by DuckDB's rules, so those above the location count too.
func hiveFolders(path string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
		for _, name := range names[:len(names)-1] {
			key, value, found := strings.Cut(name, "=")
			if found && key != "" && !strings.Contains(value, "=") && !strings.ContainsAny(name, "?\n") && !yield(key, value) {
				return
			}
		}
	}
}

func hiveKeys(path string) (keys []string) {
	for key := range hiveFolders(path) {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// commonHiveKeys fails where DuckDB would silently leave out every key.
func commonHiveKeys(files []manifest.SourceFile) ([]string, error) {
	first := files[0].Path
	keys := hiveKeys(first)
	for _, file := range files[1:] {
		others := hiveKeys(file.Path)
		for _, key := range slices.Concat(keys, others) {
			has, lacks := first, file.Path
			if slices.Contains(others, key) {
				if slices.Contains(keys, key) {
					continue
				}
				has, lacks = lacks, has
			}
			return nil, errs.New(errs.DatatypeMismatch, "Hive key %q is in the path of %q but not in that of %q", key, has, lacks).
				WithHint("Move the stray files, or leave them out with a glob.")
		}
	}
	return keys, nil
}
