package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

// timeQueryGrammar chains the functions that the planner takes to be monotonic.
var timeQueryGrammar = map[string][]string{
	"query": {
		"SELECT <key> AS k, count(*), sum(n) FROM events GROUP BY 1",
		"SELECT count(*), sum(n) FROM events WHERE <time> <comparison> '<near a change> 0<digit>:<minutes>'",
		"SELECT count(*), sum(n) FROM events WHERE <time> <comparison> '<near a change> 0<digit>:<minutes>'",
		"SELECT <time> >= timestamp '<near a change> 0<digit>:<minutes>' AS k, sum(n) FROM events GROUP BY 1",
	},
	"key": {"date_trunc('<unit>', <time>)", "(<time>)::date", "to_char(<time>, '<picture>')", "extract(<field> FROM <time>)", "date_part('<field>', <time>)",
		"floor(extract(epoch FROM <time>) / 7200)"},
	"time": {"t", "t", "(<time> AT TIME ZONE '<zone>')", "(<time> AT TIME ZONE '<zone>')", "(<time> <sign> interval '<length>')", "date_trunc('<unit>', <time>)",
		"date_trunc('<unit>', <time>, '<zone>')", "date_bin('<length>', <time>, '2025-01-01 00:20')", "t", "t"},
	"near a change": strings.Fields("2024-10-06 2024-10-05 2024-10-27 2024-11-03 2024-11-02"),
	"comparison":    {"<", ">=", "="},
	"sign":          {"+", "-"},
	"digit":         strings.Fields("0 1 1 2 2 3 5 6"),
	"minutes":       {"00", "30"},
	"length":        {"30 minutes", "2 hours", "1 day", "7 days"},
	"unit":          strings.Fields("hour hour day day week month"),
	"field":         strings.Fields("hour dow day month year"),
	"picture":       {"YYYY-MM-DD", "DD HH24", "DAY HH24th", "IYYY IWth", "MM IWth", "DD TZ"},
	"zone":          strings.Fields("UTC EST America/New_York America/Havana Europe/London Australia/Lord_Howe"),
}

// TestShortcutsAroundChangesOfTheClocks has cells and slices so short that many begin, end or lie within a change.
func TestShortcutsAroundChangesOfTheClocks(t *testing.T) {
	t.Parallel()
	folder := newFolder(t)
	server := startServer(t, configIn(folder))
	quick, plain := must.Checked(server.connect(t, "", nil))(t), must.Checked(server.connect(t, "&weft.summaries=off&weft.pruning=off", nil))(t)
	m := &timeMaker{Rand: rand.New(rand.NewPCG(*timeSeed, 1)), grammar: timeQueryGrammar}
	for _, typeName := range []string{"timestamp", "timestamptz"} {
		must.Checked(plain.Exec(t.Context(), fmt.Sprintf(`STRUCTURE DATASET events AS (SELECT %s '2024-10-04' + n * interval '5 minutes' AS t, n FROM generate_series(0, 9500) AS n)
			PARTITION BY t WITH (time_grain = hour, row_group_size = 50)`, typeName)).ReadAll())(t)
		for range *timeCases / 20 {
			statement := m.expand("SET TimeZone = '<zone>'; <query>")
			if want, got := outcomeOf(t, plain, statement, false), outcomeOf(t, quick, statement, false); want.code != "" || !want.matches(got, false) {
				t.Fatalf("seed %d, with a %s: %s\n-- with shortcuts\n%s\n-- without\n%s", *timeSeed, typeName, statement, got, want)
			}
		}
	}
}
