package text

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// encodings convert between UTF8 and the encodings of one byte a character.
func encodings() []def.Function {
	return []def.Function{
		def.Go("convert_from(bytea, name) text", convertFrom),
		def.Go("convert_to(text, name) bytea", onBytes(convertTo)).Unless(func(c *def.Call) (def.Expr, error) {
			if name, _ := c.Args[1].Text(); types.FoldName(name) == "utf8" {
				return c.SQL("encode($1)", c.Result, c.Args[0]), nil
			}
			return def.Expr{}, nil
		}),
		def.Macro("convert(bytea, name, name) bytea", "convert_to(convert_from($1, $2), $3)"),
		def.Macro("length(bytea, name) int4", "length(convert_from($1, $2))"),
		def.Built("to_ascii(text) text", func(*def.Call) (def.Expr, error) {
			return def.Expr{}, errs.New(errs.FeatureNotSupported, "encoding conversion from UTF8 to ASCII not supported").WithHint("Use strip_accents.")
		}),
	}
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

func charmapOf(name any) (*charmap.Charmap, error) {
	key := nameNoise.Replace(types.FoldName(name.(string)))
	table, known := charmaps[key]
	switch {
	case known:
		return table, nil
	case otherEncodings.MatchString(key):
		return nil, errs.New(errs.FeatureNotSupported, `the encoding "%s" is not supported`, name).WithHint("Use UTF8, or an encoding such as LATIN1 or WIN1252.")
	}
	return nil, errs.New(errs.InvalidParameter, `invalid encoding name "%s"`, name)
}

// isControl reports whether a code is one of the controls that every part of ISO 8859 has, and the library leaves out of most.
func isControl(table *charmap.Charmap, code rune) bool {
	return 0x80 <= code && code < 0xa0 && strings.HasPrefix(table.String(), "ISO")
}

func convertFrom(args []any) (any, error) {
	s := stringOf(args[0])
	table, err := charmapOf(args[1])
	if err != nil {
		return nil, err
	}
	if strings.Contains(s, "\x00") || table == nil && !utf8.ValidString(s) {
		return nil, errs.New(errs.InvalidEncoding, `invalid byte sequence for encoding "%s"`, args[1])
	}
	if table == nil {
		return s, nil
	}
	var out strings.Builder
	for _, b := range []byte(s) {
		c := table.DecodeByte(b)
		if isControl(table, rune(b)) {
			c = rune(b)
		}
		if c == utf8.RuneError {
			return nil, errs.New(errs.UntranslatableCharacter, `the byte 0x%02x in encoding "%s" has no equivalent in encoding "UTF8"`, b, args[1])
		}
		out.WriteRune(c)
	}
	return out.String(), nil
}

func convertTo(args []any) (any, error) {
	table, err := charmapOf(args[1])
	if table == nil {
		return args[0], err
	}
	var out []byte
	for _, c := range args[0].(string) {
		b, ok := table.EncodeRune(c)
		if isControl(table, c) {
			b, ok = byte(c), true
		}
		if !ok {
			return nil, errs.New(errs.UntranslatableCharacter, `the character "%c" has no equivalent in encoding "%s"`, c, args[1])
		}
		out = append(out, b)
	}
	return string(out), nil
}
