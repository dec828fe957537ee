package textfile

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// aliases are DuckDB's other names for some options.
var aliases = map[string]string{
	"sep": "delim", "separator": "delim", "delimiter": "delim", "null": "nullstr", "column_names": "names",
	"date_format": "dateformat", "timestamp_format": "timestampformat",
}

var (
	sharedOptions = []string{"dateformat", "timestampformat", "encoding", "compression", "all_varchar"}
	csvOptions    = []string{
		"delim", "quote", "escape", "header", "skip", "comment", "nullstr", "allow_quoted_nulls", "force_not_null", "null_padding",
		"decimal_separator", "thousands", "names",
	}
	// needlessOptions tune a reader that samples, or ask for what is always done.
	needlessOptions = []string{
		"auto_detect", "sample_size", "files_to_sniff", "maximum_sample_files", "union_by_name", "new_line", "parallel", "buffer_size",
		"max_line_size", "maximum_line_size", "maximum_object_size",
	}
	// lossyOptions would let rows go unread, or write them elsewhere.
	lossyOptions = []string{"ignore_errors", "strict_mode", "store_rejects", "rejects_table", "rejects_scan", "rejects_limit"}
)

// Options say how the files of one source are read.
type Options struct {
	isJSON bool
	types  []types.Column
	// text has what was given of each file's. The rest is told from the file.
	text                          manifest.Text
	hasEscape, hasHeader, hasSkip bool
	header, padded, allText       bool
	skip                          int64
	names, notNull                []string
	// refuted are the spellings that the options rule out.
	refuted    traits
	groupBytes int
}

// IsOption reports whether a name is that of a reader option.
func IsOption(name string) bool {
	return aliases[name] != "" || slices.Contains(slices.Concat(sharedOptions, csvOptions, needlessOptions, lossyOptions), name)
}

// OptionName is an option's usual name.
func OptionName(name string) string {
	if usual := aliases[name]; usual != "" {
		return usual
	}
	return name
}

// CheckOption refuses a value that an option cannot have. A list is given as a JSON array.
func CheckOption(name, value string) *errs.Error { return new(Options).set(OptionName(name), value) }

// NewOptions checks reader options, under their usual names, and the types that were given for some columns.
func NewOptions(isJSON bool, given map[string]string, columns []types.Column) (*Options, error) {
	o := &Options{isJSON: isJSON, types: columns, text: manifest.Text{Quote: `"`}, groupBytes: groupBytes}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if isJSON && slices.Contains(csvOptions, name) {
			return nil, errs.New(errs.InvalidParameter, "the option %s is for CSV, not for JSON", name).
				WithHint("JSON takes: %s.", strings.Join(sharedOptions, ", "))
		}
		if err := o.set(name, given[name]); err != nil {
			return nil, err
		}
	}
	if o.text.Escape == o.text.Quote {
		o.text.Escape = ""
	}
	if o.refuted == noMark || o.text.Quote != "" && strings.Contains(o.text.Delimiter, o.text.Quote) {
		return nil, errs.New(errs.InvalidParameter, "two options give one character two meanings").
			WithHint("delim must differ from quote, and thousands from decimal_separator.")
	}
	for _, c := range columns {
		if arrowType(c.Type) == nil || !isJSON && c.Type.IsNested() {
			return nil, errs.New(errs.FeatureNotSupported, "column %q cannot be read from these files as %s", c.Name, c.Type).
				WithHint("Read it as text, and cast it in a view. For numeric, give a precision and a scale.")
		}
	}
	return o, nil
}

func (o *Options) set(name, value string) (failure *errs.Error) {
	need := func(ok bool, hint string) {
		if !ok && failure == nil {
			failure = errs.New(errs.InvalidParameter, "invalid value for option %q: %q", name, value).WithHint("%s", hint)
		}
	}
	truth := func() bool {
		is, ok := types.ParseBool(value)
		need(ok, "Give true or false.")
		return is
	}
	character := func() string {
		need(len(value) <= 1 && !strings.ContainsAny(value, " \r\n"), "Give one ASCII character, or '' for none.")
		return value
	}
	need(!strings.Contains(value, "\x00"), "Give text with no zero byte.")
	switch name {
	case "delim":
		o.text.Delimiter = strings.ReplaceAll(value, `\t`, "\t")
		need(value != "" && len(value) <= 4 && !strings.ContainsAny(value, "\r\n"), `Give one to four bytes, such as ';' or '\t'.`)
	case "quote":
		o.text.Quote = character()
	case "escape":
		o.text.Escape, o.hasEscape = character(), true
	case "comment":
		o.text.Comment = character()
	case "header":
		o.header, o.hasHeader = truth(), true
	case "skip":
		var err error
		o.skip, err = strconv.ParseInt(value, 10, 64)
		o.hasSkip = true
		need(err == nil && o.skip >= 0, "Give a number of lines.")
	case "nullstr":
		o.text.Nulls = listOf(value)
	case "allow_quoted_nulls":
		o.text.QuotedText = !truth()
	case "force_not_null":
		o.notNull = listOf(value)
	case "null_padding":
		o.padded = truth()
	case "all_varchar":
		o.allText = truth()
	case "names":
		o.names = listOf(value)
	case "decimal_separator":
		need(value == "." || value == ",", "Give '.' or ','.")
		o.refuted |= map[string]traits{".": notComma, ",": notPoint}[value]
	case "thousands":
		need(slices.Contains(groupMarks, value) || len(value) <= 1 && !strings.ContainsAny(value, "0123456789+-eE"), "Give one character, such as ','.")
		o.text.Thousands = value
		o.refuted |= map[string]traits{".": notPoint, ",": notComma}[value]
	case "dateformat", "timestampformat":
		_, ok := patternOf(value)
		need(ok || strings.EqualFold(value, "iso"), "Give a day, a month and a year, as in '%d/%m/%Y'. The other parts are %y %b %B %a %A %H %I %M %S %f %p %z.")
		if ok {
			o.text.DateFormats = append(o.text.DateFormats, value)
		}
	case "encoding":
		o.text.Encoding = encodingNamed(value)
		need(o.text.Encoding != "", "Give utf-8, utf-16, utf-16be, latin-1, or one of: "+strings.Join(slices.Sorted(maps.Keys(codePages)), ", ")+".")
	case "compression":
		need(slices.Contains([]string{"auto", "auto_detect", "none", "uncompressed", gzipped, zstandard}, strings.ToLower(value)),
			"Files may be plain, or compressed with gzip or zstd. Weft tells which from their first bytes.")
	default:
		if is, ok := types.ParseBool(value); slices.Contains(lossyOptions, name) && (!ok || strings.HasPrefix(name, "rejects") || is != (name == "strict_mode")) {
			return errs.New(errs.FeatureNotSupported, "the option %s is not supported, since a dataset has every row of its files", name).
				WithHint("Without it, a bad row is named by file and line. Mend the row, or give skip, comment, nullstr, null_padding or types.")
		}
	}
	return failure
}

// listOf reads a JSON array of strings. Any other text is a list of itself.
func listOf(value string) (list []string) {
	if json.Unmarshal([]byte(value), &list) != nil || len(list) == 0 {
		return []string{value}
	}
	return list
}

// given is nil for a column whose type is to be told from its values.
func (o *Options) given(name string) *types.Type {
	if i := types.Find(o.types, name); i >= 0 {
		return &o.types[i].Type
	}
	if o.allText {
		return &types.Type{ID: types.Varchar}
	}
	return nil
}
