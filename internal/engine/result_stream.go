package engine

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/spool"
	"github.com/weftdb/weft/pgwire"
)

const allRows = math.MaxInt

var errPortalEnded = errs.New(errs.UndefinedCursor, "the portal has ended with its transaction")

// stream is a result that is made as it is read. Closing it ends its execution.
//
// A DuckDB connection has one open result. A stream that is suspended keeps it until another
// statement needs the connection, and only then moves the rest of its rows to a spool.
type stream struct {
	execution *execution
	fields    []pgwire.Field
	verb      string
	// The rows are DuckDB's, or else those that source gives.
	rows   *duck.Result
	source func(context.Context) (pgvalue.Batch, error)
	// end is io.EOF, or the error, that follows the last row made. It is nil while more may come.
	end error
	// failure is the error that stopped it, if one did before it was closed.
	failure error

	// count is how many rows have been read. The next are in unread, and then in kept.
	count  int64
	unread pgvalue.Batch
	// kept, unless nil, has all the rows that have been made, from the one at keptFrom.
	kept     *spool.Spool
	keptFrom int64

	// suspended is set once the stream has outlasted a message. Each later one gets a deadline of its own.
	suspended bool
	clock     fetchClock
}

func (s *stream) Fields() []pgwire.Field { return s.fields }
func (s *stream) Tag() string            { return fmt.Sprint(s.verb, " ", s.count) }

func (s *stream) Next() (_ [][]any, err error) {
	defer s.execution.survivePanic(&err)
	batch, err := s.Read(s.execution.ctx, allRows)
	return batch.Rows(), err
}

func (s *stream) Read(ctx context.Context, limit int) (pgvalue.Batch, error) {
	if !s.suspended {
		return s.read(s.execution.ctx, limit)
	}
	ctx, cancel := s.clock.bound(ctx, s.execution.settings.Timeout)
	defer cancel()
	return s.read(ctx, limit)
}

func (s *stream) read(ctx context.Context, limit int) (_ pgvalue.Batch, err error) {
	defer s.execution.survivePanic(&err)
	switch {
	case s.unread.Len() > 0:
	case ctx.Err() != nil && s.kept != nil:
		err = context.Cause(ctx)
	case s.kept != nil && s.count < s.keptFrom+s.kept.Len():
		s.unread, err = s.kept.From(s.count - s.keptFrom)
	default:
		s.unread, err = s.make(ctx)
	}
	batch := s.unread.Take(limit)
	s.count += int64(batch.Len())
	return batch, err
}

// make returns rows that have not been made before.
func (s *stream) make(ctx context.Context) (batch pgvalue.Batch, err error) {
	if s.end != nil {
		return batch, s.end
	}
	if s.source != nil {
		batch, err = s.source(ctx)
	} else {
		batch, err = nextBatch(ctx, s.rows)
	}
	if err == nil && s.kept != nil {
		err = s.kept.Append(batch)
	}
	if err != nil {
		if !isEnd(err) {
			err = s.execution.blameVacuum(err)
			s.failure = err
		}
		s.stop(err)
		return pgvalue.Batch{}, err
	}
	return batch, nil
}

// stop frees all but the spool.
func (s *stream) stop(end error) {
	s.end = end
	if c := &s.execution.connection; c.live == s {
		c.live = nil
	}
	if s.rows != nil {
		s.rows.Close()
	}
	// Until it is suspended, reading goes by the execution's context.
	if s.suspended {
		s.execution.close()
	}
}

// keep makes the stream remember its rows from here on.
func (s *stream) keep() error {
	if s.kept != nil {
		return nil
	}
	s.kept, s.keptFrom = s.execution.spoolRoom().New(len(s.fields)), s.count
	if s.unread.Len() == 0 {
		return nil
	}
	return s.kept.Append(s.unread)
}

// keepRest frees the DuckDB connection. After an error, the rows before it can still be read.
func (s *stream) keepRest(ctx context.Context) error {
	err := s.keep()
	if s.unread = (pgvalue.Batch{}); err != nil {
		s.stop(err)
	}
	for err == nil {
		_, err = s.make(ctx)
	}
	if isEnd(err) {
		return nil
	}
	return err
}

// isEnd is false for a wrapped io.EOF, which is a file that is cut short.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // See above.

func (s *stream) Suspend() error {
	if s.clock = (fetchClock{}); s.suspended {
		return nil
	}
	x := s.execution
	if x.txn.open() {
		x.afterTransaction(func(bool) { s.drop(errPortalEnded) })
	}
	if s.suspended = true; x.writes || s.source != nil {
		// The statement has its whole effect, however few of its rows are wanted.
		return s.keepRest(x.ctx)
	}
	x.connection.live = s
	return nil
}

func (s *stream) Close() error {
	s.drop(io.EOF)
	return nil
}

func (s *stream) drop(end error) {
	s.stop(end)
	s.execution.close()
	if s.kept != nil {
		s.kept.Close()
	}
	s.unread, s.kept = pgvalue.Batch{}, nil
}

// fetchClock applies statement_timeout to one fetch, and not to the client's time between fetches.
type fetchClock struct{ deadline time.Time }

func (c *fetchClock) bound(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return ctx, func() {}
	}
	if c.deadline.IsZero() {
		c.deadline = time.Now().Add(timeout)
	}
	return context.WithDeadline(ctx, c.deadline)
}
