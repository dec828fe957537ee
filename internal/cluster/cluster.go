// Package cluster runs jobs on remote executors, with Temporal as the scheduler.
//
// A job is a workflow, and each of its steps an activity. Executors run both, so a job needs no server once it has started.
// Temporal sees only counts and keys of the store: a job's statement and its errors are kept in the store.
package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/store"
)

const (
	// callTimeout bounds one request to Temporal.
	callTimeout = 10 * time.Second
	// beatsPerTimeout is how many heartbeats an executor must miss to count as dead.
	beatsPerTimeout = 10
)

// Cluster is one store's share of a Temporal namespace. It is safe for concurrent use.
type Cluster struct {
	config Config
	client client.Client
	store  store.Store
	// key tells this store from every other, and from a copy of itself.
	key    string
	shape  shape
	logger *slog.Logger
}

// Open asks nothing of Temporal, so it works while that is down.
func Open(ctx context.Context, config Config, files store.Store, logger *slog.Logger) (*Cluster, error) {
	config.Namespace = cmp.Or(config.Namespace, DefaultNamespace)
	config.HeartbeatTimeout = cmp.Or(config.HeartbeatTimeout, defaultHeartbeatTimeout)
	options, err := config.clientOptions()
	if err != nil {
		return nil, err
	}
	options.Logger = log.NewStructuredLogger(slog.New(warningsOnly{logger.Handler()}))
	// The roster has heartbeats of its own.
	options.WorkerHeartbeatInterval = -1
	// The messages are tiny, and compressing them costs more than sending them.
	options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{}
	// After Temporal restarts, an executor must be back before it is missed.
	options.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, Jitter: 0.2, MaxDelay: config.beat()},
		MinConnectTimeout: callTimeout,
	})}
	storeID, err := files.ID(ctx)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(storeID + " " + files.Locate("")))
	c := &Cluster{config: config, store: files, key: fmt.Sprintf("%x", sum[:8]), shape: defaultShape, logger: logger}
	if c.client, err = client.NewLazyClient(options); err != nil {
		return nil, c.explain(err)
	}
	return c, nil
}

// Close leaves the jobs running.
func (c *Cluster) Close() { c.client.Close() }

// queue is shared only by processes with one store and one protocol, so no other is ever handed a task.
func (c *Cluster) queue() string { return queueName(c.key, job.Protocol) }

func queueName(key string, protocol int) string { return fmt.Sprintf("weft-%s-v%d", key, protocol) }

// ownsQueue reports whether a queue is this store's, whatever its protocol.
func (c *Cluster) ownsQueue(queue string) bool { return strings.Contains(queue, c.key) }

// Check says why Temporal cannot be used, if it cannot.
func (c *Cluster) Check(ctx context.Context) error {
	described, err := call(ctx, c.client.WorkflowService().DescribeNamespace, &workflowservice.DescribeNamespaceRequest{Namespace: c.config.Namespace})
	if err != nil {
		return c.explain(err)
	}
	if !described.GetNamespaceInfo().GetCapabilities().GetWorkerHeartbeats() {
		return c.noRoster()
	}
	return nil
}

func (c *Cluster) noRoster() error {
	return errs.New(errs.FeatureNotSupported, "Temporal at %s does not keep worker heartbeats, by which Weft finds its executors", c.config.Address).
		WithHint("Use Temporal Server 1.31 or later, with frontend.WorkerHeartbeatsEnabled on.")
}

// call makes one request, which fails at once if there is no connection.
func call[Request, Reply any](ctx context.Context, method func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return method(ctx, request)
}

// explain gives an error of Temporal's a SQLSTATE and a next step.
func (c *Cluster) explain(err error) error {
	address := c.config.Address
	if known, ok := errors.AsType[*errs.Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*serviceerror.NamespaceNotFound](err); ok {
		return errs.New(errs.UndefinedObject, "Temporal at %s has no namespace %q", address, c.config.Namespace).
			WithHint("Create it, or choose another with --temporal-namespace.")
	}
	code := status.Code(err)
	if known, ok := errors.AsType[serviceerror.ServiceError](err); ok {
		code = known.Status().Code()
	}
	switch code {
	case codes.Unauthenticated, codes.PermissionDenied:
		return errs.New(errs.InvalidAuthorization, "Temporal at %s refused access to namespace %q: %w", address, c.config.Namespace, err).
			WithHint("Check %s or --temporal-api-key-file, and --temporal-cert.", APIKeyVariable)
	case codes.Unimplemented:
		return c.noRoster()
	}
	return errs.New(errs.ConnectionFailure, "cannot reach Temporal at %s: %w", address, err).
		WithHint("Check that it runs, and --temporal and its TLS flags.")
}

// warningsOnly drops the SDK's account of routine work.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}
