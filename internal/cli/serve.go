package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"os"
	"runtime"
	"syscall"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

// DefaultListen is one above PostgreSQL's port, so that both can run.
const DefaultListen = "127.0.0.1:5433"

// Serve runs the server until SIGINT or SIGTERM.
func Serve(ctx context.Context, config engine.Config, address string, streams Streams) error {
	if os.Getenv("WEFT_PASSWORD") != "" {
		return errs.New(errs.FeatureNotSupported, "WEFT_PASSWORD is set, but this version of Weft does not check passwords").
			WithHint("Unset it. Any user of this machine will then be able to connect.")
	}
	listener, err := listenOnLoopback(address)
	if err != nil {
		return err
	}
	defer listener.Close()

	// A small heap would be collected every few queries. These pages are never touched, and only put that off.
	ballast := make([]byte, min(cmp.Or(config.MemoryBytes, math.MaxInt64)/32, 8<<20))
	defer runtime.KeepAlive(ballast)

	ctx, stop := untilSignal(ctx)
	defer stop()
	return withEngine(config, streams.Err, slog.LevelInfo, func(e *engine.Engine, logger *slog.Logger) error {
		logger.Info("listening", "address", listener.Addr().String(), "data", config.Data, "allow", config.Allow)
		defer logger.Info("stopping")
		return pgwire.Serve(ctx, listener, e, logger)
	})
}

func listenOnLoopback(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, errs.New(errs.InvalidParameter, "cannot listen on %q: %w", address, err).
			WithHint("Give --listen as HOST:PORT, such as %s.", DefaultListen)
	}
	if !resolved.IP.IsLoopback() {
		return nil, errs.New(errs.InvalidParameter, "refusing to listen on %q, which is not a loopback address", address).
			WithDetail("The server does not authenticate its clients.").
			WithHint("Use --listen 127.0.0.1:%d, and an SSH tunnel from other machines.", resolved.Port)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, errs.New(errs.ObjectInUse, "%w", err).WithHint("Stop the other server, or choose another port with --listen.")
	}
	if err != nil {
		return nil, err
	}
	return listener, nil
}
