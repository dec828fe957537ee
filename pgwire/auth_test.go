package pgwire

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

func withTLS(t testing.TB) func(*server) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return func(s *server) { s.Certificate = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key} }
}

func login(t *testing.T, b *fakeBackend, user, password, options string) (*pgconn.PgConn, error) {
	conn, err := pgconn.Connect(t.Context(), "postgres://"+url.UserPassword(user, password).String()+"@"+b.address+"/weft?"+options)
	if err == nil {
		t.Cleanup(func() { _ = conn.Conn().Close() })
	}
	return conn, err
}

func TestPasswords(t *testing.T) {
	b := startFake(t, withTLS(t))
	for _, options := range []string{"sslmode=disable", "sslmode=require&channel_binding=disable", "sslmode=require&channel_binding=require"} {
		if _, err := login(t, b, "ann", "s\u00e9cret", options); err != nil {
			t.Errorf("%s: %v", options, err)
		}
		for _, user := range []string{"ann", "nobody"} {
			_, err := login(t, b, user, "guess", options)
			if e := wantCode(t, err, errs.InvalidPassword); e.Message != `password authentication failed for user "`+user+`"` || e.Detail != "" {
				t.Errorf("%s: got %#v", options, e)
			}
		}
	}
}

func TestAnUnknownUserLooksLikeAnyOther(t *testing.T) {
	b := startFake(t)
	saltOf := func(user string) string {
		c := dial(t, b)
		c.expect("AuthenticationSASL", startupAs(user), &pgproto3.SASLInitialResponse{AuthMechanism: plainMechanism, Data: []byte("n,,n=,r=a")})
		message, err := c.wire.Receive()
		if err != nil {
			t.Fatal(err)
		}
		_, salt, _ := strings.Cut(string(message.(*pgproto3.AuthenticationSASLContinue).Data), ",s=")
		return salt
	}
	if salt := saltOf("bob"); salt != saltOf("bob") || salt == saltOf("eve") || len(salt) != len(saltOf("ann")) {
		t.Errorf("the salts are %s, %s and %s", salt, saltOf("eve"), saltOf("ann"))
	}
}

func (c *rawClient) askForEncryption(request pgproto3.FrontendMessage, want string, more ...pgproto3.FrontendMessage) {
	c.t.Helper()
	c.expect("", append(messages{request}, more...)...)
	if answer, err := io.ReadAll(io.LimitReader(c.socket, 1)); string(answer) != want {
		c.t.Fatalf("got %q, %v; want %s", answer, err, want)
	}
}

func (c *rawClient) handshake() error {
	socket := tls.Client(c.socket, &tls.Config{InsecureSkipVerify: true})
	c.wire = pgproto3.NewFrontend(socket, socket)
	return socket.Handshake()
}

func dialTLS(t *testing.T, b *fakeBackend) *rawClient {
	c := dial(t, b)
	c.askForEncryption(&pgproto3.GSSEncRequest{}, "N")
	c.askForEncryption(&pgproto3.SSLRequest{}, "S")
	if err := c.handshake(); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestChannelBindingCannotBeDropped(t *testing.T) {
	b := startFake(t, withTLS(t))
	for _, c := range []struct{ mechanism, first, code string }{
		{plainMechanism, "y,,n=,r=a", errs.InvalidAuthorization},
		{boundMechanism, "n,,n=,r=a", errs.ProtocolViolation},
		{plainMechanism, "p=tls-server-end-point,,n=,r=a", errs.ProtocolViolation},
		{"PLAIN", "n,,n=,r=a", errs.ProtocolViolation},
	} {
		first := &pgproto3.SASLInitialResponse{AuthMechanism: c.mechanism, Data: []byte(c.first)}
		dialTLS(t, b).expect("AuthenticationSASL FATAL:"+c.code+" closed", startupAs("ann"), first)
	}
}

func TestNothingSentInTheClearCountsUnderTLS(t *testing.T) {
	b := startFake(t, withTLS(t))
	c := dial(t, b)
	c.askForEncryption(&pgproto3.SSLRequest{}, "S", startupAs("weft"), query("a"))
	if err := c.handshake(); err == nil || b.takeLog() != "" {
		t.Error("the connection went on")
	}
	dialTLS(t, b).expect("FATAL:08P01 closed", &pgproto3.SSLRequest{})
}

func TestCancelRequestOverTLS(t *testing.T) {
	b := startFake(t, withTLS(t))
	conn, err := login(t, b, "weft", "", "sslmode=require")
	if err != nil {
		t.Fatal(err)
	}
	running := conn.Exec(t.Context(), "wait")
	<-b.waiting
	dialTLS(t, b).expect("closed", &pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: conn.SecretKey()})
	_ = wantCode(t, running.Close(), errs.QueryCanceled)
}

func TestAUserWithNoPasswordMustBeOnLoopback(t *testing.T) {
	c := &conn{server: newServer(&fakeBackend{}, Config{})}
	if err := c.authenticate(Client{User: "weft", Address: &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}}); !errs.Has(err, errs.InvalidAuthorization) {
		t.Errorf("got %v", err)
	}
}
