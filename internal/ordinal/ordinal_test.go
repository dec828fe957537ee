package ordinal_test

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

func TestOrderIsDuckDBs(t *testing.T) {
	conn := ducktest.Connect(t)
	const reals = "-inf|-3e38|-1|-1e-45|-0.0|0|1e-45|0.1|3e38|inf|nan|-nan"
	for name, values := range map[string]string{
		"BOOLEAN": "true|false", "TINYINT": "-128|-1|0|127", "SMALLINT": "-32768|0|32767", "INTEGER": "-2147483648|-1|2147483647",
		"BIGINT": "-9223372036854775808|-1|0|9223372036854775807", "UTINYINT": "0|128|255", "USMALLINT": "0|65535", "UINTEGER": "0|4294967295",
		"UBIGINT": "0|9223372036854775808|18446744073709551615", "FLOAT": reals, "DOUBLE": reals + "|5e-324|-1e308",
		"HUGEINT":  "-170141183460469231731687303715884105728|-18446744073709551616|-1|0|18446744073709551615|170141183460469231731687303715884105727",
		"UHUGEINT": "0|18446744073709551616|340282366920938463463374607431768211455", "DECIMAL(4,2)": "-99.99|0|0.01", "DECIMAL(18,2)": "-1e15|0|1e15",
		"DECIMAL(19,2)": "-1e16|-0.01|0|1e16", "DATE": "-infinity|1969-12-31|1970-01-01|infinity", "TIME": "00:00|12:00|24:00",
		"TIMESTAMP": "-infinity|1969-12-31 23:59:59.999999|2024-01-01|infinity", "TIMESTAMPTZ": "2024-01-01 01:00+01|2024-01-01 00:00+00|2024-01-01 00:30+01",
		"TIMESTAMP_NS": "1960-01-01|2024-01-01 00:00:00.000000001|2024-01-01", "VARCHAR": "|A|a|a |ab|é|😀|a text that is not inlined", "BLOB": `|\x00|\x00\x00|\x7F|\x80|\xFF`,
		"UUID":     "00000000-0000-0000-0000-000000000001|7fffffff-ffff-ffff-ffff-ffffffffffff|80000000-0000-0000-0000-000000000000",
		"INTERVAL": "0 s|23 hours|1 day|25 hours|29 days|1 month|31 days", "TIMETZ": "00:00:00+00|12:00:00+00",
	} {
		query := fmt.Sprintf("SELECT v, dense_rank() OVER (ORDER BY v) FROM (SELECT unnest(['%s'])::%s AS v)", strings.ReplaceAll(values, "|", "', '"), name)
		result, err := conn.Query(t.Context(), query)
		must.Check(t, err)
		chunk, err := result.Next(t.Context())
		must.Check(t, err)
		typ, judged := result.Columns()[0].Type, chunk.Rows()
		batch := rows.NewBatch([]types.Type{typ, types.Of(types.BigInt)})
		must.Check(t, batch.Append(chunk))
		result.Close()
		var loaded rows.Vector
		loaded.Load(rows.Runs{batch.All()}, 0)
		list := loaded.List()
		for i, a := range judged {
			value := list.At(i)
			if got := ordinal.Decode(typ, value); fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", a[0]) || ordinal.Ordered(typ) && ordinal.Encode(typ, a[0]) != value {
				t.Errorf("%s %v decodes as %v, or encodes otherwise than it loads", name, a[0], got)
			}
			for j, b := range judged {
				got := ordinal.Compare(ordinal.Canonical(typ, value), ordinal.Canonical(typ, list.At(j)))
				if want := cmp.Compare(a[1].(int64), b[1].(int64)); got != want {
					t.Errorf("%s %v and %v compare as %d, want %d", name, a[0], b[0], got, want)
				}
			}
		}
	}
}

func TestEveryNaNKeepsItsBitsAboveInfinity(t *testing.T) {
	for _, bits := range []uint64{0x7FF0000000000001, 0x7FFFFFFFFFFFFFFF, 0xFFF0000000000001, 0xFFFFFFFFFFFFFFFF} {
		if n := ordinal.FromDouble(bits); ordinal.ToDouble(n) != bits || n <= ordinal.FromDouble(math.Float64bits(math.Inf(1))) {
			t.Errorf("the double %x has the ordinal %x", bits, n)
		}
	}
	for _, bits := range []uint32{0x7F800001, 0x7FFFFFFF, 0xFF800001, 0xFFFFFFFF} {
		if n := ordinal.FromFloat(bits); ordinal.ToFloat(n) != bits || n <= ordinal.FromFloat(0x7F800000) {
			t.Errorf("the float %x has the ordinal %x", bits, n)
		}
	}
}

func TestListsReadBackWholeOrNotAtAll(t *testing.T) {
	for _, list := range []ordinal.List{{}, {Numbers: []uint64{0, 5, math.MaxUint64, 3}}, {Texts: []string{"", "a\x00", strings.Repeat("é", 200)}}} {
		encoded := list.AppendBinary(nil)
		got, rest, err := ordinal.ReadList(append(encoded, "rest"...))
		if err != nil || !reflect.DeepEqual(got, list) || string(rest) != "rest" {
			t.Errorf("%v reads back as %v and %q (%v)", list, got, rest, err)
		}
		for size := range encoded {
			if _, _, err := ordinal.ReadList(encoded[:size]); err == nil {
				t.Errorf("%d of the %d bytes of %v pass for a list", size, len(encoded), list)
			}
		}
	}
}
