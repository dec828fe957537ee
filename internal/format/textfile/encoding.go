package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
)

const (
	utf8Name, utf16LE, utf16BE = "utf-8", "utf-16le", "utf-16be"
	// western is what a file that is not UTF-8 is taken for. It has all the letters of Latin-1.
	western = "windows-1252"

	encodingHint = "Give the file's encoding, as in encoding = 'windows-1252', or mend the line."
)

var codePages = map[string]*charmap.Charmap{
	"windows-1250": charmap.Windows1250, "windows-1251": charmap.Windows1251, western: charmap.Windows1252, "windows-1253": charmap.Windows1253,
	"windows-1254": charmap.Windows1254, "windows-1255": charmap.Windows1255, "windows-1256": charmap.Windows1256, "windows-1257": charmap.Windows1257,
	"iso-8859-2": charmap.ISO8859_2, "iso-8859-5": charmap.ISO8859_5, "iso-8859-7": charmap.ISO8859_7, "iso-8859-9": charmap.ISO8859_9,
	"iso-8859-15": charmap.ISO8859_15, "koi8-r": charmap.KOI8R, "cp437": charmap.CodePage437, "cp850": charmap.CodePage850, "macintosh": charmap.Macintosh,
}

// encodingNamed gives an encoding's usual name, or "" for one that is not known.
func encodingNamed(name string) string {
	bare := strings.NewReplacer("-", "", "_", "", " ", "", "windows", "cp", "win", "cp").Replace
	aliases := map[string]string{
		"utf8": utf8Name, "utf8sig": utf8Name, "ascii": utf8Name, "utf16": utf16LE, "utf16le": utf16LE, "utf16be": utf16BE,
		"latin1": western, "iso88591": western, "latin2": "iso-8859-2", "latin9": "iso-8859-15", "macroman": "macintosh",
	}
	for page := range codePages {
		aliases[bare(page)] = page
	}
	return aliases[bare(strings.ToLower(name))]
}

// encodingOf tells what the start of a file can: a byte-order mark, which it measures, or UTF-16's zeros.
func encodingOf(head []byte) (name string, mark int) {
	for name, mark := range map[string]string{utf8Name: "\xef\xbb\xbf", utf16LE: "\xff\xfe", utf16BE: "\xfe\xff"} {
		if bytes.HasPrefix(head, []byte(mark)) {
			return name, len(mark)
		}
	}
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch least := len(head) / 16; {
	case zeros[1] > max(least, 8*zeros[0]):
		return utf16LE, 0
	case zeros[0] > max(least, 8*zeros[1]):
		return utf16BE, 0
	}
	return "", 0
}

// transcoder turns a stream into UTF-8.
type transcoder struct {
	*stream
	// encoding is empty while all has been ASCII. The first other bytes then decide it, and guessed is set.
	encoding string
	guessed  bool
	// held is the start of a character that the last block cut.
	held, spare []byte
}

// more appends the text of up to n bytes. After a flaw, the text ends where that is.
func (t *transcoder) more(text []byte, n int) ([]byte, error) {
	start := len(text)
	text = append(slices.Grow(text, n+len(t.held)), t.held...)
	got, err := t.fill(text[len(text) : len(text)+n])
	text = text[:len(text)+got]
	whole := len(text)
	if !errors.Is(err, io.EOF) {
		whole -= t.unfinished(text[start:])
	}
	t.held = append(t.held[:0], text[whole:]...)
	text, bad := t.decode(text[:whole], start)
	if i := bytes.IndexByte(text[start:], 0); i >= 0 {
		return text[:start+i], format.Flawed(errs.InvalidEncoding, "Mend the line, or leave the file out with a glob. Only gzip and zstd are decompressed.",
			"there is a zero byte, so the file is damaged or is not text")
	}
	if bad != nil {
		return text, bad
	}
	return text, err
}

func (t *transcoder) isWide() bool { return t.encoding == utf16LE || t.encoding == utf16BE }

func (t *transcoder) unit(pair []byte) rune {
	if t.encoding == utf16BE {
		return rune(binary.BigEndian.Uint16(pair))
	}
	return rune(binary.LittleEndian.Uint16(pair))
}

// unfinished counts the last bytes of a block that may be part of a character.
func (t *transcoder) unfinished(block []byte) int {
	if t.isWide() {
		odd := len(block) % 2
		if len(block) >= 2 && t.unit(block[len(block)-odd-2:])&0xfc00 == 0xd800 {
			return odd + 2
		}
		return odd
	}
	for n := 1; n < utf8.UTFMax && n <= len(block); n++ {
		if tail := block[len(block)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

// decode replaces the bytes from start.
func (t *transcoder) decode(text []byte, start int) ([]byte, error) {
	block := text[start:]
	if t.encoding == "" {
		first := firstBeyondASCII(block)
		if first == len(block) {
			return text, nil
		}
		t.encoding, t.guessed = utf8Name, true
		if _, size := utf8.DecodeRune(block[first:]); size == 1 {
			t.encoding = western
		}
	}
	if t.encoding == utf8Name {
		if utf8.Valid(block) {
			return text, nil
		}
		for r, size := utf8.DecodeRune(block); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(block) {
			block = block[size:]
		}
		return text[:len(text)-len(block)], format.Flawed(errs.InvalidEncoding, encodingHint, "the byte 0x%02x is not UTF-8, which the file is read as", block[0])
	}
	t.spare = append(t.spare[:0], block...)
	if t.isWide() {
		return t.appendWide(text[:start], t.spare)
	}
	return t.appendNarrow(text[:start], t.spare)
}

func firstBeyondASCII(block []byte) (i int) {
	for i+8 <= len(block) && binary.LittleEndian.Uint64(block[i:])&highBits == 0 {
		i += 8
	}
	for i < len(block) && block[i] < utf8.RuneSelf {
		i++
	}
	return i
}

func (t *transcoder) appendWide(text, block []byte) ([]byte, error) {
	for ; len(block) >= 2; block = block[2:] {
		r := t.unit(block)
		if utf16.IsSurrogate(r) {
			if len(block) < 4 || utf16.DecodeRune(r, t.unit(block[2:])) == utf8.RuneError {
				break
			}
			r, block = utf16.DecodeRune(r, t.unit(block[2:])), block[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(block) > 0 {
		return text, format.Flawed(errs.InvalidEncoding, encodingHint, "there is half a character of UTF-16")
	}
	return text, nil
}

func (t *transcoder) appendNarrow(text, block []byte) ([]byte, error) {
	page := codePages[t.encoding]
	for {
		plain := firstBeyondASCII(block)
		if text, block = append(text, block[:plain]...), block[plain:]; len(block) == 0 {
			return text, nil
		}
		if _, size := utf8.DecodeRune(block); size > 1 && t.guessed {
			return text, format.Flawed(errs.InvalidEncoding, encodingHint, "%s is UTF-8, but earlier text of the file is not", show(block[:size]))
		}
		r := page.DecodeByte(block[0])
		if r == utf8.RuneError {
			return text, format.Flawed(errs.InvalidEncoding, encodingHint, "the byte 0x%02x is no character of %s, which the file is read as", block[0], t.encoding)
		}
		text, block = utf8.AppendRune(text, r), block[1:]
	}
}

// storedBytes is the length that some decoded text had in the stream.
func (t *transcoder) storedBytes(text []byte) (n int64) {
	if t.encoding == "" || t.encoding == utf8Name {
		return int64(len(text))
	}
	for _, b := range text {
		if utf8.RuneStart(b) {
			n++
		}
		// Four bytes of UTF-8 were a surrogate pair.
		if b >= 0xf0 {
			n++
		}
	}
	if t.isWide() {
		return 2 * n
	}
	return n
}
