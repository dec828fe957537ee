package procpool

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/hashicorp/go-plugin"

	"github.com/weftdb/weft/internal/subprocess"
)

const maxStderrBytes = 4 << 10

// child is one executor process, as its parent sees it.
type child struct {
	subprocess.Process
	link
	lifeline *os.File
	stderr   firstBytes
	// opened belongs to whoever has the pool's turn.
	opened   bool
	stopping sync.Once
}

func startChild(executable string, config Config) (*child, error) {
	c := &child{Process: subprocess.Process{Cmd: exec.Command(executable)}}
	if err := c.start(config); err != nil {
		c.stop()
		return nil, fmt.Errorf("%w %s", err, c.stderr.String())
	}
	return c, nil
}

func (c *child) start(config Config) (err error) {
	childsEnd, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childsEnd.Close()
	c.lifeline = lifeline
	log, err := relayLog(config.Logger)
	if err != nil {
		return err
	}
	defer log.Close()
	c.Cmd.ExtraFiles = []*os.File{childsEnd, cmp.Or(config.Lock, childsEnd), log}
	c.Cmd.Env = append(os.Environ(), fmt.Sprintf("GOMAXPROCS=%d", config.Threads))

	dispensed, err := c.Start(plugin.ClientConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{pluginName: &executorPlugin{}},
		Stderr:          &c.stderr,
		SyncStderr:      &c.stderr,
	}, pluginName)
	if err != nil {
		return err
	}
	c.link = dispensed.(link)
	return nil
}

// run fails only when the process is lost or ctx ends.
func (c *child) run(ctx context.Context, setup, task []byte, progress func(float64)) (reply, error) {
	// The task stops even while progress is blocked.
	defer context.AfterFunc(ctx, c.stop)()
	if !c.opened {
		if outcome, err := c.call(ctx, openMethod, setup, nil); err != nil || outcome.failure != nil {
			return outcome, err
		}
		c.opened = true
	}
	return c.call(ctx, runMethod, task, progress)
}

func (c *child) alive() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

// stop returns once the process is gone. A task can run twice, so there is nothing to wind down.
func (c *child) stop() {
	c.stopping.Do(func() {
		if c.Cmd.Process != nil {
			_ = c.Cmd.Process.Kill()
		}
		if c.exited != nil {
			<-c.exited
		}
		c.Release()
		_ = c.lifeline.Close()
	})
}

// firstBytes keeps the start of a child's stderr, which is where a crash states its cause.
type firstBytes struct {
	mu   sync.Mutex
	kept []byte
}

func (f *firstBytes) Write(data []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.kept = append(f.kept, data[:min(len(data), maxStderrBytes-len(f.kept))]...)
	return len(data), nil
}

func (f *firstBytes) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.ToValidUTF8(strings.TrimSpace(string(f.kept)), "?")
}
