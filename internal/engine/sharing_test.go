package engine_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const never = time.Hour

// joinStore starts a server with a data folder of its own.
func joinStore(t *testing.T, store string, poll time.Duration) *pgconn.PgConn {
	config := configIn(newFolder(t))
	config.Store, config.PollInterval = store, poll
	return must.Checked(startServer(t, config).connect(t, "", nil))(t)
}

func eventually(t *testing.T, conn *pgconn.PgConn, want, query string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ask(t, conn, "%s", query) != want && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	expect(t, conn, want, "%s", query)
}

func TestServersSeeEachOthersCommits(t *testing.T) {
	for name, store := range map[string]func(*testing.T) string{
		"local": func(t *testing.T) string { return newFolder(t) },
		"S3":    func(t *testing.T) string { return testenv.S3(t).URL + "/store" },
	} {
		t.Run(name, func(t *testing.T) {
			const listed = "SELECT schema_name, name, version FROM weft_datasets ORDER BY 1, 2"
			location := store(t)
			a, b := joinStore(t, location, never), joinStore(t, location, 20*time.Millisecond)
			expect(t, a, "", "CREATE SCHEMA sales; CREATE DATASET sales.d AS SELECT i FROM generate_series(1, 10) i")
			eventually(t, b, "sales d 1", listed)
			eventually(t, b, "sales", "SELECT nspname FROM pg_namespace WHERE nspname = 'sales'")
			expect(t, b, "55", "SELECT sum(i) FROM sales.d")
			ask(t, a, "STRUCTURE DATASET sales.d AS (SELECT i FROM generate_series(1, 100) i) PARTITION BY i")
			eventually(t, b, "4950", "SELECT sum(i) FROM sales.d WHERE i % 100 > 0")
			expect(t, a, "", "ALTER TABLE sales.d RENAME TO e")
			eventually(t, b, "sales e 1", listed)
			expect(t, a, "", "DROP DATASET sales.e")
			eventually(t, b, "", listed)

			// The first server never polls, so these are found only because a statement names them.
			expect(t, b, "", "CREATE DATASET f AS SELECT 1 AS i")
			expect(t, a, "1", "SELECT i FROM f")
			expect(t, b, "", "CREATE DATASET g AS SELECT 2 AS i")
			expect(t, a, "2", "SELECT max FROM dataset_summary('g')")
			expect(t, b, "", "CREATE SCHEMA later; CREATE DATASET later.h AS SELECT 3 AS i")
			expect(t, a, errs.DuplicateTable, "CREATE DATASET later.h AS SELECT 4 AS i")
		})
	}
}

func TestAnInsertSeesAnotherServersRows(t *testing.T) {
	location := newFolder(t)
	a, b := joinStore(t, location, never), joinStore(t, location, never)
	succeed(t, a, "CREATE DATASET d AS SELECT 1 AS i")
	expect(t, b, "1", "SELECT count(*) FROM d")
	for _, conn := range []*pgconn.PgConn{a, b} {
		succeed(t, conn, "INSERT INTO d SELECT i FROM generate_series(1, 3) i WHERE i > (SELECT max(i) FROM d)")
	}
	expect(t, b, "3", "SELECT count(*) FROM d")
}

func TestInsertsThatWidenAColumnTakeTurns(t *testing.T) {
	location := testenv.S3(t).URL
	conns := []*pgconn.PgConn{joinStore(t, location, never), joinStore(t, location, never)}
	succeed(t, conns[0], "STRUCTURE DATASET d AS (SELECT 1 AS id, 1::numeric AS n) PARTITION BY n")
	expect(t, conns[1], "1", "SELECT count(*) FROM d")
	var writers sync.WaitGroup
	for i, value := range []string{"0.125", "1e20 + 0.5"} {
		writers.Go(func() { expect(t, conns[i], "1", "INSERT INTO d VALUES (2, %s); SELECT 1", value) })
	}
	writers.Wait()
	succeed(t, conns[0], "INSERT INTO d VALUES (3, 2)")
	expect(t, conns[0], "100000000000000000003.625", "SELECT sum(n) FROM d")
}

func TestOfTwoRacingServersOneWinsAndTheOtherIsTold(t *testing.T) {
	bucket := testenv.S3(t)
	conns := []*pgconn.PgConn{joinStore(t, bucket.URL, 20*time.Millisecond), joinStore(t, bucket.URL, 20*time.Millisecond)}
	for _, statement := range []string{"CREATE DATASET d AS SELECT %d AS i", "STRUCTURE DATASET d AS (SELECT 10 + %d AS i) PARTITION BY i"} {
		// Neither manifest is written until both are on their way.
		meeting, met := make(chan struct{}), make(chan struct{})
		bucket.SetRule(func(r *http.Request) services.Fault {
			if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/catalog/") {
				select {
				case meeting <- struct{}{}:
				case <-meeting:
					close(met)
				case <-met:
				case <-time.After(time.Minute):
				}
			}
			return services.Pass
		})
		var outcomes [2]string
		var racers sync.WaitGroup
		for i, conn := range conns {
			racers.Go(func() { outcomes[i] = ask(t, conn, statement+"; SELECT i FROM d", i) })
		}
		racers.Wait()
		winner, loser := min(outcomes[0], outcomes[1]), max(outcomes[0], outcomes[1])
		if len(winner) > 2 || loser != errs.SerializationFailure {
			t.Fatalf("%s gave %q", statement, outcomes)
		}
		for _, conn := range conns {
			eventually(t, conn, winner, "SELECT sum(i) FROM d WHERE i + 1 > 0")
		}
	}
}

func TestAServerLeavesAnothersDatasetItsName(t *testing.T) {
	config := configIn(newFolder(t))
	config.Store = newFolder(t)
	s := startServer(t, config)
	expect(t, must.Checked(s.connect(t, "", nil))(t), "", "CREATE TABLE d AS SELECT 1 AS i")
	s.stop()
	expect(t, joinStore(t, config.Store, never), "", "CREATE DATASET d AS SELECT 2 AS i")
	conn := must.Checked(startServer(t, config).connect(t, "", nil))(t)
	expect(t, conn, "1 d", "SELECT i, name FROM d, weft_datasets")
	expect(t, conn, "2", "ALTER TABLE d RENAME TO mine; SELECT i FROM d")
}

func TestReadOnlyCredentialsCanQuery(t *testing.T) {
	bucket := testenv.S3(t)
	ask(t, joinStore(t, bucket.URL, never), "STRUCTURE DATASET d AS (SELECT i FROM generate_series(1, 100) i) PARTITION BY i")
	bucket.Become(bucket.Seaweed.Reader)
	conn := joinStore(t, bucket.URL, never)
	expect(t, conn, errs.InsufficientPrivilege, "DROP DATASET d")
	expect(t, conn, errs.InsufficientPrivilege, "STRUCTURE DATASET d PARTITION BY i + 1")
	expect(t, conn, "2550", "SELECT sum(i) FROM d WHERE i %% 2 = 0")
}
