package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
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

// exportPath returns the path that was checked, with no ~ or .. left for DuckDB to read otherwise.
func (x *execution) exportPath(target string) (string, error) {
	path, err := localPath(target)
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
		return x.checkReadable(c.Filename)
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
	if err := e.checkTarget(target); err != nil {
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
	if !e.config.AllowAll && !within(target, e.config.Allow...) {
		return refusal("it leads outside the allowed locations", allowHint)
	}
	for _, own := range append([]string{e.config.Data, e.config.Store}, e.config.Private...) {
		if within(target, own) || within(own, target) {
			return refusal("Weft keeps its own files there", "Export to a place apart from --data and --store.")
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

func touchesLocation(target, location string) bool {
	return location != "" && (within(target, location) || within(location, target) || matchesGlob(location, target))
}

func touchesSource(target string, m *manifest.Manifest) bool {
	if touchesLocation(target, m.Source.Location) {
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
