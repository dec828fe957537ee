package pgwire

import (
	"bytes"
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

func connectPgx(t *testing.T, b *fakeBackend, path string) (*pgx.Conn, error) {
	conn, err := pgx.Connect(t.Context(), "postgres://weft@"+b.address+path)
	if err == nil {
		t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	}
	return conn, err
}

func mustConnect(t *testing.T, b *fakeBackend) *pgx.Conn {
	conn, err := connectPgx(t, b, "/weft")
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func wantCode(t *testing.T, err error, code string) *pgconn.PgError {
	t.Helper()
	var pgErr *pgconn.PgError
	if !errors.As(err, &pgErr) || pgErr.Code != code {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	return pgErr
}

func TestStartup(t *testing.T) {
	b := startFake(t)
	conn, err := connectPgx(t, b, `/weft?sslmode=prefer&max_protocol_version=3.2&TimeZone=UTC&options=-c%20a%3Dx%5C%20y%20--b-c%3D2%20-ctimezone%3DCET`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "x y", "b_c": "2", "timezone": "UTC"} {
		if got := conn.PgConn().ParameterStatus(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	_, err = connectPgx(t, b, "/other")
	_ = wantCode(t, err, errs.UndefinedDatabase)
	_, err = connectPgx(t, b, "/weft?options=-x")
	_ = wantCode(t, err, errs.Syntax)
}

func TestParametersAndResultsInBothFormats(t *testing.T) {
	conn := mustConnect(t, startFake(t))
	for _, sent := range []any{12.5, "12.5"} {
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			var got float64
			if err := conn.QueryRow(t.Context(), "echo", pgx.QueryResultFormats{format}, sent).Scan(&got); err != nil || got != 12.5 {
				t.Errorf("%#v in format %d came back as %v, %v", sent, format, got, err)
			}
		}
	}
	got := new(float64)
	if err := conn.QueryRow(t.Context(), "echo", nil).Scan(&got); err != nil || got != nil {
		t.Errorf("NULL came back as %v, %v", got, err)
	}
}

func TestErrorFields(t *testing.T) {
	_, err := mustConnect(t, startFake(t)).Exec(t.Context(), "a ?")
	if e := wantCode(t, err, errs.Syntax); e.Message != "bad \uFFFD mark" || e.Position != 3 || e.Detail != "detail" || e.Hint != "hint" {
		t.Errorf("got %#v", e)
	}
}

func TestCancelRequest(t *testing.T) {
	b := startFake(t)
	conn := mustConnect(t, b)
	failed := make(chan error)
	go func() {
		_, err := conn.Exec(t.Context(), "wait")
		failed <- err
	}()
	<-b.waiting
	if err := conn.PgConn().CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	_ = wantCode(t, <-failed, errs.QueryCanceled)

	if err := conn.PgConn().CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Exec(t.Context(), "rows 10"); err != nil {
		t.Errorf("a cancel request to an idle connection failed its next statement: %v", err)
	}
}

func TestCancelNeedsTheSecret(t *testing.T) {
	b := startFake(t)
	conn := mustConnect(t, b).PgConn()
	rows := conn.ExecParams(t.Context(), "rows 2000000", nil, nil, nil, nil)
	wrong := &pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: append([]byte{^conn.SecretKey()[0]}, conn.SecretKey()[1:]...)}
	dial(t, b).expect("closed", wrong)
	if _, err := rows.Close(); err != nil {
		t.Error(err)
	}
}

func TestEndlessResultStreamsUntilCancelled(t *testing.T) {
	conn := mustConnect(t, startFake(t))
	rows, err := conn.Query(t.Context(), "rows 1000000000000")
	if err != nil || !rows.Next() {
		t.Fatal(err, rows.Err())
	}
	if err := conn.PgConn().CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	rows.Close()
	_ = wantCode(t, rows.Err(), errs.QueryCanceled)
}

func TestDisconnectCancelsTheStatement(t *testing.T) {
	b := startFake(t)
	c := connectRaw(t, b)
	c.expect("Parse Bind NoticeResponse", script("wait", "a", syncMessage)...)
	if err := c.socket.Close(); err != nil {
		t.Fatal(err)
	}
	<-b.closed
	if log := b.takeLog(); log != "( wait" {
		t.Errorf("the session ran %q", log)
	}
}

func TestPanicCostsOneConnection(t *testing.T) {
	b := startFake(t)
	other := connectRaw(t, b)
	connectRaw(t, b).expect("FATAL:XX000 closed", query("panic"))
	<-b.closed
	other.expect("A Z:I", query("a"))
}

func TestShutdown(t *testing.T) {
	b := startFake(t, func(s *server) { s.Drain = time.Millisecond })
	idle, busy, stalled := connectRaw(t, b), connectRaw(t, b), connectRaw(t, b)
	busy.expect("NoticeResponse", query("wait"))
	stalled.expect("RowDescription", query("rows 1000000000000"))
	b.stop()
	idle.expect("FATAL:57P01 closed")
	busy.expect("FATAL:57P01 closed")
}

func TestShutdownLetsARunningStatementEnd(t *testing.T) {
	b := startFake(t, func(s *server) { s.Drain = time.Hour })
	idle, arriving, loading := connectRaw(t, b), dial(t, b), connectRaw(t, b)
	loading.expect("CopyInResponse", query("load"))
	go b.stop()
	idle.expect("FATAL:57P01 closed")
	arriving.expect("FATAL:57P01 closed")
	loading.expect("LOADED_a Z:I FATAL:57P01 closed", &pgproto3.CopyData{Data: []byte("a")}, &pgproto3.CopyDone{})
}

func FuzzStartup(f *testing.F) {
	for _, seed := range []messages{
		{&pgproto3.GSSEncRequest{}, startupAs("weft")}, {&pgproto3.SSLRequest{}, startupAs("weft")}, {&pgproto3.CancelRequest{SecretKey: []byte("abcd")}},
		{startupAs("ann"), &pgproto3.SASLInitialResponse{AuthMechanism: plainMechanism, Data: []byte("n,,n=,r=a")}, &pgproto3.SASLResponse{Data: []byte("c=biws,r=a,p=AA==")}},
	} {
		var data []byte
		for _, message := range seed {
			data, _ = message.Encode(data)
		}
		f.Add(data)
	}
	b := startFake(f, withTLS(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		sendAndLeave(t, dial(t, b), data)
		b.takeLog()
		connectRaw(t, b).expect("A Z:I", query("a"))
	})
}

// sendAndLeave fails if the server has met a bug.
func sendAndLeave(t *testing.T, c *rawClient, data []byte) {
	_, _ = c.socket.Write(data)
	_ = c.socket.(*net.TCPConn).CloseWrite()
	if reply, _ := io.ReadAll(io.LimitReader(c.socket, 1<<20)); bytes.Contains(reply, []byte("runtime error")) {
		t.Errorf("the server replied %q", reply)
	}
}

func FuzzMessages(f *testing.F) {
	for _, seed := range []messages{script(query("begin; rows 2")), script("p: rows 3", fetch("p", 1), "a", syncMessage),
		script(query("load"), &pgproto3.CopyData{Data: []byte("a")}, &pgproto3.CopyDone{})} {
		var data []byte
		for _, message := range seed {
			data, _ = message.Encode(data)
		}
		f.Add(data)
		f.Add(data[:len(data)-3])
	}
	b := startFake(f, func(s *server) { s.messageBytes, s.MaxConnections = 1000, 10_000 })
	f.Fuzz(func(t *testing.T, data []byte) {
		sendAndLeave(t, connectRaw(t, b), data)
		b.takeLog()
		connectRaw(t, b).expect("A Z:I", query("a"))
	})
}
