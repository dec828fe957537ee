package source

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/duck"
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

// hiveColumns types the keys of some files that have been opened, which must be those of any earlier files.
func (l *lister) hiveColumns(ctx context.Context, conn *duck.Conn, opened []manifest.SourceFile) (columns []types.Column, err error) {
	if len(opened) == 0 {
		return nil, nil
	}
	all := opened
	if i := slices.IndexFunc(l.earlier, func(f manifest.SourceFile) bool { return f.Rows() > 0 }); i >= 0 {
		all = slices.Concat(l.earlier[i:i+1], opened)
	}
	keys, err := commonHiveKeys(all)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		column := types.Column{Name: key}
		if i := types.Find(l.Types, key); i >= 0 {
			column.Type = l.Types[i].Type
			err = checkHiveValues(ctx, conn, opened, column)
		} else if l.Previous != nil && IsHiveKey(l.Previous, column) {
			column.Type = l.Previous.Columns[types.Find(l.Previous.Columns, key)].Type
			err = l.checkStillFits(all, column)
		} else {
			column.Type = typeOfKey(opened, key)
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// checkStillFits refuses a value that would have given its key another type, had it been there from the start.
func (l *lister) checkStillFits(files []manifest.SourceFile, key types.Column) error {
	for _, file := range files {
		if text, null := hiveValue(file.Path, key); !null && key.Type.ID != types.Varchar && typeOfValue(text) != key.Type.ID {
			return errs.New(errs.DatatypeMismatch, "Hive key %q is %s in the dataset, but is %q in the path of %q", key.Name, key.Type, text, file.Path).
				WithHint("%s", l.typesHint(key.Name))
		}
	}
	return nil
}

// typeOfKey is text unless every value is of one other type.
func typeOfKey(files []manifest.SourceFile, key string) types.Type {
	var common types.ID
	for _, file := range files {
		if text, null := hiveValue(file.Path, types.Column{Name: key}); !null {
			id := typeOfValue(text)
			if id == types.Varchar || common != "" && id != common {
				return types.Of(types.Varchar)
			}
			common = id
		}
	}
	if common == "" {
		common = types.Varchar
	}
	return types.Of(common)
}

var plainTimestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,6})?$`)

// typeOfValue takes only the usual spelling of a number or a time for one, so 007 keeps its zeros.
func typeOfValue(text string) types.ID {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return types.BigInt
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return types.Date
	}
	if plainTimestamp.MatchString(text) {
		if _, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1)); err == nil {
			return types.Timestamp
		}
	}
	return types.Varchar
}

// checkHiveValues refuses a value that is not of the type that was given for its key.
func checkHiveValues(ctx context.Context, conn *duck.Conn, files []manifest.SourceFile, key types.Column) error {
	byText := groupByValue(files, key)
	values, err := castHiveValues(ctx, conn, byText, key.Type)
	for _, file := range files {
		if text, null := hiveValue(file.Path, key); !null && err == nil && values[text] == nil {
			return errs.New(errs.InvalidText, "Hive key %q is %q in the path of %q, which cannot be read as %s", key.Name, text, file.Path, key.Type).
				WithHint("Give it another type in the option types, or rename the folder.")
		}
	}
	if err != nil {
		return fmt.Errorf("could not read Hive key %q as %s: %w", key.Name, key.Type, err)
	}
	return nil
}
