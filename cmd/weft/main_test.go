package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// asWeft makes the test binary run as the command, which saves linking DuckDB a second time.
const asWeft = "RUN_TEST_BINARY_AS_WEFT"

// patience only keeps a broken test from hanging.
const patience = 8 * time.Minute

func TestMain(m *testing.M) {
	executor.ServeIfChild()
	serveIfPlugin()
	if os.Getenv(asWeft) != "" {
		main()
		return
	}
	os.Exit(testenv.Run(m))
}

// command runs a program in dir, clear of the developer's own settings for Weft and PostgreSQL.
func command(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(lifetime(t), program, args...)
	cmd.Dir, cmd.WaitDelay = dir, patience
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "WEFT_") || strings.HasPrefix(variable, "PG")
	})
	return cmd
}

// lifetime ends after a test's other cleanups, or just before go test gives up, so that no process outlives the tests.
func lifetime(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	if deadline, ok := t.Deadline(); ok {
		timer := time.AfterFunc(time.Until(deadline)-5*time.Second, cancel)
		t.Cleanup(func() { timer.Stop() })
	}
	return ctx
}

func weft(t *testing.T, dir string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must.Check(t, err)
	cmd := command(t, dir, self, args...)
	cmd.Env = append(cmd.Env, asWeft+"=1")
	return cmd
}

type outcome struct {
	stdout, stderr string
	status         int
}

func run(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	o := run(t, cmd)
	if o.status != 0 {
		t.Fatalf("%s exited with %d:\n%s%s", cmd, o.status, o.stdout, o.stderr)
	}
	return o.stdout
}

// startUntil starts a command and reads its standard error up to a match. rest waits for it to exit.
func startUntil(t *testing.T, cmd *exec.Cmd, pattern string) (match []string, rest func() outcome) {
	t.Helper()
	pipe, err := cmd.StderrPipe()
	must.Check(t, err)
	must.Check(t, cmd.Start())
	stderr, seen, wanted := bufio.NewReader(pipe), "", regexp.MustCompile(pattern)
	for match == nil {
		line, err := stderr.ReadString('\n')
		if seen += line; err != nil {
			t.Fatalf("%s did not print %s: %v\n%s", cmd, pattern, cmd.Wait(), seen)
		}
		match = wanted.FindStringSubmatch(line)
	}
	var o outcome
	done := make(chan struct{})
	go func() {
		defer close(done)
		text, _ := io.ReadAll(stderr)
		_ = cmd.Wait()
		o = outcome{stderr: seen + string(text), status: cmd.ProcessState.ExitCode()}
	}()
	return match, func() outcome { <-done; return o }
}

type server struct {
	t       *testing.T
	dir     string
	address string
	process *os.Process
	wait    func() outcome
}

func serve(t *testing.T, dir string, args ...string) *server {
	t.Helper()
	return startServer(t, weft(t, dir, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...))
}

func startServer(t *testing.T, cmd *exec.Cmd) *server {
	t.Helper()
	match, wait := startUntil(t, cmd, `msg=listening address=(\S+)`)
	s := &server{t: t, dir: cmd.Dir, address: match[1], process: cmd.Process, wait: wait}
	t.Cleanup(func() {
		if o := s.stop(syscall.SIGTERM); t.Failed() {
			t.Logf("the server's log:\n%s", o.stderr)
		}
	})
	return s
}

func (s *server) stop(signal os.Signal) outcome {
	_ = s.process.Signal(signal)
	return s.wait()
}

func (s *server) url() string { return "postgres://weft@" + s.address + "/weft" }

func (s *server) connect() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.url())
	must.Check(s.t, err)
	s.t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

func (s *server) psql(t *testing.T, args ...string) *exec.Cmd {
	host, port, _ := net.SplitHostPort(s.address)
	args = append([]string{"-X", "-v", "ON_ERROR_STOP=1", "-h", host, "-p", port, "-U", "weft", "-d", "weft"}, args...)
	return command(t, s.dir, testenv.Program(t, "psql"), args...)
}

// slowStructure takes minutes on 100,000 readings, since its key is costly to compute.
const slowStructure = "STRUCTURE DATASET readings PARTITION BY md5(repeat(id::text, 100000))"

// withReadings returns a folder that has readings.parquet: one row a minute from 2025, of ten sensors.
func withReadings(t *testing.T, rows int) string {
	dir := t.TempDir()
	conn := ducktest.Connect(t)
	_, err := conn.Exec(t.Context(), fmt.Sprintf(`COPY (
		SELECT i AS id, TIMESTAMP '2025-01-01' + to_minutes(i) AS ts, 's' || i %% 10 AS sensor, (i %% 100 / 4)::DECIMAL(6, 2) AS level
		FROM range(%d) AS numbers (i)) TO %s`, rows, types.QuoteText(filepath.Join(dir, "readings.parquet"))))
	must.Check(t, err)
	return dir
}
