package main

import (
	"cmp"
	"path/filepath"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestClusterRefreshesAndTakesInsertsFromTwoServers(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	c.source = c.bucket.URL + "/lake/"
	first, conn := c.serve("data")
	second, _ := c.serve("another")
	c.addExecutor()
	execute(t, conn, "STRUCTURE DATASET readings PARTITION BY ts; CREATE INDEX ON readings (id)")

	// As many rows again are merged with the first, through a scatter.
	c.bucket.PutFile("lake/again.parquet", filepath.Join(c.dir, "source.parquet"))
	c.bucket.Delete("lake/readings.parquet")
	id := value[int](t, conn, "REFRESH DATASET readings WITH (missing = keep, wait = false)")
	c.awaitJob(conn, id, "state", "succeeded")
	equal(t, value[int](t, conn, "SELECT count(*) FROM (SELECT FROM readings GROUP BY id HAVING count(*) = 2) AS twice"), clusterRows)
	equal(t, value[int](t, conn, "SELECT count(*) FROM readings WHERE id = 7"), 2)

	execute(t, conn, "STRUCTURE DATASET log AS (SELECT 1 AS n) PARTITION BY n")
	_, one := c.inBackground(first, "INSERT INTO log VALUES (20)")
	_, other := c.inBackground(second, "INSERT INTO log VALUES (300)")
	_, oneErr := one()
	_, otherErr := other()
	must.Check(t, cmp.Or(oneErr, otherErr))
	eventually(t, "both rows", func() bool { return value[int](t, conn, "SELECT sum(n) FROM log") == 321 })
}
