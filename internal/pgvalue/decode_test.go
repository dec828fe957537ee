package pgvalue

import (
	"encoding/hex"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/errs"
)

func TestDecodeReadsWhatPgxSends(t *testing.T) {
	for _, c := range []struct {
		oid  uint32
		v    any
		want string
	}{
		{pgtype.Int2ArrayOID, [][]int16{{1, 2}, {3, -4}}, "{{1,2},{3,-4}}"},
		{pgtype.TextArrayOID, []string{"a b", "c"}, `{"a b",c}`},
		{pgtype.Int8ArrayOID, []int64{}, "{}"},
		{pgtype.JSONBOID, map[string]int{"a": 1}, `{"a":1}`},
		{pgtype.OIDOID, uint32(1 << 31), "2147483648"},
		{pgtype.NumericOID, 0.00125, "0.00125"},
	} {
		data, err := pgtype.NewMap().Encode(c.oid, pgtype.BinaryFormatCode, c.v, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Decode(c.oid, Binary, data); err != nil || got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestDecodeRefusesBadParameters(t *testing.T) {
	for name, c := range map[string]struct {
		oid       uint32
		hex, code string
	}{
		"short integer":    {pgtype.Int4OID, "0001", errs.InvalidBinary},
		"negative time":    {pgtype.TimeOID, "ffffffffffffffff", errs.InvalidBinary},
		"late timestamp":   {pgtype.TimestampOID, "7ffffffffffffffe", errs.InvalidBinary},
		"numeric digit":    {pgtype.NumericOID, "00010000000000002710", errs.InvalidBinary},
		"jsonb version":    {pgtype.JSONBOID, "0231", errs.InvalidBinary},
		"missing elements": {pgtype.Int4ArrayOID, "0000000100000000000000177fffffff00000001", errs.InvalidBinary},
		"not UTF-8":        {pgtype.TextOID, "61e9", errs.InvalidEncoding},
		"NUL":              {pgtype.TextOID, "6100", errs.InvalidEncoding},
		"unsupported type": {pgtype.PointOID, "00", errs.FeatureNotSupported},
	} {
		data, _ := hex.DecodeString(c.hex)
		if text, err := Decode(c.oid, Binary, data); !errs.Has(err, c.code) {
			t.Errorf("%s: got %q, %v; want %s", name, text, err, c.code)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range samples {
		data, _ := hex.DecodeString(s.binary)
		f.Add(OID(s.t), data)
	}
	f.Fuzz(func(t *testing.T, oid uint32, data []byte) {
		if _, err := Decode(oid, Binary, data); errs.Has(err, errs.Internal) {
			t.Fatalf("bad input is reported as a bug: %v", err)
		}
	})
}
