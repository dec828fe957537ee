package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// minFileBytes holds the magic twice and the footer's length.
	minFileBytes = 12

	damagedHint = "Replace or remove the file, or leave it out with a glob."
)

// looksLikeParquet decides for a file that was found in a folder. Hive writes files with no extension.
func looksLikeParquet(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".parquet", ".parq", ".pq":
		return true
	case "":
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			head, _, err := readEnds(path, info.Size())
			return err != nil || head == magic
		}
	}
	return false
}

// checkEnds tells a file that is cut short from one that never was Parquet, which DuckDB does not.
func checkEnds(path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errs.New(errs.WrongObjectType, "%q is not a regular file", path)
	}
	head, tail, err := readEnds(path, info.Size())
	switch {
	case err != nil:
		return unreadable(path, err)
	case head == magic && tail == magic && info.Size() >= minFileBytes:
		return nil
	case tail == encryptedMagic:
		return errs.New(errs.FeatureNotSupported, "file %q is encrypted Parquet, which is not supported", path)
	case head == magic:
		return errs.New(errs.BadFileFormat, "Parquet file %q is cut short: it has no footer", path).WithHint(damagedHint)
	case otherFormat(path) != "":
		return unsupportedFormat(path)
	case info.Size() == 0:
		return errs.New(errs.BadFileFormat, "file %q is not Parquet: it is empty", path).WithHint(damagedHint)
	}
	return errs.New(errs.BadFileFormat, "file %q is not Parquet", path).WithHint(damagedHint)
}

func readEnds(path string, size int64) (head, tail string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	var first, last [len(magic)]byte
	if size < int64(len(magic)) {
		return "", "", nil
	}
	if _, err = file.ReadAt(first[:], 0); err == nil {
		_, err = file.ReadAt(last[:], size-int64(len(last)))
	}
	return string(first[:]), string(last[:]), err
}

// otherFormat names the data format that a file's extension claims, if it is not Parquet.
func otherFormat(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	switch filepath.Ext(name) {
	case ".csv", ".tsv":
		return "CSV"
	case ".json", ".jsonl", ".ndjson":
		return "JSON"
	case ".arrow", ".arrows", ".feather", ".ipc":
		return "Arrow"
	case ".avro":
		return "Avro"
	case ".orc":
		return "ORC"
	}
	return ""
}

func unsupportedFormat(path string) error {
	return errs.New(errs.FeatureNotSupported, "file %q is not Parquet, and %s sources are not supported", path, otherFormat(path)).
		WithHint("Convert the source to Parquet.")
}

func nothingAt(location, passedOver string) error {
	if otherFormat(passedOver) != "" {
		return unsupportedFormat(passedOver)
	}
	err := errs.New(errs.UndefinedFile, "location %q has no Parquet files", location).
		WithHint("In a folder, Weft reads the files named *.parquet, and skips names that start with a dot or an underscore.")
	if passedOver != "" {
		return err.WithDetail("It has other files, such as %q.", passedOver)
	}
	return err
}

// refuseTableFormats stops at a folder whose files are not all part of the table.
func refuseTableFormats(folder string, entries []fs.DirEntry) error {
	for _, entry := range entries {
		var format string
		switch name := entry.Name(); {
		case name == "_delta_log":
			format = "Delta Lake"
		case name == ".hoodie":
			format = "Hudi"
		case strings.HasSuffix(name, ".metadata.json") && filepath.Base(folder) == "metadata":
			format = "Iceberg"
		default:
			continue
		}
		return errs.New(errs.FeatureNotSupported, "%q belongs to a table in the %s format, which is not supported", folder, format).
			WithDetail("Read as plain Parquet, its files would give deleted and outdated rows.").
			WithHint("Export the table to plain Parquet.")
	}
	return nil
}
