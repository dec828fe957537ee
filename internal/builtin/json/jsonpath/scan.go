package jsonpath

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
)

type tokenKind int

const (
	end tokenKind = iota
	mark
	word
	number
	quoted
	variable
)

type token struct {
	kind tokenKind
	text string
}

// mostTokens bounds every recursion over a path.
const mostTokens = 4000

const (
	stringForm = `"(?:[^"\\]|\\.)*"`
	wordForm   = `(?:[^?%$.\[\]{}()|&!=<>@#,*:\-+/\\" \t\n\r\f]|\\u\{\w+\}|\\.)+`
)

// tokenForm has a named group for each kind of token, after one for what is passed over.
var tokenForm = regexp.MustCompile(`(?s)^(?:([ \t\n\r\f]+|/\*.*?\*/)` +
	`|(?P<variable>\$(?:` + stringForm + `|` + wordForm + `))` +
	`|(?P<number>(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)` +
	`|(?P<quoted>` + stringForm + `)|(?P<word>` + wordForm + `)|(?P<mark>&&|\|\||\*\*|[<>=!]=|<>|.))`)

var groupKinds = map[string]tokenKind{"variable": variable, "number": number, "quoted": quoted, "word": word, "mark": mark}

func scan(text string) (tokens []token, err error) {
	for text != "" {
		groups := tokenForm.FindStringSubmatch(text)
		t := token{text: groups[0]}
		for i, name := range tokenForm.SubexpNames() {
			if groups[i] != "" {
				t.kind = groupKinds[name]
			}
		}
		switch text = text[len(t.text):]; t.kind {
		case end:
			continue
		case variable:
			t.text, err = unescape(t.text[1:])
		case word, quoted:
			t.text, err = unescape(t.text)
		case mark:
			t.text = strings.Replace(t.text, "<>", "!=", 1)
		case number:
			if text != "" && unicode.IsLetter(rune(text[0])) {
				err = errs.New(errs.Syntax, "trailing junk after numeric literal in jsonpath input")
			}
		}
		if tokens = append(tokens, t); len(tokens) > mostTokens {
			err = errs.New(errs.TooComplex, "a jsonpath can have at most %d tokens", mostTokens)
		}
		if err != nil {
			return nil, err
		}
	}
	return append(tokens, token{}), nil
}

var escapeForm = regexp.MustCompile(`(?s)\\(?:u[[:xdigit:]]{4}|u\{[[:xdigit:]]{1,6}\}|x[[:xdigit:]]{2}|.)|[\x00-\x1f]`)

// unescape reads a string or a name, by putting its escapes in JSON's form.
func unescape(text string) (string, error) {
	if strings.HasPrefix(text, `"`) {
		text = text[1 : len(text)-1]
	}
	return doc.Unquote(`"` + escapeForm.ReplaceAllStringFunc(text, func(escape string) string {
		char := strings.TrimPrefix(escape, `\`)
		switch {
		case char == "v":
			char = "\v"
		case char == escape:
		case len(char) > 1 && (char[0] == 'x' || char[1] == '{'):
			code, _ := strconv.ParseInt(strings.Trim(char, "xu{}"), 16, 32)
			char = string(rune(code))
		case strings.Contains("bfnrtux", char[:1]):
			return escape
		}
		char = doc.Quote(char)
		return char[1 : len(char)-1]
	}) + `"`)
}
