package exports

import (
	"path/filepath"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/pgcopy"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/transfer"
	"github.com/weftdb/weft/internal/types"
)

// Option is one of COPY's.
type Option struct {
	name   string
	values []string
	star   bool
}

// Options are those of a COPY, in either dialect.
type Options []Option

// Names lists them in lower case.
func (options Options) Names() (names []string) {
	for _, o := range options {
		names = append(names, types.FoldName(o.name))
	}
	return names
}

// ParsedOptions reads them from a tree.
func ParsedOptions(nodes []*pg.Node) (options Options) {
	for _, n := range nodes {
		given := n.GetDefElem()
		option := Option{name: given.Defname, star: given.Arg.GetAStar() != nil, values: pgtree.Strings(given.Arg.GetList().GetItems())}
		if value := pgcopy.ValueOf(given) + given.Arg.GetFloat().GetFval(); value != "" {
			option.values = []string{value}
		}
		options = append(options, option)
	}
	return options
}

// WrittenOptions takes the tokens from the opening parenthesis.
func WrittenOptions(tokens ducksql.Tokens) (options Options) {
	for start := 1; start < len(tokens)-1; {
		end := tokens.Find(start, ",")
		option := Option{name: types.FoldName(tokens[start].Text), star: tokens.At(start + 1).Is("*")}
		for _, token := range tokens[min(start+1, end):end] {
			if !token.Is("(", ")", "[", "]", ",", "*") {
				option.values = append(option.values, token.Text)
			}
		}
		options, start = append(options, option), end+1
	}
	return options
}

func (options Options) format() (format string, given bool) {
	i := slices.IndexFunc(options, func(o Option) bool { return o.name == "format" })
	if i < 0 {
		return "", false
	}
	return types.FoldName(strings.Join(options[i].values, ",")), true
}

// isFormat goes by the file's extension if no format is given.
func (options Options) isFormat(file, format string, extensions ...string) bool {
	if named, given := options.format(); given {
		return named == format
	}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(file)))
}

// IsArrow reports whether a file is to be in Arrow's format.
func (options Options) IsArrow(file string) bool {
	return options.isFormat(file, decoders.Arrow, ".arrow", ".feather", ".ipc")
}

// CheckFormat refuses the formats of sources that COPY lacks, whose files it would take for text.
func (options Options) CheckFormat(file string, isFrom bool) error {
	switch isAvro := options.isFormat(file, decoders.Avro, ".avro"); {
	case isFrom && (isAvro || options.IsArrow(file)):
		return errs.New(errs.FeatureNotSupported, "COPY FROM cannot read Arrow or Avro files").WithHint("Use CREATE DATASET name FROM 'file', and then INSERT ... SELECT.")
	case isAvro:
		return errs.New(errs.FeatureNotSupported, "COPY cannot write Avro files").WithHint("Use FORMAT parquet or arrow.")
	}
	return nil
}

// Format is the one that DuckDB will write: the option's, or else the one in the file's name.
func (options Options) Format(file string) string {
	if format, given := options.format(); given {
		return format
	}
	switch types.FoldName(filepath.Ext(transfer.Uncompressed(file))) {
	case ".parquet":
		return "parquet"
	case ".json", ".jsonl", ".ndjson":
		return "json"
	}
	return "csv"
}
