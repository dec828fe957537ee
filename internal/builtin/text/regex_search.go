package text

import (
	"strings"

	"github.com/weftdb/weft/internal/regex"
)

// each visits the match that was asked for, or all of them.
func (s *search) each(wantGroups bool, visit func([]regex.Span)) error {
	seen := 0
	return s.Each(s.text, s.from, wantGroups, func(match []regex.Span) bool {
		if seen++; s.nth == 0 || seen == s.nth {
			visit(match)
		}
		return seen != s.nth
	})
}

func (s *search) valueOf(at regex.Span) any {
	if !at.Found() {
		return nil
	}
	return at.In(s.text)
}

func (s *search) matches() (any, error) {
	found := false
	err := s.each(false, func([]regex.Span) { found = true })
	return found, err
}

func (s *search) count() (any, error) {
	var count int64
	s.nth = 0
	err := s.each(false, func([]regex.Span) { count++ })
	return count, err
}

// inGroup visits the group that was asked for, if it took part. In a pattern with no groups, the whole counts as the first.
func (s *search) inGroup(visit func(regex.Span)) error {
	if s.Groups() == 0 && s.group == 1 {
		s.group = 0
	}
	return s.each(s.group > 0, func(match []regex.Span) {
		if s.group < len(match) && match[s.group].Found() {
			visit(match[s.group])
		}
	})
}

func (s *search) substring() (found any, err error) {
	err = s.inGroup(func(at regex.Span) { found = at.In(s.text) })
	return found, err
}

func (s *search) firstGroup() (any, error) {
	s.group = 1
	return s.substring()
}

func (s *search) position() (any, error) {
	var position int64
	err := s.inGroup(func(at regex.Span) {
		if s.pastEnd {
			at.Begin = at.End
		}
		position = int64(inCharacters.length(s.text[:at.Begin]) + 1)
	})
	return position, err
}

func (s *search) groupsOf(match []regex.Span) (values []any) {
	for _, at := range match[min(s.Groups(), 1):] {
		values = append(values, s.valueOf(at))
	}
	return values
}

func (s *search) groups() (found any, err error) {
	err = s.each(true, func(match []regex.Span) { found = s.groupsOf(match) })
	return found, err
}

func (s *search) allGroups() (any, error) {
	rows := []any{}
	err := s.each(true, func(match []regex.Span) { rows = append(rows, s.groupsOf(match)) })
	return rows, err
}

// split ignores an empty match at either end, or just after another match.
func (s *search) split() (any, error) {
	var fields []any
	s.nth = 0
	fieldBegin, lastEnd := 0, 0
	err := s.each(false, func(match []regex.Span) {
		at := match[0]
		if at.Begin < len(s.text) && at.End > lastEnd {
			fields, fieldBegin = append(fields, s.text[fieldBegin:at.Begin]), at.End
		}
		lastEnd = at.End
	})
	return append(fields, s.text[fieldBegin:]), err
}

// piece is a part of a replacement: some text, and then a group unless that is -1.
type piece struct {
	text  string
	group int
}

// pieces reads \1 to \9, \& and \\. Any other backslash is itself.
func (s *search) pieces() (pieces []piece) {
	for rest := s.replacement; rest != ""; {
		at := strings.IndexByte(rest, '\\')
		if at < 0 || at == len(rest)-1 {
			return append(pieces, piece{rest, -1})
		}
		next := piece{rest[:at], -1}
		switch c := rest[at+1]; {
		case c == '&':
			next.group = 0
		case c == '\\':
			next.text = rest[:at+1]
		case c < '1' || c > '9':
			next.text = rest[:at+2]
		case int(c-'0') <= s.Groups():
			next.group = int(c - '0')
		}
		pieces, rest = append(pieces, next), rest[at+2:]
	}
	return pieces
}

func (s *search) replace() (any, error) {
	var out strings.Builder
	pieces, copied, most := s.pieces(), 0, len(s.text)+mostBytes
	err := s.each(strings.Contains(s.replacement, `\`), func(match []regex.Span) {
		out.WriteString(s.text[copied:match[0].Begin])
		copied = match[0].End
		for _, p := range pieces {
			if out.Len() > most {
				return
			}
			if out.WriteString(p.text); p.group >= 0 {
				out.WriteString(match[p.group].In(s.text))
			}
		}
	})
	if out.Len() > most {
		return nil, errTooLong
	}
	return out.String() + s.text[copied:], err
}
