package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// absoluteLocation takes a path, or an s3:// URL.
func absoluteLocation(location string) (string, error) {
	if err := source.CheckLocation(location); err != nil || files.IsRemote(location) {
		return location, err
	}
	return filepath.Abs(location)
}

func localPath(path string) (string, error) {
	if files.IsRemote(path) {
		return "", errs.New(errs.FeatureNotSupported, "%q must be on this machine, not on S3", path).WithHint("Name a local path.")
	}
	return absoluteLocation(path)
}

// exportPath returns the location that was checked, with no ~ or .. left for DuckDB to read otherwise.
func (x *execution) exportPath(target string) (string, error) {
	path, err := absoluteLocation(target)
	if err := cmp.Or(x.authorizeWrite("COPY to a file"), err); err != nil {
		return "", err
	}
	return path, x.engine.checkExport(path)
}

// checkCopy guards the file of a COPY, if there is one, whichever way the rows are then moved.
func (x *execution) checkCopy(c *pg.CopyStmt) error {
	switch {
	case c.GetFilename() == "" || c.IsProgram:
		return nil
	case c.IsFrom:
		return x.checkImport(c.Filename)
	}
	for _, option := range c.Options {
		value := option.GetDefElem().Arg
		if list := value.GetList().GetItems(); len(list) > 0 {
			value = list[0]
		}
		if err := checkExportOption(option.GetDefElem().Defname, value.GetString_().GetSval()); err != nil {
			return err
		}
	}
	_, err := x.exportPath(c.Filename)
	return err
}

func optionNames(c *pg.CopyStmt) (names []string) {
	for _, option := range c.Options {
		names = append(names, types.FoldName(option.GetDefElem().Defname))
	}
	return names
}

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

func checkExportOption(name, value string) error {
	switch name = types.FoldName(name); {
	case !slices.Contains(exportOptions, name):
		return errs.New(errs.Syntax, "option %q not recognized", name).WithHint("It is not among the options of COPY to a file.")
	case slices.Contains(namingOptions, name) && strings.ContainsAny(value, `/\`):
		return errs.New(errs.InvalidParameter, "COPY option %q cannot hold a slash", name).WithHint("Name the folder after TO.")
	}
	return nil
}

// checkExport also judges where the links in a folder lead, since a partitioned COPY writes through them.
func (e *Engine) checkExport(target string) error {
	if err := e.checkTarget(target); err != nil || files.IsRemote(target) {
		return err
	}
	return filepath.WalkDir(target+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return nil //nolint:nilerr // What cannot be listed holds nothing to write through.
		}
		return e.checkTarget(path)
	})
}

// checkTarget refuses a target that is not allowed, or that could write over Weft's files or a
// source. A folder above those counts, since a partitioned COPY writes below it and OVERWRITE empties it.
func (e *Engine) checkTarget(target string) error {
	refusal := func(reason, hint string) error {
		return errs.New(errs.InsufficientPrivilege, "cannot write %q: %s", target, reason).WithHint("%s", hint)
	}
	const sourceHint = "Weft never writes to a source. Export to another place."
	if e.fences.allowed(target) != nil {
		return refusal("it leads outside the allowed locations", allowHint)
	}
	for _, own := range append([]string{e.config.Data, e.config.Store}, e.config.Private...) {
		if overlap(target, own) {
			return refusal("Weft keeps its own files there", "Export to a place apart from --data, --store and the files that other flags name.")
		}
	}
	for _, m := range e.datasets.List() {
		if touchesSource(target, m) {
			return refusal("the source of dataset "+spellRelation(m.Name)+" is there", sourceHint)
		}
	}
	for _, job := range e.datasets.Jobs() {
		if job.State == datasets.Running && touchesLocation(target, job.Location) {
			return refusal("a job is reading the source of "+spellRelation(job.Dataset)+" there", sourceHint)
		}
	}
	return nil
}

func overlap(a, b string) bool { return source.Within(a, b) || source.Within(b, a) }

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
