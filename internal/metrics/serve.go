package metrics

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weftdb/weft/internal/errs"
)

const (
	healthTimeout = 5 * time.Second
	clientTimeout = 30 * time.Second
)

// Serve answers /metrics and /health at an address until stop is called. With no address it does nothing.
// The process is healthy while check returns nil. The reason why not is logged, since anyone may ask.
func Serve(address string, logger *slog.Logger, check func(context.Context) error) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, errs.New(errs.InvalidParameter, "cannot serve HTTP on %q: %w", address, err).WithHint("Give --http as HOST:PORT, with a port that is free.")
	}
	startAtZero()
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
		defer cancel()
		if err := check(ctx); err != nil {
			logger.Warn("unhealthy", "error", err)
			http.Error(w, "unhealthy", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	server := &http.Server{Handler: routes, ReadTimeout: clientTimeout, WriteTimeout: clientTimeout, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn)}
	go func() { _ = server.Serve(listener) }()
	logger.Info("serving health and metrics", "http", listener.Addr().String())
	return func() { _ = server.Close() }, nil
}
