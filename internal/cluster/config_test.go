package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must.Succeed(os.WriteFile(path, data, 0o600))
	return path
}

// selfSigned returns the files of a certificate that is its own authority.
func selfSigned(t *testing.T, name string) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	must.Succeed(err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	der := must.Value(x509.CreateCertificate(rand.Reader, template, template, public, private))
	return writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Value(x509.MarshalPKCS8PrivateKey(private))}))
}

// guard stands before a Temporal, and lets through only those with a client certificate and the key. It returns their Config.
func guard(t *testing.T, temporal *services.Temporal, apiKey string) Config {
	config := configFor(temporal)
	config.ServerName, config.APIKey = "temporal.test", apiKey
	serverCert, serverKey := selfSigned(t, config.ServerName)
	config.CAFile = serverCert
	config.CertFile, config.KeyFile = selfSigned(t, "weft.test")
	clients := x509.NewCertPool()
	clients.AppendCertsFromPEM(must.Value(os.ReadFile(config.CertFile)))

	behind := must.Value(grpc.NewClient(temporal.Address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	front := grpc.NewServer(grpc.Creds(credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{must.Value(tls.LoadX509KeyPair(serverCert, serverKey))}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert,
	})), grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		if !slices.Contains(metadata.ValueFromIncomingContext(stream.Context(), "authorization"), "Bearer "+apiKey) {
			return status.Error(codes.Unauthenticated, "the key is wrong")
		}
		// A message with no fields keeps every field as an unknown one.
		var request, reply emptypb.Empty
		method, _ := grpc.MethodFromServerStream(stream)
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		if err := behind.Invoke(stream.Context(), method, &request, &reply); err != nil {
			return err
		}
		return stream.SendMsg(&reply)
	}))
	listener := must.Value(net.Listen("tcp", services.Address(0)))
	go func() { _ = front.Serve(listener) }()
	t.Cleanup(func() { front.Stop(); _ = behind.Close() })
	config.Address = listener.Addr().String()
	return config
}

func TestTLSAndAnAPIKey(t *testing.T) {
	t.Parallel()
	const apiKey = "the-right-secret"
	good := guard(t, testenv.Temporal(t), apiKey)
	f, work := open(t, good), &tally{script: script{2}}
	f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) { return work.take(t, task), nil })
	if r := f.follow(t.Context(), f.submit(work.stage(0))); r.Error != nil || len(work.runs) != 2 {
		t.Errorf("the job ended with %v after %v", r.Error, work.runs)
	}

	for _, c := range []struct {
		change       func(*Config)
		code, phrase string
	}{
		{func(c *Config) { c.APIKey = "a-wrong-secret" }, errs.InvalidAuthorization, "the key is wrong"},
		{func(c *Config) { c.APIKey = "" }, errs.InvalidAuthorization, "refused access"},
		{func(c *Config) { c.CAFile = c.CertFile }, errs.ConnectionFailure, "unknown authority"},
		{func(c *Config) { c.ServerName = "other.test" }, errs.ConnectionFailure, "not other.test"},
		{func(c *Config) { c.CertFile, c.KeyFile = "", "" }, errs.ConnectionFailure, "cannot reach Temporal"},
		{func(c *Config) { *c = Config{Address: c.Address} }, errs.ConnectionFailure, "cannot reach Temporal"},
		{func(c *Config) { c.Namespace = "nowhere" }, errs.UndefinedObject, `has no namespace "nowhere"`},
		{func(c *Config) { c.Address = services.ClosedAddress }, errs.ConnectionFailure, "connection refused"},
	} {
		config := good
		c.change(&config)
		config.HeartbeatTimeout = time.Second
		bad := open(t, config)
		_, fleetErr := bad.Fleet(t.Context())
		for _, err := range []error{fleetErr, bad.Work(t.Context(), Executor{}, nil)} {
			if wantError(t, err, c.code, c.phrase); strings.Contains(err.Error(), "secret") {
				t.Errorf("the key is in %q", err)
			}
		}
	}

	rotated := good
	rotated.APIKeyFile = writeFile(t, []byte("an-old-secret\n"))
	f = open(t, rotated)
	wantError(t, f.Check(t.Context()), errs.InvalidAuthorization, "the key is wrong")
	must.Succeed(os.WriteFile(rotated.APIKeyFile, []byte(apiKey+"\n"), 0o600))
	must.Succeed(f.Check(t.Context()))
}

func TestBadSettingsAreRefused(t *testing.T) {
	address, text := services.ClosedAddress, writeFile(t, []byte("two\nlines"))
	for phrase, config := range map[string]Config{
		"must be HOST:PORT":                   {Address: "http://" + address},
		"HOST:PORT, such as":                  {Address: "localhost"},
		"cannot read --temporal-ca":           {Address: address, CAFile: text + ".gone"},
		"holds no certificate":                {Address: address, CAFile: text},
		"must be given together":              {Address: address, CertFile: text},
		"cannot load --temporal-cert":         {Address: address, CertFile: text, KeyFile: text},
		"cannot read --temporal-api-key-file": {Address: address, APIKeyFile: text + ".gone"},
		"must be one line":                    {Address: address, APIKeyFile: text},
	} {
		_, err := Open(t.Context(), config, must.Value(store.Open(t.Context(), t.TempDir())), slog.New(slog.DiscardHandler))
		wantError(t, err, errs.InvalidParameter, phrase)
	}
}

func TestEverySpellingOfAFolderHasOneQueue(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	queueOf := func(location string) string {
		c := must.Value(Open(t.Context(), Config{Address: services.ClosedAddress}, must.Value(store.Open(t.Context(), location)), slog.New(slog.DiscardHandler)))
		defer c.Close()
		return c.queue()
	}
	want := queueOf(dir + "/store")
	for _, location := range []string{dir + "/store/", dir + "//store/.", "store", "./store/", "store/../store", "another"} {
		if got := queueOf(location); (got == want) != (location != "another") {
			t.Errorf("%s has the queue %s, and the store has %s", location, got, want)
		}
	}
}
