package acceptance

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// family is the types that share their expressions and constants.
type family int

const (
	number family = iota
	calendar
	text
	other
)

// columnKind says how to make values of one type.
type columnKind struct {
	name   string
	typ    types.Type
	family family
	// spreads are DuckDB's SQL for a value, given a whole number n from 0 to 99999.
	spreads []string
	// rare are the values at which mistakes are made.
	rare []string
}

var columnKinds = []columnKind{
	{"small", types.Of(types.SmallInt), number, []string{"n // 1000 - 50", "n // 4"}, []string{"-32768", "32767", "0"}},
	{"whole", types.Of(types.Integer), number, []string{"n - 30000", "n * 20000"}, []string{"-2147483648", "2147483647", "16777217"}},
	{"huge", types.Of(types.BigInt), number, []string{"9007199254700000 + n", "(n - 50000) * 184467440737095", "9223372036854675807 + n"},
		[]string{"-9223372036854775808", "9223372036854775807", "9007199254740993"}},
	{"unsigned", types.Of(types.UBigInt), number, []string{"n::HUGEINT * 184467440737095", "9223372036854725807::HUGEINT + n"}, []string{"0", "18446744073709551615"}},
	{"real4", types.Of(types.Float), number, []string{"(n - 50000) / 10", "16777000 + n / 100"}, []string{"nan", "-nan", "inf", "-inf", "-0.0", "0", "0.1"}},
	{"real8", types.Of(types.Double), number, []string{"(n - 50000) / 1000", "1e15 + n / 8", "exp(n / 1000 - 50)"}, []string{"nan", "-nan", "inf", "-inf", "-0.0", "0", "1e100"}},
	{"price", types.DecimalOf(9, 2), number, []string{"(n - 20000) / 100"}, []string{"9999999.99", "-9999999.99", "0.10"}},
	{"wide", types.DecimalOf(38, 6), number, []string{"(n - 50000) / 7", "(n - 50000)::HUGEINT * 10000000000000000000001"}, []string{"0.000001", "-9999999999999999999999999.999999"}},
	{"born", types.Of(types.Date), calendar, []string{"DATE '2023-11-01' + (n // 250)::INT", "DATE '1900-01-01' + n::INT"}, []string{"infinity", "-infinity", "2024-02-29"}},
	{"ts", types.Of(types.Timestamp), calendar, []string{"TIMESTAMP '2023-10-01' + to_milliseconds(n * 400001)", "TIMESTAMP '1969-12-31' + to_seconds(n * 2)"},
		[]string{"infinity", "-infinity", "2024-03-10 02:30:00"}},
	{"nanos", types.Of(types.TimestampNS), calendar, []string{"make_timestamp_ns(n - 50000)", "make_timestamp_ns(1710028800000000000 + n * 1000000007)"}, []string{"1970-01-01", "2024-03-10 02:30:00.000000001"}},
	// The shorter spreads cross a change of New York's clocks.
	{"instant", types.Of(types.TimestampTZ), calendar, []string{"to_timestamp(1696118400 + n * 400)", "to_timestamp(1730600000 + n / 4)", "to_timestamp(1710000000 + n)"},
		[]string{"infinity", "-infinity", "2024-01-01 00:00:00+00"}},
	{"word", types.Of(types.Varchar), text, []string{"md5(n::VARCHAR)[:6]", "['a', 'Ab', 'b_', 'b%', 'é'][n // 20000 + 1] || n", "(n // 100)::VARCHAR"},
		[]string{"", " ", "it's", "\U0010FFFF", "a\U0010FFFFz", `b\`, strings.Repeat("z", 300)}},
	{"clock", types.Of(types.Time), other, []string{"TIME '00:00' + to_milliseconds(n * 863)"}, []string{"00:00:00", "23:59:59.999999"}},
	{"token", types.Of(types.UUID), other, []string{"md5(n::VARCHAR)"}, []string{"00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"}},
	{"flag", types.Of(types.Boolean), other, []string{"n > 30000"}, []string{"false"}},
}

// dice makes every choice of one seed.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// randomTable is a definition of some rows. Its first column is id, which numbers them from 0.
type randomTable struct {
	rows     int
	columns  []columnKind
	selected string
}

func (d dice) table() randomTable {
	t := randomTable{rows: 1500 + d.IntN(3000), columns: []columnKind{{name: "id", typ: types.Of(types.BigInt), family: number}}}
	selected := []string{"i AS id"}
	for _, k := range d.Perm(len(columnKinds))[:6] {
		t.columns, selected = append(t.columns, columnKinds[k]), append(selected, d.column(columnKinds[k], t.rows))
	}
	t.selected = strings.Join(selected, ", ")
	return t
}

func (d dice) column(kind columnKind, rows int) string {
	noise := func(limit int) string { return fmt.Sprintf("(hash(i, %d) %% %d)::BIGINT", d.Uint32(), limit) }
	ascending := fmt.Sprintf("i * 100000 // %d", rows)
	n := pick(d, noise(100000), noise(100000), ascending, "("+ascending+" + "+noise(5000)+") % 100000", noise(12)+" * 9000",
		noise(316)+" * "+noise(316), "CASE WHEN "+noise(10)+" = 0 THEN "+noise(100000)+" ELSE 50000 END")
	// A rare value in few cells catches more than one that is in all of them.
	where := func() string {
		return pick(d, "false", "false", noise(400)+" = 0", noise(8)+" = 0", fmt.Sprintf("i // 300 = %d", d.IntN(5)))
	}
	var rare []string
	for range 3 {
		rare = append(rare, types.QuoteText(pick(d, kind.rare...)))
	}
	return fmt.Sprintf("CASE WHEN %s THEN NULL WHEN %s THEN [%s][%s + 1]::%s ELSE [%s FOR n IN [%s]][1]::%[5]s END AS %[8]s",
		where(), where(), strings.Join(rare, ", "), noise(len(rare)), kind.typ, pick(d, kind.spreads...), n, kind.name)
}

// keys picks one to three partitionings, no two of which share a column.
func (d dice) keys(t randomTable) (keys []key) {
	unused := d.Perm(len(t.columns))
	for range pick(d, 1, 2, 2, 2, 3) {
		var k key
		for range pick(d, 1, 1, 2) {
			c := t.columns[unused[0]]
			unused = unused[1:]
			if k = append(k, c.name); d.IntN(5) == 0 {
				k[len(k)-1] = d.grouping(c)
			}
		}
		keys = append(keys, k)
	}
	return keys
}

// grouping is an expression of a column that no value makes fail.
func (d dice) grouping(c columnKind) string {
	forms := map[family][]string{
		number:   {"floor(@::float8 / 1000)", "@ > 10"},
		calendar: {"date_trunc('month', @)", "date_trunc('day', @)", "@::date", "date_part('year', @)"},
		text:     {"left(@, 1)", "length(@)", "lower(@)"},
		other:    {"@ IS NULL", "left(@::text, 1)"},
	}
	return strings.ReplaceAll(pick(d, forms[c.family]...), "@", c.name)
}

func (d dice) zone() string {
	return pick(d, "UTC", "America/New_York", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe")
}
