package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestNoExportReplacesTheSourceOfARunningJob(t *testing.T) {
	t.Parallel()
	s := serve(t, withReadings(t, 100_000))
	conn, other := s.connect(), s.connect()
	const export = "COPY (SELECT 1 AS id) TO 'readings.parquet'"
	_, finished := inBackground(t, conn, other, strings.Replace(slowStructure, "PARTITION", "FROM 'readings.parquet' PARTITION", 1))
	_, err := other.Exec(t.Context(), export)
	equal(t, codeOf(err), errs.InsufficientPrivilege)
	contains(t, err.Error(), "a job is reading")

	must.Check(t, conn.PgConn().CancelRequest(t.Context()))
	equal(t, codeOf(<-finished), errs.QueryCanceled)
	eventually(t, "the job is over", func() bool {
		return value[int](t, other, "SELECT count(*) FROM weft_jobs WHERE finished_at IS NULL") == 0
	})
	execute(t, other, export)
}

func TestPsqlSetsAPassword(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	execute(t, s.connect(), "CREATE USER ann")
	psql := s.psql(t, "-U", "ann", "-c", `\password`)
	// With no terminal, psql reads the password from its input.
	psql.SysProcAttr, psql.Stdin = &syscall.SysProcAttr{Setsid: true}, strings.NewReader("open-sesame\nopen-sesame\n")
	succeed(t, psql)

	_, err := pgx.Connect(t.Context(), s.url()+"?user=ann&password=wrong-guess")
	equal(t, codeOf(err), errs.InvalidPassword)
	conn, err := pgx.Connect(t.Context(), s.url()+"?user=ann&password=open-sesame")
	must.Check(t, err)
	defer conn.Close(t.Context())
	equal(t, value[string](t, conn, "SELECT current_user"), "ann")
}

func TestAKeyOnANumericOutlastsACrash(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := serve(t, dir)
	execute(t, s.connect(), "CREATE TABLE prices (amount numeric PRIMARY KEY)")
	execute(t, s.connect(), "INSERT INTO prices VALUES (1.5)")
	s.stop(syscall.SIGKILL)
	_, err := serve(t, dir).connect().Exec(t.Context(), "INSERT INTO prices VALUES (1.50)")
	equal(t, codeOf(err), errs.UniqueViolation)
}
