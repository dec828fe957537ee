package source

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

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
			err = l.checkStillFits(opened, column)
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

// checkStillFits refuses a value that is not of the type which its key has. A number may have zeros in front, as hour=00 has after hour=23.
func (l *lister) checkStillFits(opened []manifest.SourceFile, key types.Column) error {
	for _, file := range opened {
		text, null := hiveValue(file.Path, key)
		if null || key.Type.ID == types.Varchar || typeOfValue(text) == key.Type.ID || key.Type.ID == types.BigInt && isPadded(text) {
			continue
		}
		return errs.New(errs.DatatypeMismatch, "Hive key %q is %s in the dataset, but is %q in the path of %q", key.Name, key.Type, text, file.Path).
			WithHint("%s", l.typesHint(key.Name))
	}
	if key.Type.ID == types.BigInt {
		return l.checkPadding(opened, key)
	}
	return nil
}

// checkPadding refuses two spellings of one number, such as 7 and 07, which may be meant as different values. It tells of the first zeros that are dropped.
func (l *lister) checkPadding(opened []manifest.SourceFile, key types.Column) error {
	earlier, spellings, told := withRows(l.earlier), map[string]string{}, false
	for i, file := range slices.Concat(earlier, opened) {
		text, null := hiveValue(file.Path, key)
		if null {
			continue
		}
		number := cmp.Or(strings.TrimLeft(text, "0"), "0")
		if other, seen := spellings[number]; seen && other != text {
			return errs.New(errs.DatatypeMismatch, "Hive key %q is %s in the dataset, but is %q in the path of %q and %q in another", key.Name, key.Type, text, file.Path, other).
				WithHint("%s", l.typesHint(key.Name))
		}
		if spellings[number] = text; number != text && !told {
			if told = true; i >= len(earlier) {
				l.Notice(fmt.Sprintf("Hive key %q is a number in the dataset, so %q is read as %s", key.Name, text, number))
			}
		}
	}
	return nil
}

// isPadded reports whether text is a bigint with zeros in front.
func isPadded(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil && len(text) > 1 && text[0] == '0'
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
