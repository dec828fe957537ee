package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/types"
)

// The targets.
const (
	maxRefreshShare = 0.05
	minKeptShare    = 0.8
	maxTimesFresh   = 2
	maxTimesWritten = 10
)

const yearSeconds = 365 * 86400

// measureRefresh compares a dataset that has grown with one that was structured at once, and then adds to that.
func (b *bench) measureRefresh(ctx context.Context) error {
	b.stopServer()
	folder := filepath.Join(b.scratch, "fresh")
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, os.DirFS(b.trips)); err != nil {
		return err
	}
	b.report.doing("timing STRUCTURE of %d trips, to compare REFRESH with", b.Rows)
	fresh, structuring, err := b.structureFolder(ctx, folder)
	defer fresh.stop()
	if err == nil {
		err = b.measureGrowth(ctx, fresh)
	}
	if err == nil {
		err = b.measureSmallAddition(ctx, fresh, folder, structuring)
	}
	if err == nil {
		err = b.measureLargeAddition(ctx, fresh, folder, structuring)
	}
	return err
}

// structureFolder starts a server, which the caller stops even after an error.
func (b *bench) structureFolder(ctx context.Context, folder string) (s *server, took time.Duration, err error) {
	if s, err = b.startServer(ctx, "--allow", folder); err == nil {
		took, err = s.timeOnce(ctx, fmt.Sprintf("STRUCTURE DATASET trips FROM %s %s %s", types.QuoteText(folder), partitionBy, summarizeBy))
	}
	return s, took, err
}

// copyTrips writes the result of a query of the view trips.
func (b *bench) copyTrips(ctx context.Context, query, to, options string) (rows int64, err error) {
	err = b.withDuckDB(func(conn *duck.Conn) (err error) {
		rows, err = conn.Exec(ctx, fmt.Sprintf("COPY (WITH trips AS (FROM read_parquet(%s, hive_partitioning = true)) %s) TO %s (FORMAT parquet, COMPRESSION zstd%s)",
			types.QuoteText(filepath.Join(b.trips, "*", "*.parquet")), query, types.QuoteText(to), options))
		return err
	})
	return rows, err
}

// addNextYear adds a share of the trips again, as the start of the next year, and times the REFRESH.
func (b *bench) addNextYear(ctx context.Context, s *server, folder string, share float64) (time.Duration, error) {
	added, err := b.copyTrips(ctx, fmt.Sprintf(`SELECT * REPLACE (trip_id + (1::BIGINT << 40) AS trip_id, pickup_at + INTERVAL 1 YEAR AS pickup_at,
		dropoff_at + INTERVAL 1 YEAR AS dropoff_at, strftime(pickup_at + INTERVAL 1 YEAR, '%%Y-%%m') AS month)
		FROM trips WHERE pickup_at < TIMESTAMP '2025-01-01' + to_seconds(%.0f)`, share*yearSeconds), folder, ", PARTITION_BY (month), APPEND")
	if err != nil {
		return 0, err
	}
	took, err := s.timeOnce(ctx, "REFRESH DATASET trips")
	if err != nil {
		return 0, err
	}
	var rows int64
	if err = s.QueryRow(ctx, "SELECT count(DISTINCT trip_id) FROM trips").Scan(&rows); err == nil && (rows != b.Rows+added || added == 0) {
		err = fmt.Errorf("REFRESH left %d trips, after %d were added to %d", rows, added, b.Rows)
	}
	return took, err
}

func (b *bench) measureSmallAddition(ctx context.Context, s *server, folder string, structuring time.Duration) (err error) {
	b.report.doing("timing REFRESH with 1%% more trips")
	times := make([]time.Duration, b.Runs)
	for i := range times {
		if times[i], err = b.addNextYear(ctx, s, folder, 0.01); err != nil {
			return err
		}
		if err := os.RemoveAll(filepath.Join(folder, "month=2026-01")); err != nil {
			return err
		}
		if _, err := s.timeOnce(ctx, "REFRESH DATASET trips WITH (missing = 'drop')"); err != nil {
			return err
		}
	}
	share := median(times).Seconds() / structuring.Seconds()
	b.report.judge("REFRESH of 1% more", fmt.Sprintf("%s, %.1f%% of STRUCTURE's %s", spellTime(median(times)), 100*share, spellTime(structuring)),
		fmt.Sprintf("at most %g%%", 100*maxRefreshShare), share <= maxRefreshShare)
	return nil
}

func (b *bench) measureLargeAddition(ctx context.Context, s *server, folder string, structuring time.Duration) error {
	b.report.doing("timing REFRESH with a sixth more trips")
	before, err := s.layoutFiles(ctx)
	if err != nil {
		return err
	}
	took, err := b.addNextYear(ctx, s, folder, 1.0/6)
	if err != nil {
		return err
	}
	after, err := s.layoutFiles(ctx)
	kept := slices.DeleteFunc(after, func(file string) bool { return !slices.Contains(before, file) })
	share := float64(len(kept)) / float64(len(before))
	b.report.state("REFRESH of a sixth more", fmt.Sprintf("%s, %.1f%% of STRUCTURE's", spellTime(took), 100*took.Seconds()/structuring.Seconds()))
	b.report.judge("  old files kept", fmt.Sprintf("%d of %d", len(kept), len(before)), fmt.Sprintf("at least %g%%", 100*minKeptShare), share >= minKeptShare)
	return err
}

func (s *server) layoutFiles(ctx context.Context) ([]string, error) {
	rows, _ := s.Query(ctx, "SELECT DISTINCT file FROM dataset_cells('trips')")
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
