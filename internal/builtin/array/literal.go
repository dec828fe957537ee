package array

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// literal is an array as read from text: the length of each dimension, and strings or nils row by row.
type literal struct {
	lengths  []int
	elements []any
}

var boundsForm = regexp.MustCompile(`^\[(?:([-+]?\d+):)?([-+]?\d+)\]\s*`)

func parseLiteral(text string) (literal, error) {
	r := reader{rest: strings.TrimLeft(text, types.Spaces)}
	var declared []int
	for strings.HasPrefix(r.rest, "[") && !r.malformed {
		bounds := boundsForm.FindStringSubmatch(r.rest)
		if r.malformed = bounds == nil; r.malformed {
			break
		}
		if lower, _ := strconv.Atoi(bounds[1]); bounds[1] != "" && lower != 1 {
			return literal{}, errLowerBound
		}
		upper, _ := strconv.Atoi(bounds[2])
		declared, r.rest = append(declared, upper), r.rest[len(bounds[0]):]
	}
	if declared != nil {
		r.expect('=')
	}
	if err := r.level(0); err != nil {
		return literal{}, err
	}
	if r.skipSpace(); r.malformed || r.rest != "" || declared != nil && !slices.Equal(declared, r.lengths) {
		return literal{}, errs.New(errs.InvalidText, "malformed array literal: %q", text).
			WithHint(`Write the elements between braces, as in '{1,NULL,"a b"}', with inner arrays of equal length.`)
	}
	if len(r.elements) == 0 {
		return literal{lengths: []int{0}, elements: []any{}}, nil
	}
	return r.literal, nil
}

type reader struct {
	literal
	rest      string
	malformed bool
}

func (r *reader) skipSpace() { r.rest = strings.TrimLeft(r.rest, types.Spaces) }

func (r *reader) sees(mark byte) bool {
	r.skipSpace()
	return r.rest != "" && r.rest[0] == mark
}

func (r *reader) expect(mark byte) {
	if r.sees(mark) {
		r.rest = r.rest[1:]
	} else {
		r.malformed = true
	}
}

// level reads one pair of braces. The first at each depth sets the length that the others must have.
func (r *reader) level(depth int) error {
	if depth == mostDimensions {
		return errDimensions
	}
	first := depth == len(r.lengths)
	if first {
		r.malformed = r.malformed || len(r.elements) > 0
		r.lengths = append(r.lengths, 0)
	}
	length := 0
	for r.expect('{'); !r.malformed && !r.sees('}'); length++ {
		if length > 0 {
			r.expect(',')
		}
		if !r.sees('{') {
			r.malformed = r.malformed || depth != len(r.lengths)-1
			r.elements = append(r.elements, r.element())
		} else if err := r.level(depth + 1); err != nil {
			return err
		}
	}
	r.expect('}')
	r.malformed = r.malformed || !first && r.lengths[depth] != length || depth > 0 && length == 0
	r.lengths[depth] = length
	return nil
}

func (r *reader) element() any {
	ends := `,{}"`
	quoted := r.sees('"')
	if quoted {
		ends, r.rest = `"`, r.rest[1:]
	}
	var value []byte
	// Unquoted, trailing space is dropped, but not as far back as an escaped character.
	escapedTo := 0
	for r.rest != "" && strings.IndexByte(ends, r.rest[0]) < 0 {
		if r.rest[0] == '\\' && len(r.rest) > 1 {
			r.rest, escapedTo = r.rest[1:], len(value)+1
		}
		value, r.rest = append(value, r.rest[0]), r.rest[1:]
	}
	if quoted {
		r.expect('"')
		return string(value)
	}
	text := string(value[:escapedTo]) + strings.TrimRight(string(value[escapedTo:]), types.Spaces)
	r.malformed = r.malformed || text == ""
	if escapedTo == 0 && strings.EqualFold(text, "null") {
		return nil
	}
	return text
}
