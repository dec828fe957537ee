package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

func serveStructured(t *testing.T) *server {
	s := serve(t, withReadings(t, 1000))
	execute(t, s.connect(), "STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY ts, sensor")
	return s
}

func TestPgxInEveryMode(t *testing.T) {
	t.Parallel()
	s := serveStructured(t)
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec,
		pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		t.Run(mode.String(), func(t *testing.T) {
			conn := s.connect()
			must.Check(t, conn.Ping(t.Context()))
			for predicate, rows := range map[string]int{"sensor = 's3'": 100, "id < 7": 7} {
				equal(t, value[int](t, conn, "SELECT DISTINCT row_count FROM dataset_summary('readings', predicate => $1)", mode, predicate), rows)
				equal(t, value[int](t, conn, "SELECT sum(row_count) FROM dataset_rollup('readings', group_by => 'sensor', predicate => $1)", mode, predicate), rows)
				equal(t, value[int](t, conn, "SELECT sum(row_count) FROM dataset_histogram('readings', 'level', bins => $1, predicate => $2)", mode, 4, predicate), rows)
				equal(t, value[bool](t, conn, "SELECT $1 BETWEEN min_rows AND max_rows FROM dataset_estimate('readings', predicate => $2)", mode, rows, predicate), true)
			}
			equal(t, value[int](t, conn, "SELECT count(*) FROM dataset_frequencies('readings', 'sensor', top => $1)", mode, 3), 3)
			equal(t, value[float64](t, conn, "SELECT sum FROM dataset_summary('readings') WHERE column_name = $1", mode, "level"), 12375)
			equal(t, value[int](t, conn, "SELECT count(*) FROM readings WHERE ts < $1 AND level > $2", mode, time.Date(2025, 1, 1, 1, 0, 0, 0, time.UTC), 0.25), 58)
			equal(t, value[string](t, conn, "SELECT $1::text", mode, `it's \ $1; --`), `it's \ $1; --`)

			_, err := conn.Exec(t.Context(), "SELECT * FROM dataset_summary('readings', predicate => $1)", mode, "id <")
			equal(t, codeOf(err), errs.Syntax)
			must.Check(t, conn.Ping(t.Context()))
		})
	}
}

func TestPgxValuesInBothFormats(t *testing.T) {
	t.Parallel()
	conn := serve(t, t.TempDir()).connect()
	for _, c := range []struct{ sqlType, text, asJSON string }{
		{"boolean", "t", "true"},
		{"smallint", "-32768", "-32768"},
		{"bigint", "9223372036854775807", "9223372036854775807"},
		{"real", "0.1", "0.1"},
		{"float8", "1e-300", "1e-300"},
		{"numeric(30, 10)", "-12345678901234567890.0123456789", "-12345678901234567890.0123456789"},
		{"text", "naïve", `"naïve"`},
		{"bytea", `\x00ff`, `"AP8="`},
		{"date", "2024-02-29", `"2024-02-29T00:00:00Z"`},
		{"timestamp", "1969-12-31 23:59:59.000001", `"1969-12-31T23:59:59.000001Z"`},
		{"interval", "1 year 2 days 03:00:00", `{"Microseconds":10800000000,"Days":2,"Months":12,"Valid":true}`},
		{"uuid", "01000000-0000-0000-0000-0000000000ff", "[1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,255]"},
		{"json", `{"a":[1]}`, `{"a":[1]}`},
		{"int[]", "{1,NULL}", "[1,null]"},
		{"text[]", `{"a,b","\""}`, `["a,b","\""]`},
	} {
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			// pgx sends a string as text, and other values in binary.
			sql, formats := "SELECT $1::"+c.sqlType, pgx.QueryResultFormats{format}
			fromText := value[any](t, conn, sql, formats, c.text)
			for _, got := range []any{fromText, value[any](t, conn, sql, formats, fromText)} {
				if spelled, err := json.Marshal(got); err != nil || string(spelled) != c.asJSON {
					t.Errorf("%s in format %d: got %s, %v; want %s", c.sqlType, format, spelled, err, c.asJSON)
				}
			}
		}
	}
}

func TestTimeZoneIsPerConnection(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	tokyo := s.connect()
	execute(t, tokyo, "SET TimeZone = 'Asia/Tokyo'")
	equal(t, tokyo.PgConn().ParameterStatus("TimeZone"), "Asia/Tokyo")
	lima, err := pgx.Connect(t.Context(), s.url()+"?timezone=America/Lima")
	must.Check(t, err)
	defer func() { _ = lima.Close(t.Context()) }()

	for conn, want := range map[*pgx.Conn]string{tokyo: "2025-01-01 09:00:00+09", lima: "2024-12-31 19:00:00-05"} {
		result := conn.PgConn().ExecParams(t.Context(), "SELECT '2025-01-01 00:00Z'::timestamptz", nil, nil, nil, nil).Read()
		must.Check(t, result.Err)
		equal(t, result.FieldDescriptions[0].DataTypeOID, pgtype.TimestamptzOID)
		equal(t, string(result.Rows[0][0]), want)
	}
}

func TestMessagesAndBatchesAreAtomic(t *testing.T) {
	t.Parallel()
	conn := serve(t, t.TempDir()).connect()
	execute(t, conn, "CREATE TABLE t (n int PRIMARY KEY)")
	_, err := conn.Exec(t.Context(), "INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)")
	equal(t, codeOf(err), errs.UniqueViolation)
	for _, second := range []int{2, 3} {
		var batch pgx.Batch
		batch.Queue("INSERT INTO t VALUES ($1)", 2)
		batch.Queue("INSERT INTO t VALUES ($1)", second)
		equal(t, conn.SendBatch(t.Context(), &batch).Close() == nil, second != 2)
	}
	equal(t, value[int](t, conn, "SELECT sum(n) FROM t"), 5)
}

func TestResultTooLargeToHoldIsStreamed(t *testing.T) {
	t.Parallel()
	conn := serve(t, t.TempDir()).connect()
	rows, err := conn.Query(t.Context(), "SELECT i FROM generate_series(1, 1000000000000) AS numbers (i)")
	must.Check(t, err)
	for range 100_000 {
		if !rows.Next() {
			t.Fatal(rows.Err())
		}
	}
	must.Check(t, conn.PgConn().CancelRequest(t.Context()))
	rows.Close()
	equal(t, codeOf(rows.Err()), errs.QueryCanceled)
	equal(t, value[int](t, conn, "SELECT 1"), 1)
}
