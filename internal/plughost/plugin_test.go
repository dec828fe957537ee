package plughost

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/functions/plugin"
	"github.com/weftdb/weft/internal/plugwire"
	"github.com/weftdb/weft/internal/testenv"
)

// The first argument tells the test's plugin what to do. Given any other, it returns its arguments.
const (
	fails = -1 - iota
	panics
	exits
	hangs
	waits
	tellsSecret
)

func TestMain(m *testing.M) {
	if os.Getenv(plugwire.Handshake.MagicCookieKey) != "" {
		if os.Getenv("WEFT_PLUGIN_NEWER") != "" {
			plugwire.Handshake.ProtocolVersion++
		}
		whole := arrow.PrimitiveTypes.Int64
		plugin.Serve(plugin.Plugin{Name: "trial", Version: "1" + os.Getenv("WEFT_PLUGIN_SUFFIX"), Functions: []plugin.Function{
			{Name: "obey", Params: []arrow.DataType{whole}, Result: whole, Call: obey},
		}})
	}
	os.Exit(testenv.Run(m))
}

func obey(ctx context.Context, args arrow.RecordBatch) (arrow.Array, error) {
	column := args.Column(0).(*array.Int64)
	switch column.Value(0) {
	case fails:
		return nil, errors.New("as asked")
	case panics:
		panic("as asked")
	case exits:
		os.Exit(7)
	case hangs:
		fmt.Println("hanging")
		time.Sleep(time.Hour)
	case waits:
		fmt.Println("waiting")
		<-ctx.Done()
		fmt.Fprintln(os.Stderr, "cancelled")
	case tellsSecret:
		return nil, fmt.Errorf("<%s%s%s>", os.Getenv("WEFT_PASSWORD"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("WEFT_PLUGIN_OWN"))
	}
	column.Retain()
	return column, nil
}

// logLines is a log that a test can wait on.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func (l logLines) await(text string) {
	for !strings.Contains(<-l, text) {
	}
}

func start(t *testing.T, timeout time.Duration) (*Plugin, logLines) {
	t.Helper()
	log := make(logLines, 1000)
	p, err := startPlugin(os.Args[0], timeout, slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p, log
}

func echo(ctx context.Context, p *Plugin, values ...int64) error {
	data := array.NewData(arrow.PrimitiveTypes.Int64, len(values), []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}, nil, 0, 0)
	schema := arrow.NewSchema([]arrow.Field{{Type: data.DataType()}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{array.MakeFromData(data)}, int64(len(values)))
	return p.Call(ctx, p.Functions[0].Method, []arrow.RecordBatch{batch}, func(reply []arrow.RecordBatch) error {
		if !slices.Equal(reply[0].Column(0).(*array.Int64).Int64Values(), values) {
			return errors.New("other values came back")
		}
		return nil
	})
}

func expect(t *testing.T, err error, text string) {
	t.Helper()
	if text == "" && err != nil || !strings.Contains(fmt.Sprint(err), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
}

func TestBatchesOfAnySizeFromManyGoroutines(t *testing.T) {
	p, _ := start(t, 0)
	var group errgroup.Group
	for caller := range int64(8) {
		group.Go(func() error {
			for _, rows := range []int{1, 2048, 3, 1 << 17, 2 << 20, 5} {
				values := make([]int64, rows)
				for i := range values {
					values[i] = caller<<32 + int64(i)
				}
				if err := echo(t.Context(), p, values...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	expect(t, group.Wait(), "")
}

func TestAFailureEndsOnlyItsCall(t *testing.T) {
	p, _ := start(t, 0)
	for order, want := range map[int64]string{
		fails: `plugin "trial" failed in obey/1: as asked`, panics: "panic: as asked", exits: `plugin "trial" crashed (exit status 7)`,
	} {
		before := p.process
		expect(t, echo(t.Context(), p, order), want)
		expect(t, echo(t.Context(), p, 1), "")
		if restarted := p.process != before; restarted != (order == exits) {
			t.Errorf("after %q, restarted is %v", want, restarted)
		}
	}
}

func TestAHungPluginIsKilled(t *testing.T) {
	p, log := start(t, time.Second)
	expect(t, echo(t.Context(), p, hangs), `plugin "trial" did not answer within 1s`)
	log.await("did not answer")

	ctx, cancel := context.WithCancel(t.Context())
	go func() { log.await("hanging"); cancel() }()
	if err := echo(ctx, p, hangs); errors.Is(err, context.Canceled) {
		<-p.process.Exited
	}
	p.timeout = DefaultTimeout
	expect(t, echo(t.Context(), p, 1), "")
}

func TestACancelReachesTheFunction(t *testing.T) {
	p, log := start(t, time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { log.await("waiting"); cancel() }()
	expect(t, echo(ctx, p, waits), context.Canceled.Error())
	log.await("cancelled")
	expect(t, echo(t.Context(), p, 1), "")
}

func TestARestartedPluginIsChecked(t *testing.T) {
	p, log := start(t, 0)
	t.Setenv("WEFT_PLUGIN_SUFFIX", ".1")
	expect(t, syscall.Kill(p.process.Cmd.Process.Pid, syscall.SIGKILL), "")
	log.await("a plugin died")
	for range 2 {
		expect(t, echo(t.Context(), p, 1), `plugin "trial" has changed`)
	}
	t.Setenv("WEFT_PLUGIN_SUFFIX", "")
	expect(t, echo(t.Context(), p, 1), "")
}

func TestSecretsAreWithheld(t *testing.T) {
	t.Setenv("WEFT_PASSWORD", "password")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "key")
	t.Setenv("WEFT_PLUGIN_OWN", "its own")
	p, _ := start(t, 0)
	expect(t, echo(t.Context(), p, tellsSecret), "<its own>")
}

func TestWhatCannotStartSaysWhyInOneLine(t *testing.T) {
	refused := func(want string, paths ...string) {
		t.Helper()
		_, err := StartAll(paths, 0, nil)
		if expect(t, err, want); strings.Contains(err.Error(), "\n") {
			t.Errorf("%q has several lines", err)
		}
	}
	path := filepath.Join(t.TempDir(), "program")
	refused("no such file", path)
	for script, want := range map[string]string{
		"": "exec format error", "#!/bin/sh\necho hello": "did not answer as a plugin", "#!/bin/sh\necho no licence >&2": `it said "no licence"`,
	} {
		expect(t, os.WriteFile(path, []byte(script), 0o700), "")
		refused(want, path)
	}
	refused("both named trial", os.Args[0], os.Args[0])
	t.Setenv("WEFT_PLUGIN_SUFFIX", " beta")
	refused(`version "1 beta" must`, os.Args[0])
	t.Setenv("WEFT_PLUGIN_NEWER", "yes")
	refused("another version of the protocol", os.Args[0])
}

// A task's context ends with the first error of any of its goroutines.
func TestACallWhoseContextEndedWithALostConnection(t *testing.T) {
	p, _ := start(t, 0)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(fmt.Errorf("reading the source: %w", syscall.ECONNRESET))
	expect(t, echo(ctx, p, 1), "reading the source")
	expect(t, echo(t.Context(), p, 1), "")
}
