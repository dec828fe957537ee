package text

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
)

// similarTo is SQL's own kind of pattern, which is respelled as a regular expression.
func similarTo() []def.Function {
	return []def.Function{
		folded(def.Go("similar_to_escape(text) text", similarToRegex)),
		folded(def.Go("similar_to_escape(text, text) text", similarToRegex)),
		def.Macro("similar_escape(text, text) text", `similar_to_escape($1, coalesce($2, '\'))`),
		def.Macro("substring(text, text, text) text", "pg_catalog.substring($1, similar_to_escape($2, $3))"),
	}
}

const invalidUseOfEscape = "2200C"

var (
	similarSpellings = map[string]string{"%": ".*", "_": ".", "(": "(?:", `\`: `\\`, ".": `\.`, "^": `\^`, "$": `\$`}
	// similarMarkers stand for the escaped quotes around what substring returns. The part before takes the least that it can.
	similarMarkers = []string{"){1,1}?(", "){1,1}(?:"}
)

func similarToRegex(args []any) (any, error) {
	escape := optional(args, 1, `\`)
	if err := inCharacters.checkEscape(escape); err != nil {
		return nil, err
	}
	var out strings.Builder
	// brackets is how deep in them this is, and members what the outermost holds so far.
	markers, escaped, brackets, members := similarMarkers, false, 0, ""
	for c := range strings.SplitSeq(args[0].(string), "") {
		switch {
		case escaped && c == `"` && brackets == 0:
			if len(markers) == 0 {
				return nil, errs.New(invalidUseOfEscape, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			out.WriteString(markers[0])
			markers = markers[1:]
		case escaped:
			out.WriteString(`\` + c)
			members = c + c
		case c == escape:
		case brackets > 0:
			out.WriteString(strings.ReplaceAll(c, `\`, `\\`))
			if c == "[" {
				brackets++
			} else if c == "]" && members != "" && members != "^" {
				brackets--
			}
			members = members[:min(len(members), 1)] + c
		case similarSpellings[c] != "":
			out.WriteString(similarSpellings[c])
		default:
			if out.WriteString(c); c == "[" {
				brackets, members = 1, ""
			}
		}
		escaped = !escaped && c == escape
	}
	return "^(?:" + out.String() + ")$", nil
}
