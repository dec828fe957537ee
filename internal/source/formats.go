package source

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/parquet"
)

const (
	encryptedMagic = "PARE"
	arrowMagic     = "ARROW1"

	damagedHint = "Replace or remove the file, or leave it out with a glob."
	convertHint = "Convert the source to Parquet, Arrow, Avro, CSV or JSON."
)

// fileFormat is a format that Weft reads, or knows well enough to refuse by name. The zero value is none of them.
type fileFormat struct {
	// name is as the option has it, and title as a message does.
	name, title string
	extensions  []string
	// magic starts a file.
	magic string
	// Files of text often lie beside a table's, and are then no part of it.
	readable, text bool
}

var formats = []fileFormat{
	{name: decoders.Parquet, title: "Parquet", extensions: []string{".parquet", ".parq", ".pq"}, magic: parquet.Magic, readable: true},
	{name: decoders.Arrow, title: "Arrow", extensions: []string{".arrow", ".feather", ".ipc"}, magic: arrowMagic, readable: true},
	{name: decoders.Avro, title: "Avro", extensions: []string{".avro"}, magic: "Obj\x01", readable: true},
	{name: "arrows", title: "Arrow stream", extensions: []string{".arrows"}},
	{name: "orc", title: "ORC", extensions: []string{".orc"}, magic: "ORC"},
	{name: "sequencefile", title: "SequenceFile", extensions: []string{".seq", ".sequencefile"}, magic: "SEQ\x06"},
	{name: decoders.CSV, title: "CSV", extensions: []string{".csv", ".tsv", ".psv", ".tab", ".txt"}, readable: true, text: true},
	{name: decoders.JSON, title: "JSON", extensions: []string{".json", ".jsonl", ".ndjson"}, readable: true, text: true},
}

func findFormat(is func(fileFormat) bool) fileFormat {
	if i := slices.IndexFunc(formats, is); i >= 0 {
		return formats[i]
	}
	return fileFormat{}
}

func formatNamed(name string) fileFormat {
	return findFormat(func(f fileFormat) bool { return f.name == name })
}

func formatOfName(path string) fileFormat {
	name := strings.ToLower(path)
	plain := compressedNames.ReplaceAllString(name, "")
	return findFormat(func(f fileFormat) bool {
		return slices.Contains(f.extensions, filepath.Ext(name)) || f.text && slices.Contains(f.extensions, filepath.Ext(plain))
	})
}

func formatOfHead(head []byte) fileFormat {
	if bytes.HasPrefix(head, []byte(encryptedMagic)) {
		return formatNamed(Parquet)
	}
	return findFormat(func(f fileFormat) bool { return f.magic != "" && bytes.HasPrefix(head, []byte(f.magic)) })
}

// CheckFormat refuses a value of the option `format` that Weft cannot read.
func CheckFormat(name string) *errs.Error {
	switch f := formatNamed(name); {
	case f.readable:
		return nil
	case f.name != "":
		return errs.New(errs.FeatureNotSupported, "format %q is not supported", name).WithHint(convertHint)
	}
	return errs.New(errs.InvalidParameter, "invalid value for option %q: %q", "format", name).WithHint("Give 'parquet', 'arrow', 'avro', 'csv' or 'json'.")
}

func unsupportedFormat(path string, f fileFormat) error {
	return errs.New(errs.FeatureNotSupported, "file %q is %s, and %[2]s sources are not supported", path, f.title).WithHint(convertHint)
}

// wrongFormat is for a file that does not start as one of the wanted format does.
func wrongFormat(file candidate, wanted string, found fileFormat) error {
	title := formatNamed(wanted).title
	if title == "" {
		title = "Parquet, Arrow, Avro, CSV or JSON"
	}
	if claimed := formatOfName(file.Path); found.name == "" && (!claimed.readable || claimed.text) {
		found = claimed
	}
	switch {
	case found.readable:
		return errs.New(errs.BadFileFormat, "file %q is not %s: it is %s", file.Path, title, found.title).
			WithHint("Give format = '%s', or leave the file out with a glob.", found.name)
	case found.name != "":
		return unsupportedFormat(file.Path, found)
	case file.Size == 0:
		return errs.New(errs.BadFileFormat, "file %q is not %s: it is empty", file.Path, title).WithHint(damagedHint)
	case wanted == "":
		return errs.New(errs.BadFileFormat, "file %q is not Parquet, Arrow or Avro", file.Path).WithHint("If it is text, give format = 'csv' or format = 'json'.")
	}
	return errs.New(errs.BadFileFormat, "file %q is not %s", file.Path, title).WithHint(damagedHint)
}

func mixedFormats(location string, first, other inspected) error {
	return errs.New(errs.DatatypeMismatch, "location %q mixes formats: %q is %s but %q is %s",
		location, first.Path, formatNamed(first.format).title, other.Path, formatNamed(other.format).title).
		WithHint("A dataset has one format. Pick its files with a glob, or with an option such as WITH (format = 'parquet').")
}

// tellOtherFormats names what was left out beside a source's files, since it may hold rows that were meant to count.
func (l *lister) tellOtherFormats(own string) {
	for _, f := range formats {
		if path := l.otherFormats[f.name]; path != "" && own != "" && f.name != own {
			l.Notice(fmt.Sprintf("the source is %s, so %q and any other %s files are passed over; a glob picks files without this notice", formatNamed(own).title, path, f.title))
		}
	}
}

func (l *lister) nothingAt(location string) error {
	title, other := "Parquet, Arrow, Avro, CSV or JSON", formatOfName(l.passedOver)
	if l.Format != "" {
		title = formatNamed(l.Format).title
	}
	if other.name != "" && !other.readable {
		return unsupportedFormat(l.passedOver, other)
	}
	err := errs.New(errs.UndefinedFile, "location %q has no %s files", location, title).
		WithHint("In a folder, Weft reads the files named *.parquet, *.arrow, *.avro, *.csv or *.json, and skips names that start with a dot or an underscore. For text with no extension, give format.")
	if l.passedOver != "" {
		return err.WithDetail("It has other files, such as %q.", l.passedOver)
	}
	return err
}
