package pgwire

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/password"
	"github.com/weftdb/weft/internal/types"
)

// fakeBackend speaks a language of single words, and logs what its sessions are asked to do.
type fakeBackend struct {
	address string
	stop    func()
	// waiting gets a value when "wait" starts, and closed when a session ends.
	waiting, closed chan struct{}
	batchesRead     atomic.Int64

	mu  sync.Mutex
	log []string
}

func startFake(t testing.TB, adjust ...func(*server)) *fakeBackend {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b := &fakeBackend{address: listener.Addr().String(), waiting: make(chan struct{}, 1), closed: make(chan struct{}, 1)}
	s := newServer(b, Config{Logger: slog.New(slog.DiscardHandler)})
	for _, change := range adjust {
		change(s)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.serve(ctx, listener) }()
	b.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(b.stop)
	return b
}

func (b *fakeBackend) record(event string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.log = append(b.log, event)
}

func (b *fakeBackend) takeLog() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	log := strings.Join(b.log, " ")
	b.log = nil
	return log
}

var annsVerifier, _ = password.NewVerifier("s\u00e9cret")

// Password lets in weft with none, and ann with hers.
func (b *fakeBackend) Password(user string) (string, bool) {
	return map[string]string{"ann": annsVerifier}[user], user != "weft"
}

func (b *fakeBackend) Connect(_ context.Context, client Client) (Session, error) {
	if client.Database != "weft" {
		return nil, errs.New(errs.UndefinedDatabase, "database %q does not exist", client.Database)
	}
	return &fakeSession{backend: b, client: client, status: Idle}, nil
}

type fakeSession struct {
	backend *fakeBackend
	client  Client
	status  Status
	open    bool
}

// enter holds the server to its promise to close or suspend each result.
func (s *fakeSession) enter(event string) {
	if s.open {
		panic("a result is still open")
	}
	if event != "" {
		s.backend.record(event)
	}
}

func (s *fakeSession) Parse(_ context.Context, text string) ([]Statement, error) {
	s.enter("")
	if i := strings.IndexByte(text, '?'); i >= 0 {
		return nil, errs.New(errs.Syntax, "bad \x00 mark").At(i + 1).WithDetail("detail").WithHint("hint")
	}
	var statements []Statement
	for part := range strings.SplitSeq(text, ";") {
		if words := strings.Fields(part); len(words) > 0 && words[0] != "--" {
			// The blanks stand for arguments that a fuzzer has left out.
			statements = append(statements, append(words, "", ""))
		}
	}
	return statements, nil
}

func (s *fakeSession) Prepare(ctx context.Context, text string, _ []uint32) (Prepared, error) {
	statements, err := s.Parse(ctx, text)
	if len(statements) == 0 {
		return Prepared{}, err
	}
	words := statements[0].([]string)
	prepared := Prepared{Statement: words, Fields: fieldsOf(words, 1)}
	if words[0] == "echo" {
		prepared.ParamOIDs = []uint32{pgtype.NumericOID}
	}
	return prepared, nil
}

// fieldsOf gives "drift A B" the type that is its word at the index.
func fieldsOf(words []string, index int) []Field {
	switch words[0] {
	case "rows", "broken":
		return []Field{{Name: "n", Type: types.Of(types.BigInt)}}
	case "echo":
		return []Field{{Name: "n", Type: types.Of(types.Numeric)}}
	case "drift":
		return []Field{{Name: "n", Type: types.Of(cmp.Or(map[string]types.ID{"INTEGER": types.Integer}[words[index]], types.BigInt))}}
	}
	return nil
}

func (s *fakeSession) Execute(ctx context.Context, statement Statement, args []Arg) (Result, error) {
	words := statement.([]string)
	s.enter(words[0])
	r := &fakeResult{ctx: ctx, session: s, fields: fieldsOf(words, 2), tag: strings.ToUpper(words[0]), end: io.EOF}
	switch words[0] {
	case "rows":
		r.count, _ = strconv.ParseInt(words[1], 10, 64)
		r.tag = "SELECT " + words[1]
	case "broken":
		r.count, r.end = 2, fmt.Errorf("reading a file: %w", io.EOF)
	case "drift":
		r.count = 1
	case "echo":
		if r.rows = [][]any{{nil}}; len(args) > 0 && !args[0].Null {
			r.rows[0][0] = args[0].Text
		}
	case "begin":
		s.status = InTransaction
	case "commit":
		s.status = Idle
	case "set":
		s.client.Parameters[words[1]] = words[2]
	case "deallocate":
		delete(s.client.Prepared, words[1])
	case "load":
		data, err := io.ReadAll(s.client.CopyIn(ctx, false, 1))
		if r.tag = "LOADED " + string(data); err != nil {
			return nil, err
		}
	case "crash":
		return nil, errs.New(errs.CrashShutdown, "the engine is gone")
	case "fail":
		return nil, errs.New(errs.DivisionByZero, "division by zero")
	case "panic":
		panic("a bug")
	case "wait":
		go s.client.Notify(Notice{Message: "waiting"})
		select {
		case s.backend.waiting <- struct{}{}:
		default:
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	s.open = true
	return fakeStream{StreamOf(r), s}, nil
}

func (s *fakeSession) BeginImplicit(context.Context) error { s.enter("("); return nil }
func (s *fakeSession) EndImplicit(context.Context) error   { s.enter(")"); return nil }
func (s *fakeSession) Status() Status                      { return s.status }
func (s *fakeSession) Parameters() map[string]string       { return s.client.Parameters }
func (s *fakeSession) Location() *time.Location            { return time.UTC }

func (s *fakeSession) CheckBind(Statement) error { return nil }
func (s *fakeSession) Cursor(string) Stream      { return nil }

func (s *fakeSession) IdleTimeout() time.Duration {
	timeout, _ := time.ParseDuration(s.client.Parameters["idle"])
	return timeout
}

func (s *fakeSession) Fail() {
	if s.enter("!"); s.status == InTransaction {
		s.status = Failed
	}
}

func (s *fakeSession) Close() error {
	s.enter("")
	select {
	case s.backend.closed <- struct{}{}:
	default:
	}
	return nil
}

type fakeStream struct {
	Stream
	session *fakeSession
}

func (s fakeStream) Suspend() error { s.session.open = false; return nil }

type fakeResult struct {
	ctx         context.Context
	session     *fakeSession
	fields      []Field
	rows        [][]any
	last, count int64
	tag         string
	end         error
}

func (r *fakeResult) Fields() []Field { return r.fields }
func (r *fakeResult) Tag() string     { return r.tag }
func (r *fakeResult) Close() error    { r.session.open = false; return nil }

func (r *fakeResult) Next() ([][]any, error) {
	const batchRows = 3
	batch := r.rows
	for r.rows = nil; len(batch) < batchRows && r.last < r.count; r.last++ {
		batch = append(batch, []any{r.last + 1})
	}
	if len(batch) == 0 {
		return nil, r.end
	}
	r.session.backend.batchesRead.Add(1)
	return batch, r.ctx.Err()
}
