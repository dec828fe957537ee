package ducksql_test

import (
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/ducksql"
)

func TestReferences(t *testing.T) {
	marks := map[ducksql.Use]string{ducksql.Whole: "whole:", ducksql.Call: "call:", ducksql.Write: "write:", ducksql.Copy: "copy"}
	for text, want := range map[string]string{
		`SELECT a, b FROM s.t x, "U" JOIN (v CROSS JOIN w) USING (k, l), LATERAL f(y, (FROM z)) GROUP BY c, d`: "s.t+ U v w call:f z",
		"FROM p: t ASOF JOIN u ON a IS DISTINCT FROM b, v SELECT extract(year FROM d), trim(FROM e), g":        "t+ u v",
		"WITH t AS (FROM t), u (a) AS MATERIALIZED (FROM t, u) FROM (WITH v AS (FROM T) FROM v), u, v":         "t u v",
		"WITH RECURSIVE t AS (FROM u UNION FROM t) FROM t, unnest(l) WITH ORDINALITY AS o, w":                  "u call:unnest w",
		"PIVOT t ON a, b USING sum(c)":                               "t",
		"FROM t PIVOT (sum(a) FOR b IN (c, d)), (UNPIVOT u ON e, f)": "t u",
		"SUMMARIZE t":                         "whole:t",
		"DESCRIBE TABLE t ORDER BY a DESC, b": "whole:t",
		"FROM (VALUES (a), (b)), 'f.csv'":     "f.csv",
		"INSERT OR IGNORE INTO t (a) FROM u ON CONFLICT DO UPDATE SET a = 1, b = 2": "write:t u",
		"WITH t AS (TRUNCATE t), c AS (COPY u TO 'f') DELETE FROM t USING v, w":     "write:t copy write:t v w",
		"MERGE INTO t USING u ON a WHEN MATCHED THEN UPDATE SET a = 1, b = 2":       "write:t u",
		"UPDATE t x SET a = 1 FROM u":                                               "write:t u",
		"SELECT (a) delete, update, truncate(b), (copy) FROM t ORDER BY update":     "t",
	} {
		statements, err := ducksql.Split(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range statements[0].References() {
			shown := marks[r.Use] + strings.Join(r.Name, ".")
			if r.Aliased {
				shown += "+"
			}
			got = append(got, shown)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}
