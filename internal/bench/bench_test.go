package bench

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestMain(m *testing.M) {
	executor.ServeIfChild()
	os.Exit(testenv.Run(m))
}

func TestSmallRuns(t *testing.T) {
	python := testenv.Python(t, "duckdb")
	weft := testenv.Build(t, "cmd/weft")
	t.Run("report every measure", func(t *testing.T) { reportEveryMeasure(t, weft, python) })
	t.Run("answer the same queries on the unruly trips", func(t *testing.T) { answerOnUnrulyTrips(t, weft, python) })
}

func reportEveryMeasure(t *testing.T, weft, python string) {
	t.Parallel()
	options := Options{Weft: weft, Rows: 20000, Shape: "trips", Dir: t.TempDir(), Runs: 1, Peers: []string{"duckdb"}, Python: python, Selections: 5,
		Variations: 1, LargerRows: 30000, Partitions: 3000, Refreshes: 7, Postgres: testenv.Postgres(t), CrowdTime: time.Second}
	testenv.Program(t, "weed")
	testenv.Program(t, "temporal")
	var out strings.Builder
	if err := Run(t.Context(), options, &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	for _, measure := range []string{
		"peer: duckdb", "STRUCTURE, --memory-limit 1GB", "peak memory", "layout pickup_at/lat+lon", "layout lat+lon/pickup_at",
		"summaries and Bloom filters", "dataset_summary, warm", "dataset_estimate", "distinct_count within 5%", "quartiles within 1%",
		"STRUCTURE with SUMMARIZE BY", "class rollup", "class lookup, other constants 1", "class rollup at 30000 trips", "among 3000 partitions",
		"the first row, against the last", "fetching 20000 rows as binary", "64 clients during STRUCTURE",
		"class lookup, structured and indexed", "index on trip_id: size", "index on trip_id: building", "one trip, from the source", "the latest 100 trips",
		"the payloads of 2 keys", "half a year from Arrow", "one trip on S3, structured",
		"REFRESH of 1% more", "old files kept", "bytes that they stored", "class lookup with no index, after the refreshes",
		"S3, cold: one town for one hour", "class scan on S3", "two executors, against one",
		"against duckdb", "six layouts, against two", "with the scatter forced", "two threads, against one", "30000 trips with --memory-limit 1GB, once: time",
	} {
		if !strings.Contains(out.String(), measure) {
			t.Errorf("the report lacks %q:\n%s", measure, &out)
		}
	}
	if left, err := os.ReadDir(options.Dir); err != nil || len(left) != 2 || left[0].Name() != "trips-20000" {
		t.Errorf("the run left %v, %v", left, err)
	}
}

func answerOnUnrulyTrips(t *testing.T, weft, python string) {
	t.Parallel()
	// The servers run in another folder.
	relative := must.Value(filepath.Rel(must.Value(os.Getwd()), weft))
	options := Options{Weft: relative, Rows: 20000, Shape: "unruly", Only: []string{"queries"}, Dir: t.TempDir(), Runs: 1, Python: python, Partitions: 2, Refreshes: 1}
	var out strings.Builder
	if err := Run(t.Context(), options, &out, t.Output()); err != nil || !strings.Contains(out.String(), "class window") {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestRankErrorAllowsForTies(t *testing.T) {
	for _, c := range []struct{ below, atOrBelow, want float64 }{{10, 90, 0}, {53, 54, 0.03}, {40, 48, 0.02}} {
		if got := rankError(0.5, c.below, c.atOrBelow, 100); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}
