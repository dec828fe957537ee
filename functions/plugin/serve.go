package plugin

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"runtime/debug"

	"github.com/apache/arrow-go/v18/arrow"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/weftdb/weft/internal/plugwire"
	"github.com/weftdb/weft/internal/subprocess"
)

// Serve answers Weft's calls, and ends the process when Weft ends. It never returns. Nothing may be printed to standard
// output before it. In a program that Weft did not start, it says how to use the program.
func Serve(p Plugin) {
	if os.Getenv(plugwire.Handshake.MagicCookieKey) != plugwire.Handshake.MagicCookieValue {
		exit(fmt.Errorf("this is the plugin %s %s for Weft: name it with --plugin", p.Name, p.Version))
	}
	description, methods, err := p.offer()
	if err != nil {
		exit(err)
	}
	control, err := plugwire.Socket(plugwire.ControlFD)
	if err != nil {
		exit(err)
	}
	go acceptLanes(control, methods)
	subprocess.Serve(goplugin.ServeConfig{
		HandshakeConfig: plugwire.Handshake,
		Plugins:         goplugin.PluginSet{plugwire.Service: &plugwire.Ends{Description: description}},
		GRPCServer:      goplugin.DefaultGRPCServer,
	})
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func acceptLanes(control *net.UnixConn, methods map[string]plugwire.Handler) {
	for {
		lane, err := plugwire.AcceptLane(control)
		if err != nil {
			subprocess.ExitOrphaned()
		}
		go serveLane(lane, methods)
	}
}

func serveLane(lane *plugwire.Lane, methods map[string]plugwire.Handler) {
	defer lane.Free()
	// Reading goes on during a call, to notice that it is cancelled.
	ctx, cancel := context.WithCancel(context.Background())
	calls := make(chan plugwire.Message, 1)
	go func() {
		defer close(calls)
		defer cancel()
		for call, err := lane.Receive(); err == nil; call, err = lane.Receive() {
			calls <- call
		}
	}()
	for call := range calls {
		reply, err := answer(ctx, lane, methods[call.Method], call)
		if err != nil {
			reply = plugwire.Message{Error: cmp.Or(err.Error(), "an error with no text")}
		}
		// If the host has gone, the calls end too.
		_ = lane.Send(reply)
	}
}

func answer(ctx context.Context, lane *plugwire.Lane, handle plugwire.Handler, call plugwire.Message) (reply plugwire.Message, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			fmt.Fprintf(os.Stderr, "%v\n%s", err, debug.Stack())
		}
	}()
	if handle == nil {
		return reply, fmt.Errorf("there is no method %q", call.Method)
	}
	var batches []arrow.RecordBatch
	if batches, err = lane.Get(call); err != nil {
		return reply, err
	}
	if batches, err = handle(ctx, batches); err != nil {
		return reply, err
	}
	reply, err = lane.Put("", batches)
	for _, batch := range batches {
		batch.Release()
	}
	return reply, err
}
