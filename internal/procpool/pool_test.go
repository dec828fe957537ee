package procpool_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/procpool"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const parentVariable = "WEFT_TEST_PARENT"

// errTooEarly is what Start returned before ServeIfChild was called.
var errTooEarly error

func TestMain(m *testing.M) {
	_, errTooEarly = procpool.Start(procpool.Config{})
	procpool.ServeIfChild(open)
	if dir := os.Getenv(parentVariable); dir != "" {
		pool := must.Value(procpool.Start(procpool.Config{Setup: []byte(dir)}))
		_, _ = pool.Run(context.Background(), []byte("hang"), func(float64) { fmt.Println("running") })
	}
	os.Exit(testenv.Run(m))
}

// open takes a folder, in which each task adds a byte to the file "attempts".
func open(setup []byte) (procpool.Handler, error) {
	attempts, err := os.OpenFile(filepath.Join(string(setup), "attempts"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	return func(_ context.Context, task []byte, progress func(float64)) ([]byte, error) {
		must.Value(attempts.WriteString("."))
		switch string(task) {
		case "fail":
			return nil, errs.New(errs.BadFileFormat, "bad file").WithHint("Mend it.")
		case "panic":
			panic("oh no")
		case "die", "die twice":
			if string(task) == "die" || must.Value(attempts.Stat()).Size() <= 2 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		case "hang":
			// The pipe, where a test has made one, stays open for as long as this process lives.
			held, _ := os.OpenFile(filepath.Join(string(setup), "pipe"), os.O_WRONLY, 0)
			defer held.Close()
			progress(0.5)
			time.Sleep(time.Hour)
		}
		return task, nil
	}, err
}

func start(t *testing.T) (pool *procpool.Pool, attempts func() int) {
	dir := t.TempDir()
	pool = must.Value(procpool.Start(procpool.Config{Threads: 1, Setup: []byte(dir)}))
	t.Cleanup(pool.Close)
	return pool, func() int { return len(must.Value(os.ReadFile(filepath.Join(dir, "attempts")))) }
}

func wantEcho(t *testing.T, pool *procpool.Pool, task []byte) {
	t.Helper()
	if got, err := pool.Run(t.Context(), task, nil); err != nil || !bytes.Equal(got, task) {
		t.Errorf("got %d bytes and %v, want the task's %d", len(got), err, len(task))
	}
}

func exists(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestAProgramWhoseChildrenWouldNotServeStartsNone(t *testing.T) {
	if errTooEarly == nil || !strings.Contains(errTooEarly.Error(), "has not called ServeIfChild") {
		t.Errorf("got %v", errTooEarly)
	}
}

func TestConcurrentTasksOfAnySize(t *testing.T) {
	pool, _ := start(t)
	var tasks sync.WaitGroup
	for i, size := range []int{0, 1, 1000, 40 << 20} {
		tasks.Go(func() { wantEcho(t, pool, bytes.Repeat([]byte{byte(i)}, size)) })
	}
	tasks.Wait()
}

func TestFailures(t *testing.T) {
	for task, want := range map[string]struct {
		code, message, hint string
		attempts            int
	}{
		"fail":  {errs.BadFileFormat, "bad file", "Mend it.", 1},
		"panic": {errs.Internal, "oh no", "bug", 1},
		"die":   {errs.InsufficientResources, "died 4 times", "memory", 4},
	} {
		pool, attempts := start(t)
		_, err := pool.Run(t.Context(), []byte(task), nil)
		if !errs.Has(err, want.code) || !strings.Contains(err.Error(), want.message) ||
			!strings.Contains(errs.From(err).Hint, want.hint) || attempts() != want.attempts {
			t.Errorf("%s: got %#v after %d attempts, want %+v", task, err, attempts(), want)
		}
		wantEcho(t, pool, []byte("next"))
	}
}

func TestABadSetupFailsTheTask(t *testing.T) {
	pool := must.Value(procpool.Start(procpool.Config{Setup: []byte(filepath.Join(t.TempDir(), "none"))}))
	defer pool.Close()
	if _, err := pool.Run(t.Context(), nil, nil); !errs.Has(err, errs.UndefinedFile) {
		t.Errorf("got %v", err)
	}
}

func TestADeadChildsTaskIsRetried(t *testing.T) {
	pool, attempts := start(t)
	wantEcho(t, pool, []byte("die twice"))
	if attempts() != 3 {
		t.Errorf("it took %d attempts", attempts())
	}
}

func TestAnIdleChildIgnoresInterruptsAndIsReplacedIfKilled(t *testing.T) {
	pool, _ := start(t)
	wantEcho(t, pool, nil)
	first := pool.Executors()[0]
	_ = syscall.Kill(first.PID, syscall.SIGINT)
	wantEcho(t, pool, nil)
	if got := pool.Executors()[0]; got.Name != "local-"+strconv.Itoa(first.PID) || got.TasksRunning != 0 {
		t.Errorf("%+v became %+v", first, got)
	}
	_ = syscall.Kill(first.PID, syscall.SIGKILL)
	wantEcho(t, pool, nil)
	second := pool.Executors()[0]
	pool.Close()
	if second.PID == first.PID || exists(second.PID) {
		t.Errorf("%+v replaced %+v, and should be gone", second, first)
	}
	if _, err := pool.Run(t.Context(), nil, nil); !errs.Has(err, errs.AdminShutdown) {
		t.Errorf("a closed pool gave %v", err)
	}
}

func TestCancellingEndsTheChildOfARunningTaskOnly(t *testing.T) {
	pool, attempts := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var running procpool.Executor
	_, err := pool.Run(ctx, []byte("hang"), func(fraction float64) {
		running = pool.Executors()[0]
		queued, giveUp := context.WithCancel(t.Context())
		giveUp()
		if _, err := pool.Run(queued, nil, nil); !errors.Is(err, context.Canceled) || !exists(running.PID) || fraction != 0.5 {
			t.Errorf("at %v, a queued task gave %v", fraction, err)
		}
		cancel()
	})
	if !errors.Is(err, context.Canceled) || exists(running.PID) || running.TasksRunning != 1 || attempts() != 1 {
		t.Errorf("got %v from %+v after %d attempts", err, running, attempts())
	}
	wantEcho(t, pool, []byte("next"))
}

func TestAChildExitsWithItsParent(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o666); err != nil {
		t.Fatal(err)
	}
	parent := exec.CommandContext(t.Context(), must.Value(os.Executable()))
	parent.Env = append(os.Environ(), parentVariable+"="+dir)
	var stderr bytes.Buffer
	parent.Stderr = &stderr
	stdout := must.Value(parent.StdoutPipe())
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	held := must.Value(os.Open(filepath.Join(dir, "pipe")))
	defer held.Close()
	must.Value(bufio.NewReader(stdout).ReadString('\n'))
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if _, err := held.Read(make([]byte, 1)); !errors.Is(err, io.EOF) || stderr.Len() > 0 {
		t.Errorf("the child's pipe gave %v, and stderr has %q", err, &stderr)
	}
}
