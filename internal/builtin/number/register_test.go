package number

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestDuckDBHandlesNumerics(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tables.db")
	conn, closeAll := openDuck(t, path)
	must.Value(conn.Exec(t.Context(), `CREATE TABLE t AS SELECT CAST(x AS weft_numeric) AS x FROM (VALUES ('1.40'), ('-3.25'), ('0.000'), (NULL)) v(x)`))
	closeAll()
	conn, closeAll = openDuck(t, path)
	defer closeAll()
	for query, want := range map[string]string{
		"SELECT x FROM t ORDER BY x":                                                                                         "[[-3.25] [0.000] [1.40] [<nil>]]",
		"SELECT min(x), max(x), list(x ORDER BY x DESC), avg(x) < 0 FROM t":                                                  "[[-3.25 1.40 [1.40 0.000 -3.25 <nil>] true]]",
		"SELECT coalesce(x, 7) FROM t WHERE x IS NULL UNION ALL SELECT 2.50":                                                 "[[7] [2.50]]",
		"SELECT CAST(x AS text), CAST(x AS json), CAST(x AS int) FROM t WHERE x > 1":                                         "[[1.40 1.40 1]]",
		"SELECT x FROM t WHERE CAST(x AS int) = 1":                                                                           "[[1.40]]",
		"SELECT x FROM t WHERE CAST(x AS int) IN (1, 5)":                                                                     "[[1.40]]",
		"SELECT i FROM range(4) r(i) WHERE i > CAST('1.5' AS weft_numeric)":                                                  "[[2] [3]]",
		"SELECT i FROM range(4) r(i) WHERE i IN (CAST('1.5' AS weft_numeric), 7)":                                            "[]",
		"SELECT TRY_CAST('one' AS weft_numeric), TRY_CAST('1e2' AS weft_numeric)":                                            "[[<nil> 100]]",
		"SELECT weft_sum(weft_multiply(i, '1e40')) / 1e40 FROM range(10000) r(i)":                                            "[[4.9995e+07]]",
		"SELECT weft_sum(s) FROM (SELECT weft_sum(weft_divide(i, 4)) s FROM range(300000) r(i) GROUP BY ROLLUP (i % 70000))": "[[22499925000.00000000000000000000]]",
	} {
		if rows, err := conn.All(t.Context(), query); err != nil || fmt.Sprint(rows) != want {
			t.Errorf("%s gave %v, %v; want %s", query, rows, err, want)
		}
	}
}

func TestInterpolationFindsWhatASortWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		values := make([]float64, 2+r.IntN(300))
		for i, spread := 0, 1+r.IntN(500); i < len(values); i++ {
			values[i] = float64(r.IntN(spread))
		}
		sorted, descending, fraction := slices.Sorted(slices.Values(values)), r.IntN(2) == 0, float64(r.IntN(64))/64
		if descending {
			slices.Reverse(sorted)
		}
		position := fraction * float64(len(values)-1)
		before := int(position)
		if got, want := interpolate(values, fraction, descending), sorted[before]+(position-float64(before))*(sorted[before+1]-sorted[before]); got != want {
			t.Fatalf("%v of %v is %v, not %v", fraction, sorted, got, want)
		}
	}
}
