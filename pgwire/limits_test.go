package pgwire

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

func TestSilentClientIsDropped(t *testing.T) {
	dial(t, startFake(t, func(s *server) { s.loginTimeout = time.Millisecond })).expect("FATAL:57014 closed")
}

func TestConnectionsAreBounded(t *testing.T) {
	b := startFake(t, func(s *server) { s.MaxConnections = 1 })
	first := mustConnect(t, b)
	dial(t, b).expect("FATAL:53300 closed", startupAs("weft"))

	failed := make(chan error)
	go func() {
		_, err := first.Exec(t.Context(), "wait")
		failed <- err
	}()
	<-b.waiting
	if err := first.PgConn().CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	_ = wantCode(t, <-failed, errs.QueryCanceled)

	_, err := first.Exec(t.Context(), "crash")
	_ = wantCode(t, err, errs.CrashShutdown)
	connectRaw(t, b).expect("A Z:I", query("a"))
}

func TestSilentSocketsCannotLockUsersOut(t *testing.T) {
	b := startFake(t, func(s *server) { s.maxArrivals = 2 })
	oldest, _ := dial(t, b), dial(t, b)
	connectRaw(t, b).expect("A Z:I", query("a"))
	oldest.expect("FATAL:53300 closed")
}

func TestBadStartups(t *testing.T) {
	b := startFake(t)
	for want, words := range map[string][]uint32{
		"FATAL:08P01 closed": {maxLoginBytes + 1, pgproto3.ProtocolVersion30},
		"FATAL:0A000 closed": {8, 2 << 16},
	} {
		c := dial(t, b)
		if err := binary.Write(c.socket, binary.BigEndian, words); err != nil {
			t.Fatal(err)
		}
		c.expect(want)
	}
	newer := startupAs("weft")
	newer.ProtocolVersion += 9999
	dial(t, b).expect("NegotiateProtocolVersion AuthenticationOk", newer)
	dial(t, b).expect("AuthenticationSASL FATAL:54000 closed", startupAs("ann"), &pgproto3.PasswordMessage{Password: strings.Repeat("x", maxLoginBytes)})
	dial(t, b).expect("AuthenticationSASL FATAL:08P01 closed", startupAs("ann"), query("a"))
}

func TestStalledClientFreesItsSession(t *testing.T) {
	b := startFake(t, func(s *server) { s.Stall = 200 * time.Millisecond })
	idle := connectRaw(t, b)
	for name, stall := range map[string]func(*rawClient){
		"in a result":   func(c *rawClient) { c.expect("RowDescription", query("rows 1000000000000")) },
		"in a COPY":     func(c *rawClient) { c.expect("CopyInResponse FATAL:08006 closed", query("load")) },
		"in a pipeline": func(c *rawClient) { c.expect("Parse Bind A FATAL:08006 closed", script("a", &pgproto3.Flush{})...) },
		"in a message": func(c *rawClient) {
			_, _ = c.socket.Write([]byte("Q\x00"))
			c.expect("FATAL:08006 closed")
		},
	} {
		t.Log(name)
		stall(connectRaw(t, b))
		<-b.closed
	}
	idle.expect("A Z:I", query("a"))
}

func TestCancelReachesACopyThatWaitsForData(t *testing.T) {
	b := startFake(t)
	conn := mustConnect(t, b).PgConn()
	c := &rawClient{t: t, socket: conn.Conn(), wire: pgproto3.NewFrontend(conn.Conn(), conn.Conn())}
	c.expect("CopyInResponse", query("load"))
	dial(t, b).expect("closed", &pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: conn.SecretKey()})
	c.expect("ERROR:57014 Z:I")
	c.expect("A Z:I", &pgproto3.CopyDone{}, query("a"))
}
