package pgvalue

import (
	"encoding/hex"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"pgregory.net/rapid"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func nested(id types.ID, fields ...types.Type) types.Type {
	t := types.Of(id)
	for i, f := range fields {
		t.Fields = append(t.Fields, types.Column{Name: string(rune('a' + i)), Type: f})
	}
	return t
}

func as(name string, t types.Type) types.Type {
	t.As = name
	return t
}

func bigInt(text string) *big.Int {
	n, _ := new(big.Int).SetString(text, 10)
	return n
}

var (
	integer = types.Of(types.Integer)
	double  = types.Of(types.Double)
	varchar = types.Of(types.Varchar)
)

// The text and the hex of the binary form are what PostgreSQL 15 sends, in UTC.
var samples = []struct {
	t            types.Type
	v            any
	text, binary string
}{
	{types.Of(types.Boolean), true, "t", "01"},
	{types.Of(types.TinyInt), int64(-128), "-128", "ff80"},
	{types.Of(types.USmallInt), int64(65535), "65535", "0000ffff"},
	{types.Of(types.BigInt), int64(math.MinInt64), "-9223372036854775808", "8000000000000000"},
	{types.Of(types.UBigInt), uint64(math.MaxUint64), "18446744073709551615", "000500040000000007341a5802e103bb064f"},
	{types.Of(types.HugeInt), bigInt("-100000000000000000000"), "-100000000000000000000", "00010005400000000001"},
	{types.DecimalOf(9, 2), int64(-5), "-0.05", "0001ffff4000000201f4"},
	{types.DecimalOf(9, 3), int64(0), "0.000", "0000000000000003"},
	{types.DecimalOf(38, 6), bigInt("12345678900"), "12345.678900", "0003000100000006000109291a85"},
	{types.DecimalOf(38, 10), bigInt("1"), "0.0000000001", "0001fffd0000000a0064"},
	{double, 0.1, "0.1", "3fb999999999999a"},
	{double, 1e15, "1e+15", "430c6bf526340000"},
	{double, 1e14, "100000000000000", "42d6bcc41e900000"},
	{double, 1e-5, "1e-05", "3ee4f8b588e368f1"},
	{double, math.Copysign(0, -1), "-0", "8000000000000000"},
	{double, math.Inf(-1), "-Infinity", "fff0000000000000"},
	{double, 1e23, "9.999999999999999e+22", "44b52d02c7e14af6"},
	{types.Of(types.Float), float32(1e-4), "0.0001", "38d1b717"},
	{types.Of(types.Float), float32(1234567), "1.234567e+06", "4996b438"},
	{types.Of(types.Date), int64(0), "1970-01-01", "ffffd533"},
	{types.Of(types.Date), int64(-719163), "0001-12-31 BC", "fff4dbf8"},
	{types.Of(types.Date), int64(2932897), "10000-01-01", "002c95d4"},
	{types.Of(types.Date), int64(-math.MaxInt32), "-infinity", "80000000"},
	{types.Of(types.Time), int64(86400e6), "24:00:00", "000000141dd76000"},
	{types.Of(types.TimeNS), int64(1_050_000_999), "00:00:01.05", "0000000000100590"},
	{types.Of(types.TimeTZ), types.ZonedTime{Offset: 19800}, "00:00:00+05:30", "0000000000000000ffffb2a8"},
	{types.Of(types.TimestampS), int64(946684801), "2000-01-01 00:00:01", "00000000000f4240"},
	{types.Of(types.TimestampMS), int64(946684799999), "1999-12-31 23:59:59.999", "fffffffffffffc18"},
	{types.Of(types.TimestampNS), int64(-1), "1969-12-31 23:59:59.999999", "fffca2fec4c81fff"},
	{types.Of(types.TimestampNS), int64(math.MaxInt64), "infinity", "7fffffffffffffff"},
	{types.Of(types.TimestampTZ), int64(-math.MaxInt64), "-infinity", "8000000000000000"},
	{types.Of(types.TimestampTZ), int64(-719163 * 86400e6), "0001-12-31 00:00:00+00 BC", "ff1fe2eba7c50000"},
	{types.Of(types.Interval), types.Span{}, "00:00:00", "00000000000000000000000000000000"},
	{types.Of(types.Interval), types.Span{Months: 14, Days: 1}, "1 year 2 mons 1 day", "0000000000000000000000010000000e"},
	{types.Of(types.Interval), types.Span{Months: -1, Days: 2, Micros: -1}, "-1 mons +2 days -00:00:00.000001", "ffffffffffffffff00000002ffffffff"},
	{types.Of(types.Interval), types.Span{Days: -1, Micros: 360000e6}, "-1 days +100:00:00", "00000053d1ac1000ffffffff00000000"},
	{varchar, "é", "é", "c3a9"},
	{types.Of(types.JSON), "[1]", "[1]", "5b315d"},
	{types.Of(types.Bit), "101000001", "101000001", "00000009a080"},
	{types.Of(types.Blob), []byte{0, 255}, `\x00ff`, "00ff"},
	{types.Of(types.UUID), [16]byte{0: 1, 15: 255}, "01000000-0000-0000-0000-0000000000ff", "010000000000000000000000000000ff"},
	{types.Of(types.Numeric), "-0.050", "-0.050", "0001ffff4000000301f4"},
	{as("numeric", integer), int64(7), "7", "00010000000000000007"},
	{as("jsonb", types.Of(types.JSON)), "[1]", "[1]", "015b315d"},
	{as("jsonpath", varchar), "$", "$", "0124"},
	{as("char", varchar), "r", "r", "72"},
	{as("char", varchar), `\351`, `\351`, "e9"},
	{as("bit", varchar), "", "", "00000000"},
	{as("char", varchar), "", "", "00"},
	{types.Type{ID: types.Varchar, As: "bpchar", Modifiers: []int32{3}}, "é", "é  ", "c3a92020"},
	{as("oid", types.Of(types.BigInt)), int64(1 << 31), "2147483648", "80000000"},
	{as("int2vector", nested(types.List, types.Of(types.SmallInt))), []any{int64(1), int64(2)}, "1 2", "0000000100000000000000150000000200000000000000020001000000020002"},
	{as("record", nested(types.Struct, integer, varchar, varchar)), []any{nil, `"`, ""}, `(,"""","")`, "0000000300000017ffffffff0000001900000001220000001900000000"},
	{as("int4[]", nested(types.List, nested(types.List, integer))), []any{[]any{int64(1)}, []any{nil}}, "{{1},{NULL}}", "000000020000000100000017000000020000000100000001000000010000000400000001ffffffff"},
	{nested(types.List, integer), []any{}, "{}", "000000000000000000000017"},
	{nested(types.List, integer), []any{int64(1), nil}, "{1,NULL}", "00000001000000010000001700000002000000010000000400000001ffffffff"},
	{nested(types.Array, varchar), []any{"", "null", `"\`}, `{"","null","\"\\"}`, "000000010000000000000019000000030000000100000000000000046e756c6c00000002225c"},
}

func encode(t *testing.T, from types.Type, oid uint32, format Format, v any) ([]byte, error) {
	t.Helper()
	encoder, ok := newEncoder(from, oid, format, time.UTC)
	if !ok {
		t.Fatalf("%s cannot be sent as %d", from, oid)
	}
	encoded, err := encoder([]byte("-"), v)
	if err != nil {
		return nil, err
	}
	return encoded[1:], nil
}

func TestBothFormatsMatchPostgreSQL(t *testing.T) {
	for _, s := range samples {
		oid := OID(s.t)
		if text, err := encode(t, s.t, oid, Text, s.v); err != nil || string(text) != s.text {
			t.Errorf("%s as text: got %q, %v; want %q", s.t, text, err, s.text)
		}
		data, err := encode(t, s.t, oid, Binary, s.v)
		if err != nil || hex.EncodeToString(data) != s.binary {
			t.Errorf("%s %s as binary: got %x, %v; want %s", s.t, s.text, data, err, s.binary)
		}
		checkShortCuts(t, s.t, s.v, Text, []byte(s.text))
		checkShortCuts(t, s.t, s.v, Binary, data)
		if oid == pgtype.RecordOID {
			continue
		}
		if oid == pgtype.IntervalOID {
			s.text = strings.ReplaceAll(s.text, "+", "")
		}
		if text, err := Decode(oid, Binary, data); err != nil || text != s.text {
			t.Errorf("%s decoded: got %q, %v; want %q", s.t, text, err, s.text)
		}
	}
}

func checkShortCuts(t *testing.T, of types.Type, v any, format Format, want []byte) {
	t.Helper()
	column := BatchOf([][]any{{v}}, 1).Columns[0]
	switch v := v.(type) {
	case int64:
		column.Int = func(int) int64 { return v }
	case float32:
		column.Float = func(int) float64 { return float64(v) }
	case float64:
		column.Float = func(int) float64 { return v }
	case string:
		column.Bytes = func(int) []byte { return []byte(v) }
	}
	encoder, _ := NewColumnEncoder(of, OID(of), format, time.UTC)
	if got, err := encoder.Append(nil, &column, 0); err != nil || string(got) != string(want) {
		t.Errorf("%s %v from a column in format %d: got %q, %v; want %q", of, v, format, got, err, want)
	}
}

func TestAppendText(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	instant := types.Of(types.TimestampTZ)
	for _, c := range []struct {
		t    types.Type
		v    any
		want string
	}{
		{instant, int64(0), "1969-12-31 19:00:00-05"},
		{instant, int64(1751328000e6), "2025-06-30 20:00:00-04"},
		{instant, int64(-5364662400e6), "1799-12-31 19:03:58-04:56:02"},
		{types.Of(types.TimestampNS), int64(1), "1970-01-01 00:00:00.000000001"},
		{double, math.NaN(), "NaN"},
		{integer, nil, ""},
		{nested(types.List, instant), []any{int64(0)}, `{"1969-12-31 19:00:00-05"}`},
		{nested(types.List, nested(types.List, double)), []any{[]any{1.5, math.NaN()}, nil, []any{}}, `[[1.5,"NaN"],null,[]]`},
		{nested(types.Struct, instant, types.Of(types.Blob), types.Of(types.JSON), varchar), []any{int64(0), []byte{1}, `{"k":1}`, "\"\n\x01é"},
			`{"a":"1969-12-31T19:00:00-05:00","b":"\\x01","c":{"k":1},"d":"\"\n\u0001é"}`},
		{nested(types.Map, integer, types.Of(types.Boolean)), []any{[]any{int64(1), true}, []any{int64(2), nil}}, `{"1":true,"2":null}`},
		{nested(types.Union, integer, varchar), []any{nil, "x"}, `"x"`},
	} {
		if got := AppendText(nil, c.t, c.v, zone); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.t, got, c.want)
		}
	}
}

func TestConversionToAnnouncedType(t *testing.T) {
	for _, c := range []struct {
		t          types.Type
		v          any
		oid        uint32
		want, code string
	}{
		{varchar, "-12.50", pgtype.NumericOID, "-12.50", ""},
		{varchar, "NaN", pgtype.NumericOID, "NaN", ""},
		{varchar, "-Infinity", pgtype.NumericOID, "-Infinity", ""},
		{varchar, "twelve", pgtype.NumericOID, "", errs.InvalidText},
		{double, 1.5e20, pgtype.NumericOID, "150000000000000000000", ""},
		{double, 1.5e-7, pgtype.NumericOID, "0.00000015", ""},
		{types.Of(types.HugeInt), bigInt("7"), pgtype.Int8OID, "7", ""},
		{types.Of(types.UBigInt), uint64(1 << 63), pgtype.Int8OID, "", errs.NumericOutOfRange},
		{integer, int64(32768), pgtype.Int2OID, "", errs.NumericOutOfRange},
		{types.DecimalOf(4, 1), int64(15), pgtype.Float8OID, "1.5", ""},
		{types.Of(types.Date), int64(0), pgtype.VarcharOID, "1970-01-01", ""},
		{nested(types.List, integer), []any{int64(1)}, pgtype.Int8ArrayOID, "{1}", ""},
	} {
		for _, format := range []Format{Text, Binary} {
			data, err := encode(t, c.t, c.oid, format, c.v)
			if c.code != "" {
				if !errs.Has(err, c.code) {
					t.Errorf("%v as %d: got %v, want %s", c.v, c.oid, err, c.code)
				}
			} else if got, err := Decode(c.oid, format, data); err != nil || got != c.want {
				t.Errorf("%v as %d in format %d: got %q, %v; want %q", c.v, c.oid, format, got, err, c.want)
			}
		}
	}
	for _, from := range []types.Type{varchar, double, types.DecimalOf(4, 1), types.Of(types.Date), nested(types.List, integer)} {
		if _, ok := newEncoder(from, pgtype.Int8OID, Binary, nil); ok {
			t.Errorf("%s may be sent as bigint", from)
		}
	}
}

func TestEveryTypeCanBeSent(t *testing.T) {
	for _, info := range pgtypes.All {
		for _, oid := range []uint32{info.OID, info.ArrayOID} {
			of, known := pgtypes.ByOID(oid)
			for _, format := range []Format{Text, Binary} {
				if _, ok := newEncoder(of, oid, format, nil); known && !ok {
					t.Errorf("%s cannot be sent in format %d", pgtypes.Shown(of), format)
				}
			}
		}
	}
}

func TestPgxReadsAnyDecimal(t *testing.T) {
	codecs := pgtype.NewMap()
	rapid.Check(t, func(r *rapid.T) {
		unscaled := bigInt(rapid.StringMatching(`-?[0-9]{1,20}0{0,18}`).Draw(r, "digits"))
		column := types.DecimalOf(38, rapid.IntRange(0, 38).Draw(r, "scale"))
		data, err := encode(t, column, pgtype.NumericOID, Binary, unscaled)
		if err != nil {
			r.Fatal(err)
		}
		var read string
		if err := codecs.Scan(pgtype.NumericOID, pgtype.BinaryFormatCode, data, &read); err != nil {
			r.Fatal(err)
		}
		want := new(big.Rat).SetFrac(unscaled, bigInt("1"+strings.Repeat("0", column.Scale)))
		if got, _ := new(big.Rat).SetString(read); got.Cmp(want) != 0 {
			r.Fatalf("pgx read %s, want %s", read, want)
		}
		if text, err := Decode(pgtype.NumericOID, Binary, data); err != nil || text != want.FloatString(column.Scale) {
			r.Fatalf("decoded %s, %v; want %s", text, err, want)
		}
	})
}
