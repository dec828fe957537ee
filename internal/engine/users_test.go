package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/password"
	"github.com/weftdb/weft/internal/testenv/must"
)

const denied = errs.InsufficientPrivilege

func (s *server) as(t testing.TB, user, password string) *pgconn.PgConn {
	t.Helper()
	return must.Checked(s.connect(t, "&user="+user+"&password="+password, nil))(t)
}

func (s *server) refuses(t testing.TB, code, user, password string) {
	t.Helper()
	if _, err := s.connect(t, "&user="+user+"&password="+password, nil); codeOf(err) != code {
		t.Errorf("%s with %q gave %v, want %s", user, password, err, code)
	}
}

func TestUsersAndPasswordsLastAcrossRestarts(t *testing.T) {
	config := configIn(newFolder(t))
	config.Password = "given"
	s := startServer(t, config)
	s.refuses(t, errs.InvalidPassword, "weft", "wrong")
	admin := s.as(t, "weft", "given")
	expect(t, admin, "", "CREATE USER ann PASSWORD 'needle'; CREATE USER bare; CREATE ROLE team PASSWORD 't'; CREATE USER bob PASSWORD '%s'",
		must.Checked(password.NewVerifier("hashed"))(t))
	s.as(t, "bob", "hashed")
	s.refuses(t, errs.InvalidPassword, "bare", "x")
	s.refuses(t, errs.InvalidPassword, "nobody", "x")
	s.refuses(t, errs.InvalidAuthorization, "team", "t")
	expect(t, s.as(t, "bob", "hashed"), "", "ALTER USER CURRENT_USER PASSWORD 'own'")
	expect(t, admin, denied, "ALTER USER weft PASSWORD NULL")
	expect(t, admin, "", "ALTER USER ann RENAME TO anna; ALTER USER weft PASSWORD 'stored'")
	s.as(t, "weft", "stored")
	s.stop()

	file := filepath.Join(config.Data, "weft.users")
	if data := must.Checked(os.ReadFile(file))(t); bytes.Contains(data, []byte("needle")) || must.Checked(os.Stat(file))(t).Mode() != 0o600 {
		t.Errorf("the file is %v: %s", must.Checked(os.Stat(file))(t).Mode(), data)
	}
	s = startServer(t, config)
	s.refuses(t, errs.InvalidPassword, "weft", "stored")
	expect(t, s.as(t, "anna", "needle"), "anna off", "SELECT current_user, current_setting('is_superuser')")
	s.as(t, "bob", "own")
	s.stop()

	config.Password = ""
	s = startServer(t, config)
	s.refuses(t, errs.InvalidPassword, "weft", "given")
	s.as(t, "weft", "stored")
	s.stop()
	must.Check(t, os.Truncate(file, 40))
	if _, err := engine.Open(config); !errs.Has(err, errs.DataCorrupted) {
		t.Errorf("a damaged file gave %v", err)
	}
}

func TestTheFirstFormatOfTheUsersFileOpens(t *testing.T) {
	config := configIn(newFolder(t))
	must.Check(t, os.MkdirAll(config.Data, 0o777))
	must.Check(t, os.WriteFile(filepath.Join(config.Data, "weft.users"), []byte(`{"format":1,"next_oid":16385,"users":[
		{"name":"ann","oid":16384,"superuser":true,"login":true},{"name":"weft","oid":10,"superuser":true,"login":true}]}`), 0o600))
	expect(t, startServer(t, config).as(t, "ann", ""), "on", "SHOW is_superuser")
}

func TestWithNoPasswordOnlyThoseWhoHaveOneGiveIt(t *testing.T) {
	s := startServer(t, configIn(newFolder(t)))
	admin := s.as(t, "weft", "")
	expect(t, admin, "", "CREATE USER ann PASSWORD 'a'; CREATE USER bare")
	s.as(t, "bare", "")
	s.refuses(t, errs.InvalidPassword, "ann", "b")
	expect(t, admin, "", "ALTER USER weft PASSWORD 'w'")
	s.refuses(t, errs.InvalidPassword, "bare", "b")
	expect(t, admin, "", "ALTER USER weft PASSWORD NULL")
	s.as(t, "weft", "")
}

func TestStatementsAboutUsers(t *testing.T) {
	s := startServer(t, configIn(newFolder(t)))
	admin := s.as(t, "weft", "")
	expect(t, admin, "", "CREATE USER boss SUPERUSER NOCREATEDB INHERIT CONNECTION LIMIT -1; CREATE USER ann; DROP USER IF EXISTS nobody")
	boss := s.as(t, "boss", "")
	for statement, code := range map[string]string{
		"CREATE USER ann": errs.DuplicateObject, "CREATE USER pg_x": errs.ReservedName, "ALTER USER ann RENAME TO boss": errs.DuplicateObject,
		"DROP USER ann, nobody": errs.UndefinedObject, "ALTER USER nobody LOGIN": errs.UndefinedObject, "DROP USER boss": errs.ObjectInUse,
		"DROP USER weft": denied, "ALTER USER weft NOSUPERUSER": denied, "ALTER USER weft NOLOGIN": denied, "ALTER USER weft RENAME TO w": denied,
		"CREATE USER c CREATEDB": errs.FeatureNotSupported, "CREATE USER c VALID UNTIL '2030-01-01'": errs.FeatureNotSupported,
		"CREATE USER c IN ROLE ann": errs.FeatureNotSupported, "CREATE USER c LOGIN NOLOGIN": errs.Syntax,
		"CREATE USER c PASSWORD 'md5" + strings.Repeat("0", 32) + "'": errs.FeatureNotSupported,
		"GRANT SELECT ON t TO ann":                                    errs.FeatureNotSupported,
		"REVOKE boss FROM ann":                                        errs.FeatureNotSupported, "ALTER SYSTEM SET threads = 1": denied, "ALTER USER ann SET search_path = a": errs.FeatureNotSupported,
	} {
		expect(t, boss, code, "%s", statement)
	}
	s.as(t, "ann", "")
	s.refuses(t, errs.InvalidAuthorization, "c", "")

	expect(t, boss, "", "CREATE TABLE t (x int)")
	expect(t, admin, "", "ALTER USER boss NOSUPERUSER")
	expect(t, boss, denied, "INSERT INTO t VALUES (1)")
	expect(t, admin, "", "DROP USER boss; CREATE USER boss SUPERUSER")
	expect(t, boss, errs.AdminShutdown, "TABLE t")
}

func TestANewUserIsReadOnly(t *testing.T) {
	dir := newFolder(t)
	s := startServer(t, configIn(dir))
	admin := s.as(t, "weft", "")
	expect(t, admin, "", `CREATE USER ann; CREATE TABLE t AS SELECT 7 AS x; CREATE VIEW v AS TABLE t; CREATE INDEX i ON t (x);
		COPY t TO '%[1]s/t.parquet'; COPY t TO '%[1]s/t.csv' (FORMAT csv); CREATE DATASET d FROM '%[1]s/t.parquet'; CREATE INDEX di ON d (x)`, dir)
	inBoth := []string{
		"INSERT INTO t VALUES (1)", "UPDATE t SET x = 1", "DELETE FROM t", "TRUNCATE t", "insert into weft.public.t values (1)",
		"MERGE INTO t USING v ON true WHEN MATCHED THEN DELETE", "EXPLAIN ANALYZE DELETE FROM t",
		"WITH gone AS (DELETE FROM t RETURNING x) SELECT * FROM gone", "WITH t AS (SELECT 1) UPDATE t SET x = 1",
		"CREATE TEMP TABLE loot AS WITH gone AS (DELETE FROM t RETURNING x) SELECT * FROM gone",
		"CREATE TABLE n (x int)", "CREATE TABLE n AS SELECT 1", "CREATE VIEW n AS SELECT 1", "CREATE OR REPLACE VIEW v AS SELECT 1 AS x",
		"CREATE SCHEMA n", "DROP SCHEMA public CASCADE", "CREATE INDEX n ON t (x)", "CREATE SEQUENCE n", "SELECT nextval('n')",
		"DROP TABLE t", "DROP TABLE IF EXISTS mine, t", "DROP VIEW v", "DROP INDEX i", "DROP TABLE d", "COMMENT ON TABLE t IS 'x'",
		"ALTER TABLE t ADD COLUMN y int", "ALTER TABLE t RENAME TO n", "ALTER TABLE t RENAME x TO y",
		"COPY t FROM '$DIR/t.csv'", "COPY t FROM STDIN", "COPY t TO '$DIR/n.csv'", "COPY (SELECT 1) TO '$DIR/n.csv'",
		"CREATE DATASET n FROM '$DIR/t.parquet'", "CREATE DATASET n AS SELECT 1 AS x", "STRUCTURE DATASET d PARTITION BY x", "DROP DATASET d", "CANCEL JOB 1",
		"CREATE INDEX ON d (x)", "DROP INDEX di", "ALTER INDEX di RENAME TO n", "COMMENT ON INDEX di IS 'x'",
		"CREATE USER n", "ALTER USER ann SUPERUSER", "ALTER USER ann PASSWORD 'p' SUPERUSER", "ALTER USER weft PASSWORD 'p'", "DROP USER weft",
	}
	own := map[string][]string{
		"postgres": {"SELECT 1 AS x INTO n"},
		"duckdb": {
			"INSERT OR REPLACE INTO T BY NAME SELECT 1 x", "INSERT INTO 't' VALUES (1)", "INSERT/**/INTO `t` VALUES (1)", "UPDATE\u00a0t SET x = 1",
			"WITH a AS MATERIALIZED (TRUNCATE t) SELECT 1", "WITH a AS (SELECT 1), b AS (WITH c AS (SELECT 1) DELETE FROM t) SELECT 1",
			"CREATE OR REPLACE TABLE t AS FROM range(1)", "CREATE MACRO m() AS 1", "CREATE TYPE e AS ENUM ('a')", "SELECT ('n').nextval()",
		},
	}
	for dialect, statements := range own {
		ann := s.as(t, "ann", "")
		expect(t, ann, "7 7 7", "SET weft.dialect = %s; SELECT * FROM t, v, d", dialect)
		expect(t, ann, "8", `DROP TABLE IF EXISTS mine; CREATE TEMP TABLE mine AS SELECT x FROM d; INSERT INTO mine VALUES (1); UPDATE mine SET x = x + 1;
			DELETE FROM mine WHERE x = 2; ALTER TABLE mine ADD COLUMN y int; CREATE TEMP VIEW seen AS SELECT x FROM mine; TABLE seen`)
		for _, statement := range append(statements, inBoth...) {
			expect(t, ann, denied, "%s", strings.ReplaceAll(statement, "$DIR", dir))
		}
		expect(t, ann, "", "DROP VIEW seen; TRUNCATE mine; DROP TABLE mine")
	}
	expect(t, admin, "7 7 7", "SELECT * FROM t, v, d")
}

func TestAUserSeesOnlyTheirOwnQueries(t *testing.T) {
	dir := newFolder(t)
	s := startServer(t, configIn(dir))
	admin := s.as(t, "weft", "")
	expect(t, admin, "7", `CREATE USER ann; COPY (SELECT 7 AS x) TO '%[1]s/t.parquet';
		STRUCTURE DATASET d FROM '%[1]s/t.parquet' PARTITION BY x; SELECT x FROM d`, dir)
	ann := s.as(t, "ann", "")
	expect(t, ann, "ann", "SELECT x FROM d; SELECT user_name FROM weft_queries")
	expect(t, ann, "<insufficient privilege>", "SELECT statement FROM weft_jobs")
	expect(t, admin, "weft ann", "SELECT user_name FROM weft_queries ORDER BY started_at")
	expect(t, admin, "", "DROP USER ann; CREATE USER ann")
	expect(t, s.as(t, "ann", ""), "0", "SELECT count(*) FROM weft_queries")
}

func TestAPasswordIsInNoErrorOrLog(t *testing.T) {
	var log bytes.Buffer
	config := configIn(newFolder(t))
	config.Password, config.Logger = "needle", slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s := startServer(t, config)
	conn := s.as(t, "weft", "needle")
	for _, dialect := range []string{"postgres", "duckdb"} {
		expect(t, conn, "", "SET weft.dialect = %s", dialect)
		for _, statement := range []string{
			"CREATE USER a PASSWORD needle", `CREATE USER a PASSWORD "needle"`, "CREATE USER a PASSWORD 'needle", "ALTER USER weft 'needle'",
			"CREATE USER a PASSWORD 'x' needle", "CREATE USER a PASSWORD 'it's needle'", "CREATE USER a PASSWORD = 'needle'", "CREAT USER a PASSWORD 'needle'",
			"SELECT \"x; CREATE USER a PASSWORD 'needle'", "CREATE USER weft PASSWORD 'needle'", "CREATE USER a UNENCRYPTED PASSWORD 'needle'",
			"CREATE SECRET (TYPE s3, SECRET 'needle')", "CREATE SECRET 'needle'", "SELECT getenv('WEFT_PASSWORD')",
		} {
			var refusal *pgconn.PgError
			if _, err := conn.Exec(t.Context(), statement).ReadAll(); !errors.As(err, &refusal) || strings.Contains(fmt.Sprintf("%+v", *refusal), "needle") {
				t.Errorf("%s gave %+v", statement, refusal)
			}
		}
	}
	if s.stop(); strings.Contains(log.String(), "needle") {
		t.Error(log.String())
	}
}
