package plughost

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-plugin"

	"github.com/weftdb/weft/internal/plugwire"
	"github.com/weftdb/weft/internal/subprocess"
)

// idleAfter is how long unused lanes keep their memory.
const idleAfter = 2 * time.Second

// A plugin gets only these of the host's variables, and those that start with a prefix.
var (
	passedVariables = []string{"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LD_LIBRARY_PATH", "GOMAXPROCS", "GOTRACEBACK", "GOCOVERDIR", "GORACE"}
	passedPrefixes  = []string{"WEFT_PLUGIN_", "WEFT_GPU_", "LC_", "CUDA_", "NVIDIA_", "OMP_"}
)

// process is one run of a plugin's program.
type process struct {
	subprocess.Process
	plugwire.Link
	description plugwire.Description
	control     *net.UnixConn
	output      *output
	stopping    sync.Once
	stopped     atomic.Bool

	mu    sync.Mutex
	idle  []*plugwire.Lane
	tidy  *time.Timer
	ready chan struct{}
	// failure says why it did not start. It is set before ready is closed.
	failure error
}

func newProcess(path string, logger *slog.Logger) *process {
	p := &process{Process: subprocess.Process{Cmd: exec.Command(path)}, output: &output{logger: logger}, ready: make(chan struct{})}
	p.tidy = time.AfterFunc(idleAfter, p.freeLanes)
	return p
}

func withheld(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return !slices.Contains(passedVariables, name) &&
		!slices.ContainsFunc(passedPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (p *process) start(limit time.Duration) (err error) {
	var theirs *os.File
	if p.control, theirs, err = plugwire.SocketPair(); err != nil {
		return err
	}
	defer theirs.Close()
	p.Cmd.ExtraFiles = []*os.File{theirs}
	p.Cmd.Env = slices.DeleteFunc(os.Environ(), withheld)

	dispensed, err := p.Start(plugin.ClientConfig{
		HandshakeConfig: plugwire.Handshake,
		Plugins:         plugin.PluginSet{plugwire.Service: &plugwire.Ends{}},
		StartTimeout:    limit,
		Stderr:          p.output.stream(),
		SyncStdout:      p.output.stream(),
		SyncStderr:      p.output.stream(),
	}, plugwire.Service)
	if err != nil {
		return err
	}
	p.Link = dispensed.(plugwire.Link)
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	p.description, err = p.Describe(ctx)
	return err
}

// stop returns once the process is gone. A plugin keeps no state, so there is nothing to wind down.
func (p *process) stop() {
	p.stopped.Store(true)
	p.stopping.Do(func() {
		if p.Running() {
			_ = syscall.Kill(-p.Cmd.Process.Pid, syscall.SIGKILL)
		}
		if p.Exited != nil {
			<-p.Exited
		}
		p.Release()
		if p.control != nil {
			_ = p.control.Close()
		}
		p.freeLanes()
	})
}

// fate stops the process, and says how it ended.
func (p *process) fate() error {
	p.stop()
	return errors.New(p.Cmd.ProcessState.String())
}

func (p *process) takeLane() (*plugwire.Lane, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return plugwire.OpenLane(p.control)
	}
	lane := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return lane, nil
}

func (p *process) returnLane(lane *plugwire.Lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, lane)
	p.tidy.Reset(idleAfter)
}

func (p *process) freeLanes() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, lane := range p.idle {
		lane.Free()
	}
	p.idle = nil
}
