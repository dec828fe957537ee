package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// writeCertificate makes server.crt and server.key for 127.0.0.1.
func writeCertificate(t *testing.T, dir string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must.Check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "127.0.0.1"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must.Check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must.Check(t, err)
	must.Check(t, os.WriteFile(filepath.Join(dir, "server.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	must.Check(t, os.WriteFile(filepath.Join(dir, "server.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
}

func TestPasswordAndTLS(t *testing.T) {
	t.Parallel()
	const password = "open-sesame"
	dir := withReadings(t, 100_000)
	writeCertificate(t, dir)
	cmd := weft(t, dir, "serve", "--listen", "127.0.0.1:0", "--tls-cert", "server.crt", "--drain-timeout", "1ms")
	cmd.Env = append(cmd.Env, "WEFT_PASSWORD="+password, "WEFT_TLS_KEY=server.key")
	s := startServer(t, cmd)
	connect := func(password string) (*pgx.Conn, error) {
		return pgx.Connect(t.Context(), s.url()+"?sslmode=require&password="+password)
	}
	_, err := connect("wrong-guess")
	equal(t, codeOf(err), errs.InvalidPassword)

	psql := s.psql(t, "-At", "-c", "SELECT 1")
	psql.Env = append(psql.Env, "PGPASSWORD="+password, "PGSSLMODE=verify-full", "PGSSLROOTCERT=server.crt", "PGCHANNELBINDING=require")
	equal(t, succeed(t, psql), "1\n")

	conn, err := connect(password)
	must.Check(t, err)
	observer, err := connect(password)
	must.Check(t, err)
	_, err = conn.Exec(t.Context(), "SELECT content FROM read_text('server.key')")
	equal(t, codeOf(err), errs.InsufficientPrivilege)

	execute(t, conn, "CREATE DATASET readings FROM 'readings.parquet'")
	executorID, finished := inBackground(t, conn, observer, slowStructure)
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(executorID) + "/environ")
	log := s.stop(syscall.SIGTERM).stderr
	equal(t, codeOf(<-finished), errs.AdminShutdown)
	equal(t, strings.Contains(string(environment)+log, password) || strings.Contains(log, "wrong-guess"), false)
}

func TestMaxConnections(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--max-connections", "1")
	s.connect()
	_, err := pgx.Connect(t.Context(), s.url())
	equal(t, codeOf(err), errs.TooManyConnections)
}

func TestSQLCopiesWithItsOwnStreams(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	load := func(data string) outcome {
		cmd := weft(t, dir, "sql", "-c", "CREATE TEMP TABLE t (a int, b text); COPY t FROM STDIN CSV; COPY t TO STDOUT")
		cmd.Stdin = strings.NewReader(data)
		return run(t, cmd)
	}
	equal(t, load("1,x\n2,\n").stdout, "CREATE TABLE\nCOPY 2\n1\tx\n2\t\\N\n")
	contains(t, load("1,x\ntwo,y\n").stderr, `CONTEXT:  COPY t, line 2, column a: "two"`)
}
