package source

import (
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

var escape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// hiveFolders finds the folders named key=value, as they are spelled. Those above the location count too, as they do for DuckDB.
func hiveFolders(path string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for name := range strings.SplitSeq(path[:strings.LastIndex(path, "/")+1], "/") {
			if key, value, found := strings.Cut(name, "="); found && key != "" && !strings.Contains(value, "=") && !yield(key, value) {
				return
			}
		}
	}
}

// unescape follows Hive, for which a plus and a stray percent sign stand for themselves. What would not be text stays as it is.
func unescape(spelling string) string {
	if !strings.Contains(spelling, "%") {
		return spelling
	}
	text := escape.ReplaceAllStringFunc(spelling, func(code string) string {
		char, _ := url.PathUnescape(code)
		return char
	})
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return spelling
	}
	return text
}

// hiveKeys are in the order of their names.
func hiveKeys(path string) (keys []string) {
	for key := range hiveFolders(path) {
		if key = unescape(key); !hasName(keys, key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// hiveSpelling is what follows the equals sign in the first folder of a key.
func hiveSpelling(path, key string) string {
	for name, value := range hiveFolders(path) {
		if types.FoldName(unescape(name)) == types.FoldName(key) {
			return value
		}
	}
	return ""
}

// commonHiveKeys fails unless all the files have the same keys.
func commonHiveKeys(files []manifest.SourceFile) ([]string, error) {
	first := files[0].Path
	keys := hiveKeys(first)
	for _, file := range files[1:] {
		others := hiveKeys(file.Path)
		for _, key := range slices.Concat(keys, others) {
			has, lacks := first, file.Path
			if hasName(others, key) {
				if hasName(keys, key) {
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
