package pgvalue

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Charset is one of PostgreSQL's encodings: UTF8, which is the zero value, or one that has a byte for each character.
type Charset struct {
	name  string
	table *charmap.Charmap
}

// charmaps has nil for the encodings that need no conversion.
var charmaps = map[string]*charmap.Charmap{
	"utf8": nil, "unicode": nil, "sqlascii": nil,
	"latin1": charmap.ISO8859_1, "latin2": charmap.ISO8859_2, "latin3": charmap.ISO8859_3, "latin4": charmap.ISO8859_4, "latin5": charmap.ISO8859_9,
	"latin6": charmap.ISO8859_10, "latin7": charmap.ISO8859_13, "latin8": charmap.ISO8859_14, "latin9": charmap.ISO8859_15, "latin10": charmap.ISO8859_16,
	"iso88591": charmap.ISO8859_1, "iso88592": charmap.ISO8859_2, "iso88595": charmap.ISO8859_5, "iso88596": charmap.ISO8859_6,
	"iso88597": charmap.ISO8859_7, "iso88598": charmap.ISO8859_8, "iso88599": charmap.ISO8859_9, "iso885915": charmap.ISO8859_15,
	"win866": charmap.CodePage866, "win874": charmap.Windows874, "win1250": charmap.Windows1250, "win1251": charmap.Windows1251,
	"win1252": charmap.Windows1252, "win1253": charmap.Windows1253, "win1254": charmap.Windows1254, "win1256": charmap.Windows1256,
	"win1257": charmap.Windows1257, "win1258": charmap.Windows1258, "koi8": charmap.KOI8R, "koi8r": charmap.KOI8R,
}

var (
	nameNoise = strings.NewReplacer("-", "", "_", "", " ", "", "windows", "win")
	// otherEncodings are those that only PostgreSQL converts.
	otherEncodings = regexp.MustCompile(`^(euc|s(hift)?jis|big5|gb|uhc|johab|mule|koi8u|iso8859|win\d)`)
)

// CharsetNamed takes a name in any case, and with any punctuation.
func CharsetNamed(name string) (Charset, error) {
	key := nameNoise.Replace(types.FoldName(name))
	table, known := charmaps[key]
	switch {
	case known:
		return Charset{name, table}, nil
	case otherEncodings.MatchString(key):
		return Charset{}, errs.New(errs.FeatureNotSupported, `the encoding "%s" is not supported`, name).WithHint("Use UTF8, or an encoding such as LATIN1 or WIN1252.")
	}
	return Charset{}, errs.New(errs.InvalidParameter, `invalid encoding name "%s"`, name)
}

// IsUTF8 reports whether text needs no converting.
func (c Charset) IsUTF8() bool { return c.table == nil }

// isControl reports whether a code is one of the controls that every part of ISO 8859 has, and the library leaves out of most.
func (c Charset) isControl(code rune) bool {
	return 0x80 <= code && code < 0xa0 && strings.HasPrefix(c.table.String(), "ISO")
}

// Decode turns bytes into text. It refuses NUL, and a byte that stands for no character.
func (c Charset) Decode(data []byte) (string, error) {
	if c.IsUTF8() {
		text := string(data)
		return text, CheckText(text)
	}
	var text strings.Builder
	text.Grow(len(data))
	for _, b := range data {
		char := rune(b)
		if b >= utf8.RuneSelf && !c.isControl(char) {
			char = c.table.DecodeByte(b)
		}
		switch char {
		case 0:
			return "", errs.New(errs.InvalidEncoding, `invalid byte sequence for encoding "%s": 0x00`, c.name)
		case utf8.RuneError:
			return "", errs.New(errs.UntranslatableCharacter, `the byte 0x%02x in encoding "%s" has no equivalent in encoding "UTF8"`, b, c.name)
		}
		text.WriteRune(char)
	}
	return text.String(), nil
}

// Encode turns text into bytes.
func (c Charset) Encode(text string) ([]byte, error) {
	if c.IsUTF8() {
		return []byte(text), nil
	}
	data := make([]byte, 0, len(text))
	for _, char := range text {
		b, ok := c.table.EncodeRune(char)
		if c.isControl(char) {
			b, ok = byte(char), true
		}
		if !ok {
			return nil, errs.New(errs.UntranslatableCharacter, `the character "%c" has no equivalent in encoding "%s"`, char, c.name)
		}
		data = append(data, b)
	}
	return data, nil
}
