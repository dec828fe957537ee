// Package sandbox keeps a client's SQL to the allowed locations, and away from Weft's own files and from the
// functions of DuckDB that reach past Weft.
package sandbox

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/datadir"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/types"
)

// Config says what SQL may use. Every location is absolute.
type Config struct {
	// Allow lists the files and folders that SQL may use, unless AllowAll is set.
	Allow    []string
	AllowAll bool
	Data     *datadir.Dir
	Store    string
	// Private lists other files that SQL may neither read nor write.
	Private []string
}

// Sandbox is safe for concurrent use.
type Sandbox struct {
	config Config
	whole  locations.Fence
	// private keeps only Weft's own files out of reach.
	private locations.Fence
	// allowed judges one location, local or on S3. scannable lets the store pass too.
	allowed, scannable func(location string) error
}

// AllowHint is the next step for one who is refused a location.
const AllowHint = "Start the server with --allow for each folder or s3:// prefix that SQL may use."

// New returns the sandbox that a Config describes.
func New(c Config) (_ *Sandbox, err error) {
	s, allow := &Sandbox{config: c}, c.Allow
	if c.AllowAll {
		allow = locations.Everywhere()
	}
	withStore := append(slices.Clone(allow), c.Store)
	if s.allowed, err = locations.Guard(allow, nil); err != nil {
		return nil, err
	}
	if s.scannable, err = locations.Guard(withStore, nil); err != nil {
		return nil, err
	}
	// The environment, with its password and keys, is a file in /proc.
	private := slices.Concat(c.Data.Private(), []string{"/proc"}, c.Private)
	if s.whole, err = locations.NewFence(slices.DeleteFunc(withStore, files.IsRemote), private); err == nil {
		s.private, err = locations.NewFence([]string{"/"}, private)
	}
	return s, err
}

// CheckScan refuses a file that no dataset may read.
func (s *Sandbox) CheckScan(location string) error { return s.scannable(location) }

// CheckRead refuses a path or a glob that SQL may not read.
func (s *Sandbox) CheckRead(ctx context.Context, pattern string) error {
	if files.IsRemote(pattern) {
		return errs.New(errs.FeatureNotSupported, "DuckDB's file functions cannot read %q: they take only local paths", pattern).
			WithHint("Run CREATE DATASET name FROM %s, and query the dataset. COPY … FROM loads CSV or JSON from S3 into a table.", types.QuoteText(pattern))
	}
	if err := locations.Check(pattern); err != nil || s.config.AllowAll {
		return err
	}
	return s.whole.Check(ctx, pattern)
}

// CheckImport refuses the file of a COPY FROM if SQL may not read it.
func (s *Sandbox) CheckImport(ctx context.Context, location string) error {
	if !files.IsRemote(location) {
		return s.CheckRead(ctx, location)
	}
	if err := locations.Check(location); err != nil {
		return err
	}
	return s.allowed(location)
}

// NamesFile matches a name that DuckDB would take for a file if no table has it.
var NamesFile = regexp.MustCompile(`(?i)\.(csv|tsv|parquet|(nd)?jsonl?|d?db|duckdb)(\.gz|\.zst)?($|\?)`)

// CheckPossibleFile keeps a name or a string from Weft's own files, wherever it stands. DuckDB itself
// keeps it within the allowed ones. A string such as '.*\.csv' is not refused for its form.
func (s *Sandbox) CheckPossibleFile(ctx context.Context, name string) error {
	ending := strings.ToLower(NamesFile.FindString(name))
	endsLikeData := !strings.Contains(name, "?") && !strings.HasSuffix(ending, "db")
	if s.config.AllowAll || ending == "" || endsLikeData && strings.ContainsAny(name, `\~:`) {
		return nil
	}
	return s.private.Check(ctx, name)
}

// Confinement is the statements that keep DuckDB to the allowed locations, the store and its scratch files. It may
// write wherever it may read, so COPY has a check of its own.
func (s *Sandbox) Confinement() ([]string, error) {
	if s.config.AllowAll {
		return nil, nil
	}
	folders, paths := []string{types.QuoteText(s.config.Data.Spill())}, []string{}
	// What is on S3 never reaches this DuckDB as a location.
	for _, path := range slices.DeleteFunc(append([]string{s.config.Store}, s.config.Allow...), files.IsRemote) {
		switch info, err := os.Stat(path); {
		case err != nil:
			return nil, errs.New(errs.From(err).Code, "cannot allow %q: %w", path, err).
				WithHint("Give --allow a folder or a file that exists, or an s3:// prefix.")
		case info.IsDir():
			folders = append(folders, types.QuoteText(path))
		default:
			paths = append(paths, types.QuoteText(path))
		}
	}
	return []string{
		"SET allowed_directories = [" + strings.Join(folders, ", ") + "]",
		"SET allowed_paths = [" + strings.Join(paths, ", ") + "]",
		"SET enable_external_access = false",
	}, nil
}
