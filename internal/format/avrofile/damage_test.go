package avrofile

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"
	"github.com/twmb/avro/ocf"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/testenv/must"
)

func checkError(t testing.TB, err error, code, says string) {
	t.Helper()
	if !errs.Has(err, code) || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), testPath) {
		t.Errorf("got %.300v, want error %s that names the file and says %q", err, code, says)
	}
}

func readAll(t testing.TB, data []byte) ([]row, error) {
	d, err := describe(t, testPath, data)
	if err != nil {
		return nil, err
	}
	return d.read(t, format.Selection{Columns: d.columns})
}

func compressed(t testing.TB, by ocf.Codec, data string) string {
	stored, err := by.Compress([]byte(data))
	must.Check(t, err)
	return string(stored)
}

func TestDamageIsAnError(t *testing.T) {
	ints := fieldOf(`"int"`)
	one := func(avroType, data string) []byte { return fileOf(fieldOf(avroType), "null", blockOf(1, data)) }
	array := func(items string) string { return `{"type": "array", "items": ` + items + `}` }
	decimal := func(digits string) string {
		return `{"type": "bytes", "logicalType": "decimal", "precision": ` + digits + `}`
	}
	snappy := compressed(t, ocf.SnappyCodec(), long(1))
	for says, data := range map[string][]byte{
		"does not begin as":            []byte("PAR1 and more"),
		"in its header":                fileOf(ints, "null")[:30],
		"sync marker":                  fileOf(ints, "null", long(1)+text(long(1))+strings.ToUpper(testSync)),
		"-1 rows":                      fileOf(ints, "null", blockOf(-1, "")),
		"1099511627776 rows":           fileOf(fieldOf(`"null"`), "null", blockOf(1<<40, "")),
		"in -5 bytes":                  fileOf(ints, "null", long(1)+long(-5)+testSync),
		"ends too soon":                fileOf(ints, "null", long(1)+long(math.MaxInt64)+testSync),
		`"c": the data ends too soon`:  fileOf(ints, "null", blockOf(2, long(1))),
		"1 bytes follow":               one(`"int"`, long(1)+long(2)),
		"more than 32 bits":            one(`"int"`, long(1<<31)),
		"more than 64 bits":            one(`"long"`, strings.Repeat("\xff", 10)+"\x01"),
		"a boolean is 2":               one(`"boolean"`, "\x02"),
		"UTF-8":                        one(`"string"`, text("\xc3")),
		"not valid UTF-8":              one(`{"type": "map", "values": "null"}`, long(1)+text("\xff")+long(0)),
		"same key twice":               one(`{"type": "map", "values": "null"}`, long(2)+text("a")+text("b")+long(1)+text("a")+long(0)),
		"length is negative":           one(`"bytes"`, long(-1)),
		"a union of 2 has no number 2": one(`["null", "int"]`, long(2)),
		"has no number -1":             one(`{"type": "enum", "name": "e", "symbols": ["A"]}`, long(-1)),
		"impossible size":              one(array(`"int"`), long(math.MinInt64)+long(0)),
		"size that it states":          one(array(`"int"`), long(-1)+long(2)+long(7)+long(0)),
		"the data ends":                one(array(`"double"`), long(1<<61)+long(0)),
		"not a UUID":                   one(`{"type": "string", "logicalType": "uuid"}`, text("nobody")),
		"its 2 digits":                 one(decimal("2"), text("\x9c")),
		"its 38 digits":                one(decimal("38"), text("\x01"+strings.Repeat("\x00", 16))),
		"its 40 digits":                one(decimal("40"), text(strings.Repeat("\x01", 99))),
		"checksum":                     fileOf(ints, "snappy", blockOf(1, snappy[:len(snappy)-4]+"0000")),
		"corrupt":                      fileOf(ints, "snappy", blockOf(1, string(binary.AppendUvarint(nil, 200<<20))+"0000")),
	} {
		rows, err := readAll(t, data)
		checkError(t, err, errs.DataCorrupted, says)
		if len(rows) > 0 {
			t.Errorf("%s: got the rows %v first", says, rows)
		}
	}
	for codec := range codecs {
		for _, stored := range []string{"", "\xff\xff\xff\xff\xff\xff"} {
			_, err := readAll(t, fileOf(ints, codec, blockOf(1, stored)))
			checkError(t, err, errs.DataCorrupted, "block at byte")
		}
	}
	_, err := readAll(t, fileOf(ints, "lz4"))
	checkError(t, err, errs.FeatureNotSupported, `codec "lz4"`)
	_, err = readAll(t, one(array(`"null"`), long(1<<40)+long(0)))
	checkError(t, err, errs.LimitExceeded, "arrays and maps")
	_, err = readAll(t, one(`{"type": "fixed", "name": "f", "size": 12, "logicalType": "duration"}`, strings.Repeat("\xff", 12)))
	checkError(t, err, errs.LimitExceeded, "duration")
}

func TestABlockThatInflatesWithoutEnd(t *testing.T) {
	t.Parallel()
	zeros := make([]byte, 1<<20)
	var piece bytes.Buffer
	w, _ := flate.NewWriter(&piece, flate.BestSpeed)
	_, _ = w.Write(zeros)
	must.Check(t, w.Flush())
	for codec, megabyte := range map[string]string{"deflate": piece.String(), "zstandard": compressed(t, ocf.MustZstdCodec(nil, nil), string(zeros))} {
		_, err := readAll(t, fileOf(`"int"`, codec, blockOf(1, strings.Repeat(megabyte, 4000))))
		checkError(t, err, errs.LimitExceeded, blockLimit)
	}
}

func TestALargeBlockIsReadWhole(t *testing.T) {
	want := strings.Repeat("0123456789", trustedBytes/10+1)
	for codec, by := range map[string]ocf.Codec{"deflate": ocf.DeflateCodec(flate.BestSpeed), "zstandard": ocf.MustZstdCodec(nil, nil)} {
		if got, err := codecs[codec](new(inflater), []byte(compressed(t, by, want))); err != nil || string(got) != want {
			t.Errorf("%s gives %d bytes of %d, and %v", codec, len(got), len(want), err)
		}
	}
}

func TestAFileCutShortOrWithAByteChanged(t *testing.T) {
	blocks := []string{blockOf(2, compressed(t, ocf.SnappyCodec(), text("one")+text("two"))), blockOf(1, compressed(t, ocf.SnappyCodec(), text("three")))}
	data := fileOf(`"string"`, "snappy", blocks...)
	want, err := readAll(t, data)
	must.Check(t, err)
	for at := range data {
		// Nothing tells a file that was cut between blocks from a whole one.
		if _, err := readAll(t, data[:at]); !bytes.HasSuffix(data[:at], []byte(testSync)) {
			checkError(t, err, errs.DataCorrupted, "")
		}
		for bit := range 8 {
			changed := slices.Clone(data)
			changed[at] ^= 1 << bit
			if got, err := readAll(t, changed); err == nil && !reflect.DeepEqual(got, want) {
				t.Errorf("with bit %d of byte %d changed, the rows are %v", bit, at, got)
			}
		}
	}
}

func FuzzBlocks(f *testing.F) {
	f.Add(fieldOf(`["null", "string", {"type": "map", "values": {"type": "array", "items": ["float", "double"]}}]`), int16(2),
		long(1)+text("é")+long(2)+long(1)+text("k")+long(-1)+long(5)+long(0)+"1234"+long(0)+long(0))
	f.Add(`{"type": "record", "name": "r", "fields": [{"name": "a", "type": {"type": "enum", "name": "e", "symbols": ["A"]}}, {"name": "b", "type": ["e", "boolean"]},
		{"name": "c", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 1}},
		{"name": "d", "type": {"type": "fixed", "name": "f", "size": 12, "logicalType": "duration"}}]}`, int16(1), long(0)+long(1)+"\x01"+text("12")+"123456789012")
	f.Fuzz(func(t *testing.T, schema string, count int16, data string) {
		d, err := describe(t, testPath, fileOf(schema, "null", blockOf(int64(count), data)))
		if err != nil {
			checkError(t, err, errs.From(err).Code, "")
			return
		}
		rows, err := d.read(t, format.Selection{Columns: d.columns})
		if err != nil {
			checkError(t, err, errs.From(err).Code, "")
		} else if skipped := d.mustRead(t, format.Selection{}); len(rows) != int(count) || len(skipped) != int(count) {
			t.Errorf("of %d rows, %d were read and %d skipped", count, len(rows), len(skipped))
		}
	})
}
