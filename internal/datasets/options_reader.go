package datasets

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format/textfile"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

func isReaderOption(name string) bool { return name == "columns" || textfile.IsOption(name) }

// setReader keeps an option of a text format under its usual name. DuckDB's columns gives both the names and the types.
func (o *options) setReader(option sql.Option) *errs.Error {
	name, value := textfile.OptionName(option.Name), option.Value
	if name == "columns" {
		if err := o.set(sql.Option{Name: "types", Value: value}); err != nil {
			return err
		}
		var names []string
		for _, c := range o.types {
			names = append(names, c.Name)
		}
		// Strings can always be marshalled.
		listed, _ := json.Marshal(names)
		name, value = "names", string(listed)
	}
	if _, repeated := o.reader[name]; repeated {
		return errs.New(errs.Syntax, "option %q is given twice, under two names", name).WithHint("Keep one of them.")
	}
	if o.reader == nil {
		o.reader = map[string]string{}
	}
	o.reader[name] = value
	return textfile.CheckOption(name, value)
}

// pairedTypes turns DuckDB's {'a': 'INTEGER'} into the text that the option types takes, and leaves any other as it is.
func pairedTypes(value string) string {
	var list, entries []string
	if json.Unmarshal([]byte(value), &list) != nil || len(list)%2 != 0 {
		return value
	}
	for pair := range slices.Chunk(list, 2) {
		entries = append(entries, types.QuoteName(pair[0])+" "+pair[1])
	}
	return strings.Join(entries, ", ")
}
