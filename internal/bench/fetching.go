package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

const (
	maxFirstRowShare = 0.02
	maxGrowthBytes   = 300e6
	fetchedRows      = 1_000_000
)

// fetch is how long a result took to start and to end.
type fetch struct {
	first, last time.Duration
	rows        int64
}

func fetchAll(ctx context.Context, conn *pgconn.PgConn, query string, format int16) (f fetch, err error) {
	start := time.Now()
	result := conn.ExecParams(ctx, query, nil, nil, nil, []int16{format})
	for result.NextRow() {
		if f.rows++; f.rows == 1 {
			f.first = time.Since(start)
		}
	}
	_, err = result.Close()
	f.last = time.Since(start)
	return f, err
}

func (b *bench) measureStreaming(ctx context.Context) error {
	if err := b.needStructure(ctx, partitionBy+" "+summarizeBy); err != nil {
		return err
	}
	b.report.doing("fetching all %d trips", b.Rows)
	before, peak, fetched := memoryOf(b.server.process.PID(), "VmRSS"), make(chan int64), make(chan struct{})
	go func() {
		for most := before; ; most = max(most, memoryOf(b.server.process.PID(), "VmRSS")) {
			select {
			case <-fetched:
				peak <- most
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()
	f, err := fetchAll(ctx, b.server.PgConn(), "SELECT * FROM trips", pgx.TextFormatCode)
	close(fetched)
	growth := <-peak - before
	if err != nil {
		return err
	}
	if f.rows != b.Rows {
		return fmt.Errorf("a wrong answer: SELECT * gave %d rows, and not %d", f.rows, b.Rows)
	}
	share := f.first.Seconds() / f.last.Seconds()
	b.report.judge("SELECT *: the first row, against the last", fmt.Sprintf("%.2f%%: %s of %s", 100*share, spellTime(f.first), spellTime(f.last)),
		fmt.Sprintf("at most %g%%", 100*maxFirstRowShare), share <= maxFirstRowShare)
	if before > 0 {
		b.report.judge("SELECT *: the server's growth", spellBytes(growth), "under "+spellBytes(maxGrowthBytes), growth < maxGrowthBytes)
	}
	return nil
}

// measureFetching takes turns between the servers, fetching the same rows from a dataset and from a table.
func (b *bench) measureFetching(ctx context.Context) (err error) {
	if b.Postgres == "" {
		b.report.state("fetching, against PostgreSQL", "not measured: give --postgres")
		return nil
	}
	postgres, err := pgconn.Connect(ctx, b.Postgres)
	if err != nil {
		return err
	}
	defer postgres.Close(ctx)
	rows := min(fetchedRows, b.Rows)
	query, table := fmt.Sprint("SELECT * FROM trips LIMIT ", rows), "weft_bench_"+strings.ToLower(rand.Text())
	defer func() {
		err = errors.Join(err, postgres.Exec(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS "+table).Close())
	}()
	b.report.doing("copying %d trips to PostgreSQL", rows)
	if err := b.server.copyTo(ctx, query, postgres, table); err != nil {
		return err
	}
	for format, name := range []string{"text", "binary"} {
		var ours, theirs []time.Duration
		for range 1 + warmRuns {
			own, err := fetchAll(ctx, b.server.PgConn(), query, int16(format))
			if err != nil {
				return err
			}
			other, err := fetchAll(ctx, postgres, "SELECT * FROM "+table, int16(format))
			if err != nil {
				return err
			}
			if own.rows != rows || other.rows != rows {
				return fmt.Errorf("a wrong answer: Weft gave %d rows and PostgreSQL %d, of %d", own.rows, other.rows, rows)
			}
			ours, theirs = append(ours, own.last), append(theirs, other.last)
		}
		weft, peer := median(ours[1:]), median(theirs[1:])
		b.report.judge(fmt.Sprintf("fetching %d rows as %s", rows, name),
			fmt.Sprintf("%.2f x as fast as PostgreSQL: %s against %s", peer.Seconds()/weft.Seconds(), spellTime(weft), spellTime(peer)), "at least 1 x", weft <= peer)
	}
	return nil
}

// copyTo makes a table of some trips in PostgreSQL, with the same types, and leaves it ready to be read.
func (s *server) copyTo(ctx context.Context, query string, postgres *pgconn.PgConn, table string) error {
	var columns string
	err := s.QueryRow(ctx, `SELECT string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = 'trips'::regclass AND attnum > 0`).Scan(&columns)
	if err != nil {
		return err
	}
	if err := postgres.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", table, columns)).Close(); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	var both errgroup.Group
	both.Go(func() error {
		_, err := s.PgConn().CopyTo(ctx, writer, "COPY ("+query+") TO STDOUT (FORMAT binary)")
		return errors.Join(err, writer.CloseWithError(err))
	})
	both.Go(func() error {
		_, err := postgres.CopyFrom(ctx, reader, "COPY "+table+" FROM STDIN (FORMAT binary)")
		return errors.Join(err, reader.CloseWithError(err))
	})
	if err := both.Wait(); err != nil {
		return err
	}
	return postgres.Exec(ctx, "VACUUM FREEZE "+table).Close()
}
