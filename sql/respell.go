package sql

import (
	"bytes"
	"strconv"
	"strings"
)

// duckKeywords are the words that DuckDB restricts and PostgreSQL does not, so the deparser leaves
// them bare. It prints its own keywords in upper case.
var duckKeywords = map[string]bool{
	"anti": true, "asof": true, "at": true, "by": true, "columns": true, "describe": true, "generated": true,
	"glob": true, "grouping_id": true, "lambda": true, "map": true, "pivot": true, "pivot_longer": true, "pivot_wider": true,
	"positional": true, "qualify": true, "semi": true, "show": true, "struct": true, "summarize": true,
	"try_cast": true, "tuple": true, "unpack": true, "unpivot": true,
}

// respell goes over the deparser's text, which has only words, marks and three kinds of quotes.
// It fills in the splices; for DuckDB it also quotes keywords and turns escape strings into plain ones.
func (p *printer) respell(text string) string {
	out := make([]byte, 0, len(text)+64)
	for text != "" {
		length := tokenLength(text)
		word, rest := text[:length], text[length:]
		switch {
		case strings.HasPrefix(word, marker):
			out = p.fill(out, word, rest)
		case p.forDuck && word == "E" && strings.HasPrefix(rest, "'"):
			length = tokenLength(rest)
			out = append(out, strings.ReplaceAll(rest[:length], `\\`, `\`)...)
			rest = rest[length:]
		case p.forDuck && duckKeywords[word]:
			out = append(out, `"`+word+`"`...)
		default:
			out = append(out, word...)
		}
		text = rest
	}
	return string(out)
}

func (p *printer) fill(out []byte, name, rest string) []byte {
	index, _ := strconv.Atoi(name[len(marker):])
	s := p.splices[index]
	if s.isQuery {
		out = bytes.TrimSuffix(out, []byte(exprPrefix))
	}
	alone := len(out) == 0 && rest == "" || s.isQuery && bytes.HasSuffix(out, []byte("(")) && strings.HasPrefix(rest, ")")
	if !s.enclose || alone {
		return append(out, s.text...)
	}
	return append(append(append(out, '('), s.text...), ')')
}

func tokenLength(text string) int {
	length := 1
	switch first := text[0]; {
	case first == '\'' || first == '"':
		for length < len(text) {
			if length++; text[length-1] != first {
				continue
			}
			if length == len(text) || text[length] != first {
				break
			}
			length++
		}
	case isWordByte(first):
		for length < len(text) && isWordByte(text[length]) {
			length++
		}
	}
	return length
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
