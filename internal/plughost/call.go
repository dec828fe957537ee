package plughost

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/plugwire"
)

// methodError is an error that a method returned, or its panic. The plugin lives on.
type methodError struct{ Text string }

func (e *methodError) Error() string { return e.Text }

// Call copies batches to memory that the plugin shares, runs a method, and lends the reply to use. That must keep
// nothing of it, and must check what it reads. Call returns at once if ctx ends. A plugin that overruns its time is killed.
func (p *Plugin) Call(ctx context.Context, method string, batches []arrow.RecordBatch, use func([]arrow.RecordBatch) error) error {
	run, lane, err := p.send(ctx, method, batches)
	if run != nil && isLost(err) {
		// It had died before this call, so this one is not to blame.
		run.stop()
		run, lane, err = p.send(ctx, method, batches)
	}
	if err != nil {
		return p.explain(run, err)
	}
	reply, err := p.await(ctx, run, lane)
	if err != nil {
		return err
	}
	defer run.returnLane(lane)
	if reply.Error != "" {
		return errs.New(errs.ExternalRoutine, "plugin %q failed in %s: %w", p.Name, method, &methodError{reply.Error})
	}
	if batches, err = lane.Get(reply); err != nil {
		return errs.New(errs.ExternalInvocation, "plugin %q gave a reply to %s that cannot be read: %v", p.Name, method, err)
	}
	return use(batches)
}

func (p *Plugin) send(ctx context.Context, method string, batches []arrow.RecordBatch) (*process, *plugwire.Lane, error) {
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	run, err := p.running(ctx)
	if err != nil {
		return nil, nil, err
	}
	lane, err := run.takeLane()
	if err != nil {
		return run, nil, err
	}
	call, err := lane.Put(method, batches)
	if err == nil {
		err = lane.Send(call)
	}
	if err != nil {
		lane.Free()
	}
	return run, lane, err
}

// await frees the lane unless it returns a reply.
func (p *Plugin) await(ctx context.Context, run *process, lane *plugwire.Lane) (plugwire.Message, error) {
	deadline := time.Now().Add(p.timeout)
	_ = lane.SetReadDeadline(deadline)
	woken := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = lane.SetReadDeadline(time.Now())
		close(woken)
	})
	reply, err := lane.Receive()
	if !stop() {
		<-woken
		go p.abandon(run, lane, deadline)
		return reply, context.Cause(ctx)
	}
	if err != nil {
		lane.Free()
		return reply, p.explain(run, err)
	}
	return reply, nil
}

// abandon cancels a call, and still holds it to its time, so that calls that hang do not pile up.
func (p *Plugin) abandon(run *process, lane *plugwire.Lane, deadline time.Time) {
	defer lane.Free()
	_ = lane.CloseWrite()
	_ = lane.SetReadDeadline(deadline)
	if _, err := io.Copy(io.Discard, lane); errors.Is(err, os.ErrDeadlineExceeded) {
		p.killHung(run)
	}
}

func (p *Plugin) killHung(run *process) {
	p.logger.Warn("a plugin did not answer in time, and is stopped", "timeout", p.timeout)
	run.stop()
}

func isLost(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed) ||
		errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}

// explain names the plugin in an error of the transport.
func (p *Plugin) explain(run *process, err error) error {
	const again = "It is started again for the next statement."
	switch {
	case run == nil:
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		p.killHung(run)
		return errs.New(errs.ExternalInvocation, "plugin %q did not answer within %s", p.Name, p.timeout).
			WithHint("%s If it needs longer, raise --plugin-timeout.", again)
	case isLost(err):
		return errs.New(errs.ExternalInvocation, "plugin %q crashed (%v)", p.Name, run.fate()).WithHint("%s The log has what it printed.", again)
	}
	return errs.New(errs.ExternalInvocation, "cannot call plugin %q: %v", p.Name, err)
}
