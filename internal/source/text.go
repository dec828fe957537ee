package source

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/format/textfile"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// textBytes is about the most that it takes to go through a text file on one thread.
const textBytes = 32 << 20

var (
	// compressedNames end those of text files. All but gzip's and zstd's are known so as to be refused, and not left out.
	compressedNames = regexp.MustCompile(`\.(gz|gzip|zst|zstd|bz2|xz|lz4|lzo|snappy|deflate|br|zip|7z)$`)
	proseNames      = regexp.MustCompile(`^(readme|licen[cs]e|notice|changelog)(\.txt)?$`)
)

// textFormatOf is the text format that a file has by its name, or by the option if its name says nothing.
func (l *lister) textFormatOf(path string, named bool) fileFormat {
	name := strings.ToLower(nameOf(path))
	f, given := formatOfName(name), formatNamed(l.Format)
	extension := filepath.Ext(compressedNames.ReplaceAllString(name, ""))
	switch {
	case !named && proseNames.MatchString(name):
	case given.text && (extension == ".txt" || f.name == "" && unmarked.MatchString(extension)):
		return given
	case f.text:
		return f
	}
	return fileFormat{}
}

// listText takes a folder's text files, if it has no files of a table's formats.
func (l *lister) listText(ctx context.Context, location string) error {
	for _, c := range l.found {
		if c.named || formatOfName(c.Path).name != "" {
			return nil
		}
	}
	switch csv, json := l.otherFormats[decoders.CSV], l.otherFormats[decoders.JSON]; {
	case l.Format != "" || csv == "" && json == "":
		return nil
	case len(l.found) > 0 && l.holdsTable(ctx):
		return nil
	case csv != "" && json != "":
		return errs.New(errs.DatatypeMismatch, "location %q mixes formats: %q is CSV but %q is JSON", location, csv, json).
			WithHint("A dataset has one format. Pick its files with a glob, or with an option such as WITH (format = 'csv').")
	default:
		l.Format = formatOfName(cmp.Or(csv, json)).name
	}
	_, err := l.list(ctx, location)
	return err
}

// holdsTable looks for a binary format among files whose names do not tell.
func (l *lister) holdsTable(ctx context.Context) bool {
	for _, c := range l.found {
		if f, err := (&ends{file: c.File}).format(ctx); err != nil || f.name != "" {
			return true
		}
	}
	return false
}

// textOptions reads Hive keys as text, since their values come from the paths.
func (l *lister) textOptions(format string) (*textfile.Options, error) {
	var given []types.Column
	if l.Previous != nil {
		for _, key := range l.Previous.Source.HiveKeys {
			given = append(given, types.Column{Name: key, Type: types.Of(types.Varchar)})
		}
	}
	return textfile.NewOptions(format == decoders.JSON, l.Reader, append(given, l.Types...))
}

func (in *inspector) inspectText(ctx context.Context, c candidate, ends *ends, file *inspected) error {
	options, err := in.textOptions(file.format)
	if err != nil {
		return err
	}
	if err := in.memory.Acquire(ctx, min(8*file.Size, textBytes)); err != nil {
		return err
	}
	defer in.memory.Release(min(8*file.Size, textBytes))
	file.survey, err = textfile.Examine(ctx, ends, file.SourceFile, options, max(1, runtime.GOMAXPROCS(0)/len(in.found)))
	if err == nil {
		file.schema = new(schema)
	} else if f, unread := ends.format(ctx); unread == nil && f.name != "" {
		return wrongFormat(c, file.format, f)
	}
	return err
}

// settleText types the columns of text files together. The files get no shape, since each is read in the dataset's types.
func (l *lister) settleText(found []inspected) (err error) {
	var surveys []*textfile.Survey
	for _, file := range found {
		if file.survey != nil {
			surveys = append(surveys, file.survey)
		}
	}
	if len(found) > 0 && len(l.Reader) > 0 && !formatNamed(found[0].format).text {
		return errs.New(errs.InvalidParameter, "reader options are for CSV and JSON, but %q is %s", found[0].Path, formatNamed(found[0].format).title).
			WithHint("Leave them out.")
	}
	if len(surveys) == 0 {
		return nil
	}
	l.textColumns, err = textfile.Settle(surveys, l.Previous, l.Notice)
	if err == nil && len(l.textColumns)+len(l.Types) == 0 {
		return errs.New(errs.BadFileFormat, "file %q has no columns", surveys[0].File.Path).WithHint("Give it a header or a row, or give the columns in the option types.")
	}
	for i, file := range found {
		if file.survey != nil {
			found[i].SourceFile = file.survey.File
		}
	}
	return err
}

func hasTextColumn(listed []manifest.SourceFile, name string) bool {
	return slices.ContainsFunc(listed, func(f manifest.SourceFile) bool {
		return f.Text != nil && (f.Rows() == 0 && len(listed) == 1 ||
			slices.ContainsFunc(f.Text.Columns, func(c manifest.TextColumn) bool { return hasName([]string{c.Name}, name) }))
	})
}
