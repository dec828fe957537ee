package engine_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

const adviceEvents = `COPY (SELECT i AS id, TIMESTAMPTZ '2025-01-01 00:00+00' + i * INTERVAL '1 minute' AS "Seen At",
	(hash(i, 1) %% 5000)::int AS visitor, md5(i::text) AS token, 'k' || hash(i, 2) %% 3 AS kind, 'd' || hash(i, 3) %% 2 AS device,
	(hash(i, 4) %% 1000000)::float8 / 100 AS wait, CASE WHEN i %% 3 > 0 THEN (hash(i, 5) %% 100000)::int END AS "order", i %% 2 = 0 AS even
	FROM generate_series(0, 14399) AS s(i)) TO '%s/events.parquet' (FORMAT parquet)`

type explainedRead struct {
	Scanned int `json:"cells_scanned"`
	Notes   []string
	Try     string
}

func TestExplainsReasonsAreTrueAndItsAdviceHelps(t *testing.T) {
	const (
		byTime   = `"Seen At" SUMMARIZE BY kind WITH (row_group_size = 200, time_grain = 'day')`
		timeless = `visitor WITH (row_group_size = 200)`
		again    = `STRUCTURE DATASET e PARTITION BY "Seen At" SUMMARIZE BY kind`
		options  = ` WITH (row_group_size = 200, time_grain = 'day')`
		rows     = "The query returns rows, and summaries hold only totals."
	)
	cases := []struct {
		keys, zone, query string
		notes             []string
		try               string
	}{
		{byTime, "UTC", `SELECT kind, sum(visitor) FROM e WHERE device = 'd1' GROUP BY 1`,
			[]string{"No summary is split by (kind, device)."}, again + ", (kind, device)" + options},
		{byTime, "UTC", `SELECT sum(visitor) FROM e WHERE wait > 5000`, []string{"No summary is split by wait."}, again + ", wait > 5000" + options},
		{byTime, "UTC", `SELECT sum(visitor) FROM e WHERE id > visitor * 3`, []string{"No summary is split by (id, visitor)."}, again + ", id > (visitor * 3)" + options},
		{byTime, "Asia/Kolkata", `SELECT "Seen At"::date, kind, sum(visitor) FROM e GROUP BY 1, 2`,
			[]string{"Slices of kind are by day in UTC, and the query cuts through them."},
			again + ` WITH (row_group_size = 200, time_grain = 'day', time_zone = 'Asia/Kolkata')`},
		{byTime, "UTC", `SELECT date_trunc('second', "Seen At"), sum(visitor) FROM e GROUP BY 1`,
			[]string{"Slices are by day in UTC, and the query cuts through them.", "No time_grain is short enough for it."}, ""},
		{byTime, "UTC", `SELECT token, sum(visitor) FROM e GROUP BY 1`,
			[]string{"No summary is split by token.", "It has up to about 14,400 values, which is likely too many for SUMMARIZE BY."}, ""},
		{byTime, "UTC", `SELECT kind, max(token) FROM e GROUP BY 1`,
			[]string{"Slices have a min and max only of numbers, times and booleans, and so not of token."}, ""},
		{byTime, "UTC", `SELECT sum("order" + visitor) FROM e`,
			[]string{`"order" + visitor is scanned where "order" has NULLs. Aggregates of each column by itself are not.`}, ""},
		{byTime, "UTC", `SELECT sum(even::int) FROM e`,
			[]string{"sum(even::int4) cannot be computed from summaries, which hold totals of columns and of their sums."}, ""},
		{byTime, "UTC", `SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY wait) FROM e`,
			[]string{"A percentile or a list of wait needs every value. dataset_summary has approximate quartiles."}, ""},
		{byTime, "UTC", `SELECT token FROM e WHERE wait < 150`,
			[]string{rows, "Rows that meet wait < 150 are spread over most cells."}, "CREATE INDEX ON e (wait) INCLUDE (token)"},
		{byTime, "UTC", `SELECT * FROM e WHERE wait < 1000`,
			[]string{rows, "Rows that meet wait < 1000 are spread over most cells.", "One more partitioning makes 2 copies of the data in place of 1."},
			`STRUCTURE DATASET e PARTITION BY "Seen At", wait SUMMARIZE BY kind` + options},
		{byTime, "UTC", `SELECT * FROM e WHERE upper(token) LIKE '%A%'`,
			[]string{rows, "Cells cannot be skipped by their bounds for an expression of token, which is not a range of one column."}, ""},
		{byTime, "UTC", `SELECT * FROM e ORDER BY wait DESC LIMIT 300`, []string{rows, "The first rows by wait may be in any of the scanned cells."}, ""},
		{byTime, "UTC", `SELECT * FROM e ORDER BY "order" DESC LIMIT 3`,
			[]string{rows, `NULLs of "order" come first, so every cell with one is read. NULLS LAST would put values first.`}, ""},
		{byTime, "UTC", `SELECT count(*) FROM (SELECT kind FROM e UNION ALL SELECT 'k9') u`,
			[]string{"A subquery or one side of a UNION takes its rows. Summaries serve only a SELECT that aggregates them itself."}, ""},
		{timeless, "UTC", `SELECT "Seen At"::date, sum(visitor) FROM e GROUP BY 1`,
			[]string{`Slices are split by time only if one is in PARTITION BY, which "Seen At" is not.`, "One more partitioning makes 2 copies of the data in place of 1."},
			`STRUCTURE DATASET e PARTITION BY visitor, "Seen At" WITH (row_group_size = 200)`},
		{`"Seen At" SUMMARIZE BY wait > 5000`, "Asia/Tokyo", `SELECT sum(visitor) FROM e WHERE wait > 5000`,
			[]string{"Keys that are expressions serve only the time zone that they were computed in, UTC."}, ""},
	}
	dir := newFolder(t)
	conn := must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
	expect(t, conn, "", adviceEvents, dir)
	explain := func(query string) explainedRead {
		var plan struct{ Reads []explainedRead }
		must.Check(t, json.Unmarshal([]byte(ask(t, conn, "EXPLAIN (FORMAT json) %s", query)), &plan))
		return plan.Reads[0]
	}
	for _, c := range cases {
		expect(t, conn, "", "SET timezone = 'UTC'; DROP INDEX IF EXISTS e_wait_token_idx")
		expect(t, conn, "", "STRUCTURE DATASET e FROM '%s/events.parquet' PARTITION BY %s", dir, c.keys)
		expect(t, conn, "", "SET timezone = '%s'", c.zone)
		before := explain(c.query)
		if !slices.Equal(before.Notes, c.notes) || before.Try != c.try {
			t.Errorf("%s\ngave %q and %q,\nwant %q and %q", c.query, before.Notes, before.Try, c.notes, c.try)
		}
		if before.Try == "" {
			continue
		}
		expect(t, conn, "", "%s", before.Try)
		if after := explain(c.query); 4*after.Scanned > before.Scanned || after.Try != "" {
			t.Errorf("after %s,\n%s scans %d cells in place of %d, and advises %q", before.Try, c.query, after.Scanned, before.Scanned, after.Try)
		}
	}
}

func TestTheFirstRowsOfAColumnInNoOrderTakeACellEach(t *testing.T) {
	dir := newFolder(t)
	conn := must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
	expect(t, conn, "", adviceEvents, dir)
	expect(t, conn, "", "STRUCTURE DATASET e FROM '%s/events.parquet' PARTITION BY id WITH (row_group_size = 200)", dir)
	for _, query := range []string{
		`SELECT id FROM e ORDER BY wait DESC, id LIMIT 5`,
		`SELECT id FROM e ORDER BY token LIMIT 3 OFFSET 2`,
		`SELECT id FROM e WHERE id BETWEEN 777 AND 9999 ORDER BY "order" DESC NULLS LAST, id LIMIT 3`,
	} {
		want := ask(t, conn, "SET weft.pruning = off; %s", query)
		expect(t, conn, want, "RESET weft.pruning; %s", query)
		expect(t, conn, "t", "SELECT cells_scanned <= 5 AND cells_total > 50 FROM weft_last_query")
	}
}
