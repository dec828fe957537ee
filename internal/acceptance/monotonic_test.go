package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/types"
)

// sweeps are columns that rise with i, through the places where an expression may turn back, and
// expressions of them. Cells have too many values to list, so only their bounds can prove anything.
var sweeps = []struct{ columns, forms []string }{
	{
		[]string{
			"(i - 4000)::SMALLINT", "(i * 3)::USMALLINT", "i::UBIGINT * 2049638230412172", "9007199254736000 + i", "((i - 4000) / 16)::FLOAT", "(i - 4000) / 1000",
			"(i - 4000) * 3e304", "((i - 4000) / 100)::DECIMAL(9, 2)", "((i - 4000)::HUGEINT * 10000000000000000000000000001)::DECIMAL(38, 6)",
		},
		[]string{
			"@", "-@", "@ * -1e29", "@ * 1e29 - 1", "@ / -7", "7 / @", "@ * 0.4::int", "3 - @", "@ * @", "@ % 700", "@::real", "@::float8", "@::int", "@::numeric(5, 1)", "@::text",
			"@::boolean", "round(@, -2)", "round(@, 2)", "trunc(@, -400)", "round(@::float8, 305)", "ceil(@)", "abs(@)", "to_timestamp(@)", "nullif(@, 500)",
			"@ / 12.0", "@::numeric / -0.7", "floor(@ / 3.0)", "round(@ / 7.0, 1)", "round(@)", "round(@::numeric, 2)", "div(@::numeric, 3)", "@::numeric * 0.5 + 1",
		},
	},
	{
		[]string{
			"to_timestamp(1730600000 + i * 4)", "to_timestamp(1710030000 + i * 9)", "to_timestamp(-2718000000 + i * 90)", "to_timestamp(4129000000 + i * 90)",
			"TIMESTAMP '2024-03-09 23:00' + to_seconds(i * 3)", "TIMESTAMP '2024-01-27' + to_seconds(i * 61)", "make_timestamp_ns(i * 7 - 30000)",
			"make_timestamp_ns(1710028800000000000 + i * 3000000001)", "DATE '0001-01-01' + (i * 50 - 200000)::INT",
		},
		[]string{
			"@", "@::date", "@::timestamp", "@::timestamp(0)", "@::timestamptz", "@::date::timestamptz", "@::timestamp::timestamptz", "@::time", "@ + interval '1 month'", "@ - interval '1' month",
			"@ + interval '1 day'", "@ + interval '90' minute", "@ + 1", "date_trunc('minute', @)", "date_trunc('hour', @)", "date_trunc('week', @)", "date_trunc('century', @)",
			"extract(epoch FROM @)", "extract(century FROM @)", "extract(isoyear FROM @)", "extract(julian FROM @)", "extract(minute FROM @)", "epoch_ms(@)",
			"time_bucket(interval '7 minutes', @)", "@ AT TIME ZONE 'UTC'", "@ AT TIME ZONE 'America/New_York'",
		},
	},
	{
		[]string{"chr(48 + (i // 60)::INT) || i % 60", "printf('%05d', i)"},
		[]string{"@", "@::varchar(2)", "left(@, 2)", "left(@, -1)", "substr(@, 2)", "lower(@)", "@ || 'x'", "@::int", "@ COLLATE nocase"},
	},
}

func TestBoundsProveNothingFalseAboutAnExpression(t *testing.T) {
	t.Parallel()
	const rows = 9000
	l, d := newLab(t, inMemory), newDice(*firstSeed)
	selected := []string{"i AS id"}
	for s, sweep := range sweeps {
		for c, column := range sweep.columns {
			selected = append(selected, fmt.Sprintf("%s AS c%d_%d", column, s, c))
		}
	}
	source := l.write("source", rows, strings.Join(selected, ", "))
	l.structure(source, []key{{"id"}}, "row_group_size = 1500")
	l.copyPlain(source)

	var tried, proved int
	for range *seeds * 25 {
		s := d.IntN(len(sweeps))
		expr := "(" + strings.ReplaceAll(pick(d, sweeps[s].forms...), "@", fmt.Sprintf("c%d_%d", s, d.IntN(len(sweeps[s].columns)))) + ")"
		l.weft("SET TimeZone = '%s'", pick(d, "UTC", "America/New_York"))
		dialect := pick(d, dialects...)
		l.speak(dialect)
		value, err := l.try(fmt.Sprintf("SELECT %s::text FROM plain WHERE id = %d", expr, d.IntN(rows)))
		if err != nil || value[0][0] == nil {
			continue
		}
		constant := types.QuoteText(value[0][0].(string)) + pick(d, [][]string{{"", "::float8", "::real", "::numeric(38, 3)"}, {"", "", "::timestamp", "::timestamptz", "::date"}, {""}}[s]...)
		predicate := expr + pick(d, " = ", " < ", " >= ", " <= ") + constant
		matches, err := l.try(fmt.Sprintf("SELECT count(nullif(%s, false)) FROM plain", predicate))
		if err != nil {
			continue
		}
		want, quoted := matches[0][0].(int64), types.QuoteText(predicate)
		got := l.weft("SELECT min_rows, max_rows, (SELECT row_count FROM dataset_rollup('d', NULL, 'id', %s)) FROM dataset_estimate('d', %[1]s)", quoted)[0]
		least, most := got[0].(int64), got[1].(int64)
		if least > want || most < want || got[2] != want {
			t.Errorf("in %s and %s, %d rows have %s, but the estimate is %d to %d and the count %d", dialect, l.session.Location(), want, predicate, least, most, got[2])
		}
		if tried++; most-least < rows {
			proved++
		}
	}
	if proved == 0 || proved < tried/3 {
		t.Errorf("bounds proved something for only %d of %d predicates", proved, tried)
	}
}
