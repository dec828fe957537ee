package sql

import "encoding/json"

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
