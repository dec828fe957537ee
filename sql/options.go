package sql

import (
	"encoding/json"
	"slices"

	"github.com/weftdb/weft/internal/errs"
)

func (r *reader) options() []Option {
	if !r.accept("WITH") {
		return nil
	}
	return r.optionList()
}

func (r *reader) optionList() (options []Option) {
	r.expect("(")
	for more := true; more; more = r.accept(",") {
		option := Option{Position: r.peek().position, Value: "true"}
		option.Name = r.label("an option's name")
		if r.accept("=") || !r.sees(",") && !r.sees(")") {
			option.Value = r.optionValue()
		}
		if slices.ContainsFunc(options, func(o Option) bool { return o.Name == option.Name }) {
			r.fail(errs.New(errs.Syntax, `option "%s" is given twice`, option.Name).
				WithHint("Keep one of them.").At(option.Position))
		}
		options = append(options, option)
	}
	r.expect(")")
	return options
}

// optionValue reads a value, or ['a', 'b'] or ('a', 'b') as a JSON array, or {'a': 'b'} as a JSON array of keys and values in turn.
func (r *reader) optionValue() string {
	const what = "the option's value"
	r.accept("ARRAY")
	for _, pair := range [][2]string{{"[", "]"}, {"(", ")"}, {"{", "}"}} {
		if !r.accept(pair[0]) {
			continue
		}
		var list []string
		for more := true; more; more = r.accept(",") {
			if list = append(list, r.value(what)); pair[0] == "{" {
				r.expect(":")
				list = append(list, r.value(what))
			}
		}
		r.expect(pair[1])
		// Strings can always be marshalled.
		text, _ := json.Marshal(list)
		return string(text)
	}
	return r.value(what)
}
