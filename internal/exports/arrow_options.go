package exports

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format/arrowfile"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// ArrowOptions are those of FORMAT arrow.
type ArrowOptions struct {
	stats Option
	// batchRows is 0 where Weft chooses.
	batchRows   int
	compression string
}

// ParseArrowOptions refuses any that Arrow has no use for.
func ParseArrowOptions(options Options) (o ArrowOptions, err error) {
	for i, option := range options {
		if slices.ContainsFunc(options[:i], func(other Option) bool { return other.name == option.name }) {
			return o, errs.New(errs.Syntax, "conflicting or redundant options")
		}
		switch value := strings.ToLower(strings.Join(option.values, ",")); option.name {
		case "format":
		case "stats":
			if o.stats = option; len(option.values) == 0 && !option.star {
				return o, errs.New(errs.Syntax, "STATS requires a list of columns").WithHint("Write STATS (column, ...), or STATS * for all that can have hints.")
			}
		case "batch_size":
			if o.batchRows, err = strconv.Atoi(value); err != nil || o.batchRows < 1 {
				return o, errs.New(errs.InvalidParameter, "BATCH_SIZE must be a positive whole number").WithHint("It counts the rows of a record batch.")
			}
		case "compression":
			if _, known := arrowfile.Compressions[value]; !known {
				return o, errs.New(errs.InvalidParameter, "Arrow has no compression %q", value).WithHint("Use none, lz4 or zstd.")
			}
			o.compression = value
		default:
			return o, errs.New(errs.Syntax, "option %q not recognized", option.name).WithHint("FORMAT arrow takes STATS, BATCH_SIZE and COMPRESSION.")
		}
	}
	return o, nil
}

// Check refuses a result that the options do not suit.
func (o ArrowOptions) Check(columns []types.Column) error {
	_, _, err := o.layOut(columns)
	return err
}

// layOut returns the Arrow schema of a result, and the numbers of the fields that get hints.
func (o ArrowOptions) layOut(columns []types.Column) (schema *arrow.Schema, hinted []int, err error) {
	if schema, err = arrowvec.Schema(columns); err != nil {
		return nil, nil, err
	}
	hintable := func(i int) bool {
		return columns[i].Type.ID == types.Numeric || arrowfile.Hintable(schema.Field(i).Type)
	}
	for i := range columns {
		if o.stats.star && hintable(i) {
			hinted = append(hinted, i)
		}
	}
	for _, name := range o.stats.values {
		i := types.Find(columns, name)
		if i < 0 {
			return nil, nil, errs.New(errs.UndefinedColumn, "column %q named in STATS does not exist", name).WithHint("Name a column of the rows that are copied.")
		}
		if exact := schema.FieldIndices(name); len(exact) == 1 {
			i = exact[0]
		} else if types.Find(columns[i+1:], name) >= 0 {
			return nil, nil, errs.New(errs.AmbiguousColumn, "column %q named in STATS is ambiguous", name).WithHint("Give each column a name of its own.")
		}
		switch {
		case slices.Contains(hinted, i):
			return nil, nil, errs.New(errs.DuplicateColumn, "column %q specified more than once", name)
		case !hintable(i):
			return nil, nil, errs.New(errs.FeatureNotSupported, "STATS cannot be kept for column %q of type %s", name, pgtypes.Shown(columns[i].Type)).
				WithHint("Arrow hints are for integers, floats, decimals, dates, times and timestamps.")
		}
		hinted = append(hinted, i)
	}
	return schema, hinted, nil
}
