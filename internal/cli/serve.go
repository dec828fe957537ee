package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"math"
	"net"
	"runtime"
	"syscall"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/version"
	"github.com/weftdb/weft/pgwire"
)

// DefaultListen is one above PostgreSQL's port, so that both can run.
const DefaultListen = "127.0.0.1:5433"

// PasswordVariable holds the first user's password. It has no flag, which other users of the machine could see.
const PasswordVariable = "WEFT_PASSWORD"

// Listening is how the server meets its clients.
type Listening struct {
	Address string
	// HTTP is where health and metrics are served, if anywhere.
	HTTP string
	// CertFile and KeyFile are in PEM. Both are set, or neither.
	CertFile, KeyFile string
	pgwire.Config
}

// Serve runs the server until SIGINT or SIGTERM.
func Serve(ctx context.Context, config engine.Config, on Listening, streams Streams) (err error) {
	if on.Certificate, err = on.loadCertificate(); err != nil {
		return err
	}
	config.Private = append(config.Private, config.Cluster.SecretFiles()...)
	if on.KeyFile != "" {
		config.Private = append(config.Private, on.KeyFile)
	}
	address, err := net.ResolveTCPAddr("tcp", on.Address)
	if err != nil {
		return errs.New(errs.InvalidParameter, "cannot listen on %q: %w", on.Address, err).
			WithHint("Give --listen as HOST:PORT, such as %s.", DefaultListen)
	}

	// A small heap would be collected every few queries. These pages are never touched, and only put that off.
	ballast := make([]byte, min(cmp.Or(config.MemoryBytes, math.MaxInt64)/32, 8<<20))
	defer runtime.KeepAlive(ballast)

	ctx, stop := untilSignal(ctx)
	defer stop()
	logger := streams.startLog(slog.LevelInfo)
	return withEngine(config, logger, func(e *engine.Engine) error {
		if !address.IP.IsLoopback() && !e.HasPassword() {
			return errs.New(errs.InvalidParameter, "refusing to listen on %q, which is not a loopback address, until %s is set", on.Address, PasswordVariable).
				WithHint("Set it to a password for the user %s.", user)
		}
		listener, err := listen(address)
		if err != nil {
			return err
		}
		defer listener.Close()
		stopHTTP, err := metrics.Serve(on.HTTP, logger, func(probe context.Context) error { return cmp.Or(ctx.Err(), e.Check(probe)) })
		if err != nil {
			return err
		}
		defer stopHTTP()
		e.ListensAt(listener.Addr().String())
		logger.Info("listening", "address", listener.Addr().String(), "data", config.Data, "store", e.Store(), "allow", config.Allow, "version", version.Weft())
		if !address.IP.IsLoopback() && on.Certificate == nil {
			logger.Warn("queries and results cross the network unencrypted; give --tls-cert and --tls-key")
		}
		defer logger.Info("stopping")
		on.Logger = logger
		return on.Serve(ctx, listener, e)
	})
}

func (on Listening) loadCertificate() (*tls.Certificate, error) {
	if on.CertFile == "" && on.KeyFile == "" {
		return nil, nil
	}
	if on.CertFile == "" || on.KeyFile == "" {
		return nil, errs.New(errs.InvalidParameter, "--tls-cert and --tls-key must be given together")
	}
	certificate, err := tls.LoadX509KeyPair(on.CertFile, on.KeyFile)
	if err != nil {
		return nil, errs.New(errs.InvalidParameter, "cannot load the TLS certificate and key: %w", err).
			WithHint("Both are PEM files, and the key has no passphrase.")
	}
	return &certificate, nil
}

func listen(address *net.TCPAddr) (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", address)
	var errno syscall.Errno
	switch {
	case err == nil:
		return listener, nil
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, errs.New(errs.ObjectInUse, "cannot listen on %s: the port is in use", address).
			WithHint("Stop the program that has it, or choose another port with --listen.")
	case errors.As(err, &errno):
		err = errno
	}
	return nil, errs.New(errs.SystemError, "cannot listen on %s: %w", address, err).
		WithHint("Give --listen an address of this machine, with a port above 1023.")
}
