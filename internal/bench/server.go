package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/services"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 10 * time.Second
	// warmRuns is how often a quick query is timed, after one run that is not.
	warmRuns = 5
)

// server is a `weft serve` on a store of its own, and a connection to it.
type server struct {
	*pgx.Conn
	process *services.Process
	data    string
	cancel  context.CancelFunc
	// phases has the time at which each phase of a job was first reported.
	phases map[string]time.Time
}

func (b *bench) startServer(ctx context.Context, flags ...string) (*server, error) {
	return b.startServerWith(ctx, nil, flags)
}

// environment is this process's, less what would set Weft's flags, and with some entries added.
func environment(added []string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "WEFT_") }), added...)
}

func (b *bench) startServerWith(ctx context.Context, variables, flags []string) (*server, error) {
	ports, err := services.FreePorts(1)
	if err != nil {
		return nil, err
	}
	address := services.Address(ports[0])
	s := &server{phases: map[string]time.Time{}}
	if s.data, err = os.MkdirTemp(b.scratch, "data-"); err != nil {
		return nil, err
	}
	ctx, s.cancel = context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, b.Weft, append([]string{"serve", "--listen", address, "--data", s.data, "--allow", cmp.Or(b.trips, b.scratch)}, flags...)...)
	cmd.Env = environment(variables)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, stopTimeout
	if s.process, err = services.Start(cmd, b.scratch); err != nil {
		s.cancel()
		return nil, err
	}
	if err := s.connect(ctx, address); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *server) connect(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// The simple protocol is psql's, and has the server parse and plan each query anew.
	config, err := pgx.ParseConfig("postgres://weft@" + address + "/weft?sslmode=disable&default_query_exec_mode=simple_protocol")
	if err != nil {
		return err
	}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) {
		if phase, _, _ := strings.Cut(n.Message, ":"); s.phases[phase].IsZero() {
			s.phases[phase] = time.Now()
		}
	}
	return s.process.Await(ctx, func(ctx context.Context) (err error) {
		s.Conn, err = pgx.ConnectConfig(ctx, config)
		return err
	})
}

// stop ends the server, if there is one, and removes its store.
func (s *server) stop() {
	if s == nil {
		return
	}
	if s.Conn != nil {
		_ = s.Close(context.Background())
	}
	s.cancel()
	s.process.Wait()
	_ = os.RemoveAll(s.data)
}

func (b *bench) stopServer() {
	b.server.stop()
	b.server, b.clauses = nil, ""
}

// timeOnce runs a statement and receives all its rows.
func (s *server) timeOnce(ctx context.Context, statement string) (time.Duration, error) {
	start := time.Now()
	if _, err := s.PgConn().Exec(ctx, statement).ReadAll(); err != nil {
		return 0, fmt.Errorf("%s: %w", statement, err)
	}
	return time.Since(start), nil
}

func (s *server) timeWarm(ctx context.Context, query string) (_ time.Duration, err error) {
	times := make([]time.Duration, 1+warmRuns)
	for i := range times {
		if times[i], err = s.timeOnce(ctx, query); err != nil {
			return 0, err
		}
	}
	return median(times[1:]), nil
}

// processes lists the server and its local executors.
func (s *server) processes(ctx context.Context) ([]int, error) {
	rows, _ := s.Query(ctx, "SELECT name FROM weft_executors WHERE NOT remote ORDER BY name")
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	pids := []int{s.process.PID()}
	for _, name := range names {
		pid, err := strconv.Atoi(strings.TrimPrefix(name, "local-"))
		if err != nil {
			return nil, err
		}
		pids = append(pids, pid)
	}
	return pids, nil
}

func (s *server) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.timeOnce(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
