package sandbox

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

var (
	// exportOptions leave out those that could put a file anywhere but in the target.
	exportOptions = strings.Fields(`format header delimiter delim sep separator null nullstr quote escape force_quote encoding new_line
		prefix suffix dateformat date_format timestampformat timestamp_format array compression codec compression_level
		row_group_size chunk_size row_group_size_bytes row_groups_per_file field_ids kv_metadata parquet_version geoparquet_version
		dictionary_size_limit string_dictionary_page_size_limit write_bloom_filter bloom_filter_false_positive_ratio
		use_tmp_file overwrite overwrite_or_ignore append per_thread_output file_size_bytes partition_by write_partition_columns
		write_empty_file preserve_order return_files return_stats filename_pattern file_extension stats batch_size`)
	namingOptions = []string{"filename_pattern", "file_extension"}
)

// IsNamingOption reports whether an option of COPY, in lower case, names the files that are written.
func IsNamingOption(name string) bool { return slices.Contains(namingOptions, name) }

// CheckExportOption refuses an option of COPY that could put a file anywhere but in the target.
func CheckExportOption(name, value string) error {
	switch name = types.FoldName(name); {
	case !slices.Contains(exportOptions, name):
		return errs.New(errs.Syntax, "option %q not recognized", name).WithHint("It is not among the options of COPY to a file.")
	case slices.Contains(namingOptions, name) && strings.ContainsAny(value, `/\`):
		return errs.New(errs.InvalidParameter, "COPY option %q cannot hold a slash", name).WithHint("Name the folder after TO.")
	}
	return nil
}

// Sources are what no export may touch, each with its dataset's name for a message.
type Sources struct {
	Registered iter.Seq2[string, *manifest.Manifest]
	// BeingRead has the locations of running jobs.
	BeingRead iter.Seq2[string, string]
}

// CheckExport refuses a target that SQL may not write to. It also judges where the links in a folder lead, since a
// partitioned COPY writes through them.
func (s *Sandbox) CheckExport(target string, sources Sources) error {
	if err := s.checkTarget(target, sources); err != nil || files.IsRemote(target) {
		return err
	}
	return filepath.WalkDir(target+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return nil //nolint:nilerr // What cannot be listed holds nothing to write through.
		}
		return s.checkTarget(path, sources)
	})
}

// checkTarget refuses a target that is not allowed, or that could write over Weft's files or a
// source. A folder above those counts, since a partitioned COPY writes below it and OVERWRITE empties it.
func (s *Sandbox) checkTarget(target string, sources Sources) error {
	refusal := func(reason, hint string) error {
		return errs.New(errs.InsufficientPrivilege, "cannot write %q: %s", target, reason).WithHint("%s", hint)
	}
	const sourceHint = "Weft never writes to a source. Export to another place."
	if s.allowed(target) != nil {
		return refusal("it leads outside the allowed locations", AllowHint)
	}
	for _, own := range append([]string{s.config.Data.Path(), s.config.Store}, s.config.Private...) {
		if overlap(target, own) {
			return refusal("Weft keeps its own files there", "Export to a place apart from --data, --store and the files that other flags name.")
		}
	}
	for name, m := range sources.Registered {
		if touchesSource(target, m) {
			return refusal("the source of dataset "+name+" is there", sourceHint)
		}
	}
	for name, location := range sources.BeingRead {
		if touchesLocation(target, location) {
			return refusal("a job is reading the source of "+name+" there", sourceHint)
		}
	}
	return nil
}

func overlap(a, b string) bool { return locations.Within(a, b) || locations.Within(b, a) }

func touchesLocation(target, location string) bool {
	return location != "" && files.IsRemote(target) == files.IsRemote(location) && (overlap(target, location) || source.CouldList(location, target))
}

func touchesSource(target string, m *manifest.Manifest) bool {
	if touchesLocation(target, m.Source.Location) {
		return true
	}
	// Only a link takes a source's file outside its location.
	if files.IsRemote(target) || files.IsRemote(m.Source.Location) {
		return false
	}
	// To replace a file, DuckDB writes another beside it first.
	scratch := filepath.Join(filepath.Dir(target), "tmp_"+filepath.Base(target))
	for _, path := range []string{target, scratch} {
		if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
			continue
		}
		below, err := locations.Guard([]string{path}, nil)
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
