package engine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/testenv/must"
)

// textOf runs statements, and returns the last one's rows with spaces between all values.
func textOf(t *testing.T, conn *pgconn.PgConn, statements string) string {
	t.Helper()
	results, err := conn.Exec(t.Context(), statements).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
	var values []string
	for _, value := range slices.Concat(results[len(results)-1].Rows...) {
		values = append(values, string(value))
	}
	return strings.Join(values, " ")
}

func TestSavepointsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	textOf(t, conn, "CREATE TABLE t (k int PRIMARY KEY, v int)")
	random, rows := rand.New(rand.NewPCG(1, 2)), map[int]int{}
	for range 12 {
		saved, script := []map[int]int{maps.Clone(rows)}, "BEGIN; SAVEPOINT s0"
		textOf(t, conn, script)
		for range 25 {
			var statement string
			k, v, fails := random.IntN(12), random.IntN(100), false
			_, exists := rows[k]
			switch random.IntN(8) {
			case 0, 1, 2:
				statement, fails, rows[k] = fmt.Sprintf("INSERT INTO t VALUES (%d, %d)", k, v), exists, v
			case 3:
				if statement = fmt.Sprintf("UPDATE t SET v = v + %d WHERE k = %d", v, k); exists {
					rows[k] += v
				}
			case 4:
				statement = fmt.Sprint("DELETE FROM t WHERE k = ", k)
				delete(rows, k)
			case 5, 6:
				statement, saved = fmt.Sprint("SAVEPOINT s", len(saved)), append(saved, maps.Clone(rows))
			default:
				statement, fails = "SELECT count(*)::text::date FROM t", true
			}
			script += "; " + statement
			if _, err := conn.Exec(t.Context(), statement).ReadAll(); fails != (err != nil) {
				t.Fatalf("%s: %v", script, err)
			}
			if fails {
				saved = saved[:1+max(0, len(saved)-1-random.IntN(2))]
				statement, rows = fmt.Sprint("ROLLBACK TO s", len(saved)-1), maps.Clone(saved[len(saved)-1])
				script += "; " + statement
				textOf(t, conn, statement)
			}
		}
		var want []string
		for _, k := range slices.Sorted(maps.Keys(rows)) {
			want = append(want, fmt.Sprint(k, rows[k]))
		}
		if got := textOf(t, conn, "COMMIT; SELECT * FROM t ORDER BY k"); got != strings.Join(want, " ") {
			t.Fatalf("%s\ngave %s, not %s", script, got, want)
		}
	}
}

// atOnce has several clients each run their statements, one message at a time.
func atOnce(t *testing.T, s *server, clients int, statements func(client int) []string) {
	var all sync.WaitGroup
	for client := range clients {
		conn := must.Checked(s.connect(t, "&lock_timeout=1min", nil))(t)
		all.Go(func() {
			for _, statement := range statements(client) {
				if _, err := conn.Exec(t.Context(), statement).ReadAll(); err != nil {
					t.Errorf("%s: %v", statement, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestWritersOfOneRowTakeTurns(t *testing.T) {
	t.Parallel()
	s := startServer(t, configIn(newFolder(t)))
	conn := must.Checked(s.connect(t, "", nil))(t)
	textOf(t, conn, "CREATE TABLE counter AS SELECT 0 AS n")
	atOnce(t, s, 4, func(int) []string {
		return slices.Repeat([]string{"UPDATE counter SET n = n + 1", "BEGIN", "UPDATE counter SET n = n + 1 RETURNING n", "COMMIT"}, 10)
	})
	if got := textOf(t, conn, "TABLE counter"); got != "80" {
		t.Errorf("80 additions came to %s", got)
	}
}

func TestSessionsDefineAndQueryAtOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t, configIn(newFolder(t)))
	conn := must.Checked(s.connect(t, "", nil))(t)
	textOf(t, conn, "CREATE DATASET shared AS SELECT g AS n FROM generate_series(1, 100) g")
	textOf(t, conn, "CREATE VIEW total AS SELECT sum(n) AS n FROM shared; CREATE TABLE seen (n numeric)")
	atOnce(t, s, 4, func(i int) []string {
		return slices.Repeat(strings.Split(fmt.Sprintf(`CREATE TABLE t%d (n numeric PRIMARY KEY, id serial); CREATE TEMP VIEW v AS TABLE t%[1]d;
			BEGIN; INSERT INTO t%[1]d SELECT n FROM total; DECLARE c CURSOR FOR TABLE shared; FETCH c; COMMIT;
			ALTER TABLE t%[1]d ADD CHECK (n > 0); SELECT count(*) FROM information_schema.columns;
			CREATE OR REPLACE DATASET d%[1]d AS SELECT n FROM v; INSERT INTO seen TABLE d%[1]d; DISCARD ALL; DROP TABLE t%[1]d`, i), ";"), 3)
	})
	if got := textOf(t, conn, "SELECT count(*), min(n), max(n) FROM seen"); got != "12 5050 5050" {
		t.Errorf("the sessions saw %s", got)
	}
}

func TestRelationsUnderOneViewAreSwappedAtOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t, configIn(newFolder(t)))
	conn := must.Checked(s.connect(t, "", nil))(t)
	kinds := []string{"TABLE", "TABLE", "VIEW", "DATASET"}
	for i, kind := range kinds {
		textOf(t, conn, fmt.Sprintf("CREATE %s m%d AS SELECT 0 AS n", kind, i))
	}
	for round := 1; round <= 5 && !t.Failed(); round++ {
		want := strings.TrimSpace(strings.Repeat(fmt.Sprint(round, " "), len(kinds)))
		textOf(t, conn, "CREATE VIEW joined AS SELECT m0.n AS a, m1.n AS b, m2.n AS c, m3.n AS d FROM m0, m1, m2, m3")
		atOnce(t, s, len(kinds), func(i int) []string {
			index := ""
			if i == 0 {
				index = fmt.Sprintf("CREATE INDEX i%d ON m0_new (n)", round)
			}
			return strings.Split(fmt.Sprintf(`BEGIN; CREATE SCHEMA IF NOT EXISTS round%d; COMMIT;
				BEGIN; CREATE %s m%d_new AS SELECT %[1]d AS n; %[4]s;
				ALTER TABLE m%[3]d RENAME TO m%[3]d_old; ALTER TABLE m%[3]d_new RENAME TO m%[3]d; COMMIT;
				BEGIN; DROP %[2]s IF EXISTS m%[3]d_old CASCADE; COMMIT`, round, kinds[i], i, index), ";")
		})
		if got := textOf(t, conn, "SELECT * FROM m0, m1, m2, m3"); got != want {
			t.Errorf("round %d gave %s", round, got)
		}
	}
}

func TestADatasetKeepsOneCopyOfItsQuery(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	s := startServer(t, configIn(mkdir(t, dir, "key=1")))
	conn := must.Checked(s.connect(t, "", nil))(t)
	stored := filepath.Join(dir, "key=1", "data", "store", "data")
	for _, failing := range []string{
		"CREATE DATASET d AS SELECT 1 / (i - 5000) AS n FROM generate_series(1, 5000) i",
		"CREATE DATASET d AS SELECT 1e40 / i AS n FROM generate_series(1, 9) i",
		"STRUCTURE DATASET d AS (SELECT i FROM generate_series(1, 9) i) PARTITION BY (1 / (i - 9))",
	} {
		if _, err := conn.Exec(t.Context(), failing).ReadAll(); err == nil {
			t.Fatalf("%s succeeded", failing)
		}
		if left := must.Checked(filepath.Glob(stored + "/*"))(t); len(left) > 0 {
			t.Errorf("%s left %s", failing, left)
		}
	}
	textOf(t, conn, "STRUCTURE DATASET d AS (SELECT i AS key FROM generate_series(1, 9) i) PARTITION BY key")
	for _, path := range must.Checked(filepath.Glob(stored + "/*/*/*"))(t) {
		if name := filepath.Base(path); name == "scratch" || name == "source" {
			t.Errorf("%s was kept", path)
		}
	}
	textOf(t, conn, "CREATE DATASET plain AS TABLE d")
	// An attempt that outlived its job has left a second copy of some rows.
	partition := must.Checked(filepath.Glob(stored + "/*/*/layout-0/*.parquet"))(t)[0]
	must.Check(t, os.Link(partition, filepath.Join(filepath.Dir(partition), "000000-aaaaaaaa-00001.parquet")))

	s.stop()
	must.Check(t, os.CopyFS(mkdir(t, dir, "moved"), os.DirFS(filepath.Join(dir, "key=1"))))
	must.Check(t, os.RemoveAll(filepath.Join(dir, "key=1")))
	conn = must.Checked(startServer(t, configIn(filepath.Join(dir, "moved"))).connect(t, "", nil))(t)
	if got := textOf(t, conn, "STRUCTURE DATASET d PARTITION BY (key % 2); SELECT sum(key) FROM d JOIN plain USING (key)"); got != "45" {
		t.Errorf("the moved store gave %s", got)
	}
}

func mkdir(t *testing.T, dir, name string) string {
	must.Check(t, os.Mkdir(filepath.Join(dir, name), 0o777))
	return filepath.Join(dir, name)
}
