package bench

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

const crowdClients = 64

// measureCrowd has many clients check their answers while the dataset that they read is structured again and again.
func (b *bench) measureCrowd(ctx context.Context) error {
	queries, err := readQueries()
	if err != nil {
		return err
	}
	if err := b.needStructure(ctx, partitionBy+" "+summarizeBy); err != nil {
		return err
	}
	defer b.stopServer()
	_, answers, err := b.askDuckDB(ctx, queries, 0)
	if err != nil {
		return err
	}
	b.report.doing("running %d clients for %s during STRUCTURE", crowdClients, b.CrowdTime)
	started := time.Now()
	var answered, versions atomic.Int64
	var structured atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer structured.Store(true)
		// An option changes each time, or there would be nothing to do.
		for time.Since(started) < b.CrowdTime {
			statement := fmt.Sprintf("STRUCTURE DATASET trips %s %s WITH (partition_size = '%dMB')", partitionBy, summarizeBy, 1001+versions.Load())
			if _, err := b.server.timeOnce(ctx, statement); err != nil {
				return err
			}
			versions.Add(1)
		}
		return nil
	})
	for first := range crowdClients {
		group.Go(func() error {
			conn, err := pgx.ConnectConfig(ctx, b.server.Config())
			if err != nil {
				return err
			}
			defer conn.Close(ctx)
			for i := first; !structured.Load(); i++ {
				if err := checkAnswer(ctx, conn.PgConn(), queries[i%len(queries)], answers[i%len(queries)]); err != nil {
					return err
				}
				answered.Add(1)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	b.report.state(fmt.Sprintf("%d clients during STRUCTURE", crowdClients),
		fmt.Sprintf("%d answers in %s, across %d new versions; no error, and none wrong", answered.Load(), spellTime(time.Since(started)), versions.Load()))
	return nil
}
