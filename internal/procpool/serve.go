package procpool

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/subprocess"
)

const (
	progressInterval = 50 * time.Millisecond
	// idleAfter is how long a child keeps the memory of its last task.
	idleAfter = time.Second
)

// childrenServe is whether this program calls ServeIfChild. If not, a child would run all of main, or all the tests, again.
var childrenServe atomic.Bool

// Handler runs one task. It may call progress from any goroutine, and as often as it likes.
type Handler func(ctx context.Context, task []byte, progress func(fraction float64)) ([]byte, error)

// ServeIfChild turns a process that a Pool started into an executor, and never returns there.
// In any other process it returns at once. Call it first in main and in TestMain.
func ServeIfChild(open func(setup []byte) (Handler, error)) {
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		childrenServe.Store(true)
		return
	}
	// What the child starts must not keep the lock.
	syscall.CloseOnExec(lockFD)
	logToParent()
	go exitWithParent()
	s := &server{newHandler: open, idle: time.AfterFunc(math.MaxInt64, debug.FreeOSMemory)}
	subprocess.Serve(plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{pluginName: &executorPlugin{server: s}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(math.MaxInt32))...)
		},
	})
}

func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
	subprocess.ExitOrphaned()
}

// server is the child's end. The parent makes one call at a time, and Open before any Run.
type server struct {
	newHandler func(setup []byte) (Handler, error)
	handler    Handler
	idle       *time.Timer
}

func (s *server) open(_ context.Context, setup []byte, _ func(float64)) (_ []byte, err error) {
	s.handler, err = s.newHandler(setup)
	return nil, err
}

func (s *server) run(ctx context.Context, task []byte, progress func(float64)) ([]byte, error) {
	s.idle.Stop()
	defer s.idle.Reset(idleAfter)
	return s.handler(ctx, task, progress)
}

func serveCalls(handle Handler) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		var request wrapperspb.BytesValue
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		replies := &replier{stream: stream, reported: files.Total.Traffic()}
		result, err := recovering(stream.Context(), handle, request.GetValue(), replies.progress)
		if err == nil {
			return replies.finish(wrapperspb.Bytes(result))
		}
		failure, err := json.Marshal(errs.From(err))
		if err != nil {
			return err
		}
		return replies.finish(wrapperspb.String(string(failure)))
	}
}

func recovering(ctx context.Context, handle Handler, task []byte, progress func(float64)) (result []byte, err error) {
	defer errs.Recover(&err, "a task")
	return handle(ctx, task, progress)
}

// replier lets many goroutines share a stream, and thins out their progress.
type replier struct {
	mu       sync.Mutex
	stream   grpc.ServerStream
	lastSent time.Time
	finished bool
	reported files.Traffic
}

func (r *replier) progress(fraction float64) {
	if !r.mu.TryLock() {
		return
	}
	defer r.mu.Unlock()
	if !r.finished && time.Since(r.lastSent) >= progressInterval {
		r.lastSent = time.Now()
		// A broken stream fails the last reply too.
		_ = r.send(wrapperspb.Double(fraction))
	}
}

func (r *replier) finish(message proto.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	return r.send(message)
}

func (r *replier) send(message proto.Message) error {
	packed, err := anypb.New(message)
	if err != nil {
		return err
	}
	if err := r.reportTraffic(); err != nil {
		return err
	}
	return r.stream.SendMsg(packed)
}

// reportTraffic lets the parent's metrics count the child's requests.
func (r *replier) reportTraffic() error {
	now, before := files.Total.Traffic(), r.reported
	if r.reported = now; now == before {
		return nil
	}
	encoded, err := json.Marshal(files.Traffic{
		Requests: now.Requests - before.Requests, Retries: now.Retries - before.Retries,
		BytesRead: now.BytesRead - before.BytesRead, BytesWritten: now.BytesWritten - before.BytesWritten,
	})
	if err != nil {
		return err
	}
	return r.stream.SendMsg(&anypb.Any{TypeUrl: trafficType, Value: encoded})
}
