// Package plughost runs plugins, and starts them again when they die.
package plughost

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/plugwire"
)

const (
	// DefaultTimeout is how long a plugin has for one call.
	DefaultTimeout = time.Minute
	// leastStartTimeout is for a machine that is busy, or a program that is slow to load.
	leastStartTimeout = 20 * time.Second
)

var label = regexp.MustCompile(`^[A-Za-z0-9_.+-]{1,63}$`)

// Plugin is a program that was named with --plugin. Any number of goroutines may call it.
type Plugin struct {
	// Description is the same for each run of the program: one that gives another is not used.
	plugwire.Description
	path    string
	timeout time.Duration
	logger  *slog.Logger
	gpus    int

	mu      sync.Mutex
	process *process
	closed  bool
}

// startPlugin runs a program, and learns what it offers. A timeout of 0 is the default, and the logger may be nil.
func startPlugin(path string, timeout time.Duration, logger *slog.Logger) (*Plugin, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	logger = cmp.Or(logger, slog.New(slog.DiscardHandler)).With("plugin", absolute)
	p := &Plugin{path: absolute, timeout: cmp.Or(timeout, DefaultTimeout), logger: logger}
	p.process = newProcess(p.path, logger)
	err = p.launch(p.process)
	if p.Description = p.process.description; err == nil && (!label.MatchString(p.Name) || !label.MatchString(p.Version)) {
		err = fmt.Errorf(`its name %q and version %q must each be 1 to 63 letters, digits or any of "_.+-"`, p.Name, p.Version)
	}
	if close(p.process.ready); err != nil {
		p.Close()
		return nil, errs.New(errs.SystemError, "cannot start the plugin %q: %v", path, err)
	}
	return p, nil
}

// launch starts a process, or says in one line why it cannot.
func (p *Plugin) launch(run *process) error {
	err := run.start(max(p.timeout, leastStartTimeout))
	if err == nil {
		go func() {
			<-run.Exited
			if !run.stopped.Load() {
				p.logger.Warn("a plugin died", "status", run.fate())
			}
		}()
		return nil
	}
	run.stop()
	var unrunnable *fs.PathError
	switch said := run.output.first.Load(); {
	case errors.As(err, &unrunnable) && unrunnable.Path == p.path:
		return unrunnable.Err
	case strings.HasPrefix(err.Error(), "incompatible"):
		return errors.New("it speaks another version of the protocol, so build it with this version of Weft")
	case said != nil:
		return fmt.Errorf("it said %q", *said)
	case run.Cmd.Process != nil:
		return errors.New("it did not answer as a plugin of Weft does")
	}
	return err
}

// running returns the process, which it replaces first if it has died.
func (p *Plugin) running(ctx context.Context) (*process, error) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return nil, errs.ErrShuttingDown
	}
	if p.process == nil || p.process.stopped.Load() {
		p.process = newProcess(p.path, p.logger)
		go p.restart(p.process)
	}
	run := p.process
	p.mu.Unlock()
	select {
	case <-run.ready:
		return run, run.failure
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *Plugin) restart(run *process) {
	defer close(run.ready)
	if err := p.launch(run); err != nil {
		run.failure = errs.New(errs.ExternalInvocation, "plugin %q cannot be started: %v", p.Name, err).WithHint("Put its program back.")
	} else if now := run.description; !reflect.DeepEqual(now, p.Description) {
		run.stop()
		run.failure = errs.New(errs.ExternalInvocation, "plugin %q has changed since Weft started", p.Name).
			WithDetail("It was version %s, and its program is now %q, version %q, or has other functions.", p.Version, now.Name, now.Version).
			WithHint("Put the earlier program back, or restart Weft to use the new one.")
	}
}

// Close ends the process, and fails any call that is running.
func (p *Plugin) Close() {
	p.mu.Lock()
	p.closed = true
	run := p.process
	p.mu.Unlock()
	if run != nil {
		<-run.ready
		run.stop()
	}
}

// handover is what a child process needs to run the same plugin.
type handover struct {
	Description plugwire.Description
	Path        string
	Timeout     time.Duration
}

// MarshalJSON is for a child process.
func (p *Plugin) MarshalJSON() ([]byte, error) {
	return json.Marshal(handover{p.Description, p.path, p.timeout})
}

// UnmarshalJSON gives a plugin that is started at its first call, and must then be as the parent's was. It uses the default log.
func (p *Plugin) UnmarshalJSON(encoded []byte) error {
	var h handover
	err := json.Unmarshal(encoded, &h)
	p.Description, p.path, p.timeout, p.logger = h.Description, h.Path, h.Timeout, slog.With("plugin", h.Path)
	return err
}
