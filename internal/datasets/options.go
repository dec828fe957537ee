package datasets

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const (
	minPartitionBytes = 16 << 10
	maxPartitionBytes = 1 << 40
)

var (
	createOptions    = []string{"format", "types"}
	structureOptions = []string{"format", "types", "partition_size", "row_group_size", "time_grain", "time_zone", "verify", "wait"}
)

// options is a WITH clause, in which the parser has refused repeats. A size of 0 is left to the planner.
type options struct {
	partitionBytes, cellRows int64
	wait, verify             bool
	// format and grain are empty, and zone nil, if not given.
	format, grain string
	zone          *time.Location
	// types is nil if not given.
	types []types.Column
	// reader has a text format's options.
	reader  map[string]string
	missing missing
}

// Waits reports whether a statement lasts as long as its job. One that does not returns the job's id.
func Waits(options []sql.Option) bool {
	for _, option := range options {
		if wait, ok := types.ParseBool(option.Value); ok && option.Name == "wait" {
			return wait
		}
	}
	return true
}

func parseOptions(given []sql.Option, known []string) (options, error) {
	parsed := options{wait: true}
	for _, option := range given {
		if slices.Contains(known, "format") && isReaderOption(option.Name) {
			if err := parsed.setReader(option); err != nil {
				return options{}, err.At(option.Position)
			}
			continue
		}
		if !slices.Contains(known, option.Name) {
			return options{}, errs.New(errs.InvalidParameter, "unknown option %q", option.Name).
				WithHint("This statement takes: %s.", strings.Join(known, ", ")).At(option.Position)
		}
		if err := parsed.set(option); err != nil {
			return options{}, err.At(option.Position)
		}
	}
	return parsed, nil
}

func (o *options) set(option sql.Option) *errs.Error {
	invalid := errs.New(errs.InvalidParameter, "invalid value for option %q: %q", option.Name, option.Value)
	value := strings.ToLower(strings.TrimSpace(option.Value))
	switch option.Name {
	case "format":
		o.format = value
		return source.CheckFormat(value)
	case "types":
		var err *errs.Error
		o.types, err = parseTypes(pairedTypes(option.Value))
		return err
	case "partition_size":
		bytes := parseSize(value)
		if bytes < minPartitionBytes || bytes > maxPartitionBytes {
			return invalid.WithHint("Give a size from '%s' to '%s', such as '512MB'.", spellSize(minPartitionBytes), spellSize(maxPartitionBytes))
		}
		o.partitionBytes = int64(bytes)
	case "row_group_size":
		rows, err := strconv.ParseInt(value, 10, 32)
		if err != nil || rows < 1 {
			return invalid.WithHint("Give a whole number of rows, from 1 to 2147483647.")
		}
		o.cellRows = rows
	case "time_grain":
		if o.grain = strings.TrimSuffix(value, "s"); !slices.Contains(slicing.Grains, slicing.Grain(o.grain)) {
			return invalid.WithHint("Give one of: %s.", spellGrains())
		}
	case "time_zone":
		var err error
		// Go takes these two for the machine's zone and for UTC.
		if o.zone, err = time.LoadLocation(option.Value); err != nil || option.Value == "Local" || option.Value == "" {
			return invalid.WithHint("Give a zone's name, such as 'UTC' or 'Asia/Kolkata'.")
		}
	case "missing":
		if o.missing = missing(value); !slices.Contains([]missing{refuseMissing, dropMissing, keepMissing}, o.missing) {
			return invalid.WithHint("Give error, drop or keep.")
		}
	case "verify":
		var ok bool
		if o.verify, ok = types.ParseBool(value); !ok {
			return invalid.WithHint("Give true or false.")
		}
	case "wait":
		var ok bool
		if o.wait, ok = types.ParseBool(value); !ok {
			return invalid.WithHint("Give true or false.")
		}
	}
	return nil
}

// forSource says how to read a source. What the statement leaves out stays as it is in kept.
func (o *options) forSource(kept manifest.Source) *source.Options {
	merged := &source.Options{Format: cmp.Or(o.format, kept.Format), Types: o.types, Reader: o.reader}
	if o.types == nil {
		merged.Types = kept.Types
	}
	if len(kept.Options) > 0 && merged.Format == kept.Format {
		merged.Reader = maps.Clone(kept.Options)
		maps.Copy(merged.Reader, o.reader)
	}
	return merged
}

// checkFormat refuses the options of a source's files for rows from a query.
func (o *options) checkFormat(draft *manifest.Manifest) error {
	if (draft.Source.Owned() || draft.Source.Location == "") && len(o.types) > 0 {
		return errs.New(errs.InvalidParameter, "the option types is for files, not for the rows of a query").WithHint("Cast the columns in the query.")
	}
	if (draft.Source.Owned() || draft.Source.Location == "") && len(o.reader) > 0 {
		return errs.New(errs.InvalidParameter, "reader options are for CSV and JSON files, not for the rows of a query").WithHint("Leave them out.")
	}
	if o.format != "" && o.format != cmp.Or(draft.Source.Format, source.Parquet) {
		return errs.New(errs.InvalidParameter, "the rows of a query are kept as Parquet, not as %s", o.format).WithHint("Leave out the option format.")
	}
	return nil
}

func spellGrains() string {
	names := make([]string, len(slicing.Grains))
	for i, grain := range slicing.Grains {
		names[i] = string(grain)
	}
	return strings.Join(names, ", ")
}
