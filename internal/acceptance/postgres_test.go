package acceptance

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const judgedPerSeed = 100

var judgedCount = flag.Int("judged", 2*judgedPerSeed, "how many random queries are compared with PostgreSQL")

// The trips run through a change of the clocks in New York. Their floats are quarters, so that sums do not round.
const (
	tripCount   = 4000
	tripColumns = `id int8, at timestamptz, ts timestamp, day date, kind text, grade int4, fare numeric(9, 2), tolls int4, tip float8, km float8, town text`
	tripValues  = `i AS id, to_timestamp(1708000000 + i * 900 + hash(i, @, 1) % 900) AS at, TIMESTAMP '2023-12-10' + to_milliseconds(i * 900001) AS ts,
		DATE '2023-12-10' + (i // 90)::INT AS day, ['card', 'cash', 'Gift', NULL][(hash(i, @, 2) % 4)::INT + 1] AS kind, nullif(hash(i, @, 3) % 5, 4)::INT AS grade,
		(hash(i, @, 4) % 9000 / 100 - 5)::DECIMAL(9, 2) AS fare, (hash(i, @, 5) % 7)::INT AS tolls,
		CASE WHEN hash(i, @, 6) % 3 > 0 THEN hash(i, @, 7) % 40 / 4 END AS tip, (i + hash(i, @, 8) % 200) / 4 AS km, ['Ayr', 'AYR', 'Bath', 'Cork'][i // 1000 + 1] AS town`
)

// trial is the same rows as a dataset in Weft and as a temporary table in PostgreSQL, both named d.
type trial struct {
	*lab
	postgres *pgconn.PgConn
}

func (t trial) inBoth(format string, args ...any) {
	t.Helper()
	t.weft(format, args...)
	_, err := t.postgres.Exec(t.Context(), fmt.Sprintf(format, args...)).ReadAll()
	must.Check(t, err)
}

func newTrial(l *lab, url string, d dashboard) trial {
	conn, err := pgconn.Connect(l.Context(), url)
	must.Check(l, err)
	l.Cleanup(func() { must.Check(l, conn.Close(context.Background())) })
	source := l.write("trips", tripCount, strings.ReplaceAll(tripValues, "@", fmt.Sprint(d.Uint32())))
	l.duck("COPY (FROM '%s') TO '%s' (HEADER false)", source, l.path("trips.csv"))
	rows, err := os.Open(l.path("trips.csv"))
	must.Check(l, err)
	defer rows.Close()
	_, err = conn.CopyFrom(l.Context(), rows, "CREATE TEMPORARY TABLE d ("+tripColumns+"); COPY d FROM STDIN (FORMAT csv)")
	must.Check(l, err)

	t := trial{l, conn}
	t.inBoth("SET TimeZone = '%s'", pick(d.dice, "UTC", "America/New_York"))
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY %s%s SUMMARIZE BY (kind, grade), lower(town) WITH (row_group_size = 200, time_grain = day)",
		source, d.time, pick(d.dice, "", "", ", id / 1000", ", fare"))
	t.inBoth("CREATE TEMPORARY VIEW paid AS SELECT *, fare + tolls AS total FROM d WHERE grade <> 0")
	t.inBoth("CREATE TEMPORARY TABLE kinds (kind varchar(8), label text, weight int2)")
	t.inBoth("INSERT INTO kinds VALUES ('card', 'x', 1), ('card', 'y', 2), ('cash', 'x', 2), (NULL, 'z', 3), ('none', NULL, 9)")
	return t
}

// table is an answer as text: a heading of names and type OIDs, and then the rows.
type table []string

func (t trial) ofPostgres(q query) (table, error) {
	var params [][]byte
	for _, arg := range q.args {
		params = append(params, []byte(arg))
	}
	result := t.postgres.ExecParams(t.Context(), q.text, params, nil, nil, nil)
	lines := table{""}
	for _, field := range result.FieldDescriptions() {
		lines[0] += fmt.Sprint(field.Name, ":", field.DataTypeOID, "|")
	}
	for result.NextRow() {
		var line []byte
		for _, value := range result.Values() {
			line = append(append(line, value...), '|')
		}
		lines = append(lines, string(line))
	}
	_, err := result.Close()
	return lines, err
}

func (t trial) ofWeft(q query) (table, error) {
	a, err := t.answerOf(q, "d")
	lines := table{""}
	for _, field := range a.fields {
		lines[0] += fmt.Sprint(field.Name, ":", pgtypes.OID(field.Type), "|")
	}
	for _, row := range a.rows {
		var line []byte
		for i, value := range row {
			if value != nil {
				line = pgvalue.AppendText(line, a.fields[i].Type, value, t.session.Location())
			}
			line = append(line, '|')
		}
		lines = append(lines, string(line))
	}
	return lines, err
}

func (t trial) faultOf(q query) string {
	want, err := t.ofPostgres(q)
	if err != nil {
		return fmt.Sprint("PostgreSQL refuses it: ", err)
	}
	got, err := t.ofWeft(q)
	if err != nil {
		return err.Error()
	}
	if !q.ordered {
		slices.Sort(got[1:])
		slices.Sort(want[1:])
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return fmt.Sprintf("line %d is %s, want %s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Sprintf("there are %d rows, want %d", len(got)-1, len(want)-1)
	}
	return ""
}

// For a long run: go test ./internal/acceptance -run AsPostgreSQL -v -judged 20000
func TestDashboardsGetTheSameAsPostgreSQL(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	var asked, summarized, pruned int64
	for seed := *firstSeed; asked < int64(*judgedCount) && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := dashboard{newDice(seed), []string{"ts", "at"}[seed%2]}
			trial := newTrial(newLab(t, inMemory), url, g)
			for i := range judgedPerSeed {
				if i > judgedPerSeed/2 && g.IntN(10) == 0 {
					trial.inBoth("SET TimeZone = '%s'", g.zone())
				}
				q := g.next()
				if fault := trial.faultOf(q); fault != "" {
					t.Errorf("in %s: %s %q\n%s", trial.session.Location(), q.text, q.args, fault)
				}
				fromSummaries, skipped := trial.lastShortcuts()
				summarized, pruned = summarized+min(1, fromSummaries), pruned+min(1, skipped)
			}
		})
		asked += judgedPerSeed
	}
	t.Logf("of %d queries, %d used summaries and %d skipped cells", asked, summarized, pruned)
	if min(summarized, pruned) < asked/5 {
		t.Error("too few queries took the shortcuts that are under test")
	}
}
