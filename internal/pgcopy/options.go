// Package pgcopy reads and writes the text, CSV and binary formats of PostgreSQL's COPY.
package pgcopy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
)

const (
	text   = "text"
	csv    = "csv"
	binary = "binary"
)

// Options are those of one COPY, with the defaults filled in.
type Options struct {
	format                   string
	delimiter, quote, escape byte
	null                     string
	header, matchHeader      bool
	encoding                 pgvalue.Charset
	// given has each option as it was written.
	given map[string]*pg.DefElem
}

var optionNames = []string{"format", "freeze", "delimiter", "null", "header", "quote", "escape", "force_quote", "force_not_null", "force_null", "encoding"}

// Knows reports whether the options, and the format that they name, are all PostgreSQL's.
func Knows(options []*pg.Node) bool {
	return !slices.ContainsFunc(options, func(n *pg.Node) bool { return !slices.Contains(optionNames, n.GetDefElem().Defname) }) &&
		slices.Contains([]string{"", text, csv, binary}, FormatIn(options))
}

// FormatIn returns the format that the options name, or "".
func FormatIn(options []*pg.Node) string {
	for _, n := range options {
		if option := n.GetDefElem(); option.Defname == "format" {
			return strings.ToLower(ValueOf(option))
		}
	}
	return ""
}

// ValueOf spells an option's word, text, whole number or truth value.
func ValueOf(option *pg.DefElem) string {
	switch v := option.Arg.GetNode().(type) {
	case *pg.Node_Integer:
		return strconv.Itoa(int(v.Integer.Ival))
	case *pg.Node_Boolean:
		return strconv.FormatBool(v.Boolean.Boolval)
	}
	return option.Arg.GetString_().GetSval()
}

// ParseOptions checks the options of a COPY FROM, or else of a COPY TO.
func ParseOptions(options []*pg.Node, isFrom bool) (*Options, error) {
	o := &Options{format: cmp.Or(FormatIn(options), text), given: map[string]*pg.DefElem{}}
	for _, n := range options {
		option := n.GetDefElem()
		switch name := option.Defname; {
		case !slices.Contains(optionNames, name):
			return nil, errs.New(errs.Syntax, "option %q not recognized", name)
		case o.given[name] != nil:
			return nil, errs.New(errs.Syntax, "conflicting or redundant options")
		case option.Arg == nil && name != "header" && name != "freeze":
			return nil, errs.New(errs.Syntax, "%s requires a parameter", name)
		}
		o.given[option.Defname] = option
	}
	if !Knows(options) {
		return nil, errs.New(errs.InvalidParameter, "COPY format %q not recognized", o.format).
			WithHint("With STDIN or STDOUT, the format is text, csv or binary.")
	}
	if err := cmp.Or(o.readHeader(isFrom), o.checkPlaces(isFrom), o.readEncoding(isFrom), o.readCharacters()); err != nil {
		return nil, err
	}
	return o, nil
}

// Binary reports whether that is the format.
func (o *Options) Binary() bool { return o.format == binary }

func (o *Options) value(name, fallback string) string {
	if option := o.given[name]; option != nil && option.Arg != nil {
		return ValueOf(option)
	}
	return fallback
}

func (o *Options) readHeader(isFrom bool) error {
	switch strings.ToLower(o.value("header", "true")) {
	case "true", "on", "1":
		o.header = o.given["header"] != nil
	case "false", "off", "0":
	case "match":
		if o.header, o.matchHeader = true, true; !isFrom {
			return errs.New(errs.FeatureNotSupported, `cannot use "match" with HEADER in COPY TO`)
		}
	default:
		return errs.New(errs.Syntax, `header requires a Boolean value or "match"`)
	}
	return nil
}

// checkPlaces refuses an option that the format or the direction has no use for.
func (o *Options) checkPlaces(isFrom bool) error {
	for _, name := range optionNames {
		shown, forces := strings.ReplaceAll(name, "_", " "), strings.HasPrefix(name, "force")
		switch {
		case o.given[name] == nil:
		case o.Binary() && (name == "delimiter" || name == "null"):
			return errs.New(errs.Syntax, "cannot specify %s in BINARY mode", strings.ToUpper(name))
		case o.Binary() && o.header:
			return errs.New(errs.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
		case o.format != csv && (forces || name == "quote" || name == "escape"):
			return errs.New(errs.FeatureNotSupported, "COPY %s available only in CSV mode", shown)
		case name == "force_quote" && isFrom:
			return errs.New(errs.FeatureNotSupported, "COPY force quote only available using COPY TO")
		case forces && name != "force_quote" && !isFrom:
			return errs.New(errs.FeatureNotSupported, "COPY %s only available using COPY FROM", shown)
		}
	}
	return nil
}

func (o *Options) readEncoding(isFrom bool) (err error) {
	name := o.value("encoding", "utf8")
	if o.encoding, err = pgvalue.CharsetNamed(name); !o.encoding.IsUTF8() && (!isFrom || o.Binary()) {
		return errs.New(errs.FeatureNotSupported, "the encoding %q is not supported in this COPY", name).
			WithHint("Use UTF8. Only COPY FROM reads other encodings, in text and CSV.")
	}
	return err
}

func (o *Options) readCharacters() error {
	delimiter, null := "\t", `\N`
	if o.format == csv {
		delimiter, null = ",", ""
	}
	delimiter, o.null = o.value("delimiter", delimiter), o.value("null", null)
	quote := o.value("quote", `"`)
	escape := o.value("escape", quote)
	for _, character := range [][2]string{{"delimiter", delimiter}, {"quote", quote}, {"escape", escape}} {
		if len(character[1]) != 1 {
			return errs.New(errs.FeatureNotSupported, "COPY %s must be a single one-byte character", character[0])
		}
	}
	o.delimiter, o.quote, o.escape = delimiter[0], quote[0], escape[0]
	switch {
	case strings.ContainsAny(delimiter, "\r\n"):
		return errs.New(errs.InvalidParameter, "COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(o.null, "\r\n"):
		return errs.New(errs.InvalidParameter, "COPY null representation cannot use newline or carriage return")
	case o.format == text && strings.Contains(`\.abcdefghijklmnopqrstuvwxyz0123456789`, delimiter):
		return errs.New(errs.InvalidParameter, "COPY delimiter cannot be %q", delimiter)
	case o.format == csv && delimiter == quote:
		return errs.New(errs.InvalidParameter, "COPY delimiter and quote must be different")
	case strings.Contains(o.null, delimiter):
		return errs.New(errs.FeatureNotSupported, "COPY delimiter must not appear in the NULL specification")
	case o.format == csv && strings.Contains(o.null, quote):
		return errs.New(errs.FeatureNotSupported, "CSV quote character must not appear in the NULL specification")
	}
	return nil
}

// forced says which columns a FORCE option names.
func (o *Options) forced(name string, columns []string) ([]bool, error) {
	option := o.given[name]
	chosen := slices.Repeat([]bool{option.GetArg().GetAStar() != nil}, len(columns))
	if option != nil && option.Arg.GetAStar() == nil && option.Arg.GetList() == nil {
		return nil, errs.New(errs.InvalidParameter, "argument to option %q must be a list of column names", name)
	}
	for _, column := range pgtree.Strings(option.GetArg().GetList().GetItems()) {
		i := slices.Index(columns, column)
		if i < 0 {
			return nil, errs.New(errs.InvalidColumnReference, "%s column %q not referenced by COPY", strings.ToUpper(name), column)
		}
		chosen[i] = true
	}
	return chosen, nil
}
