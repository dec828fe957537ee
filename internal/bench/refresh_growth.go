package bench

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// refreshesPerVacuum keeps the disk from filling with old versions.
const refreshesPerVacuum = 64

const dropTripIndex = "DROP INDEX by_trip"

// measureGrowth starts from no rows, and has the trips arrive in order of time, with an index that is kept up all along.
func (b *bench) measureGrowth(ctx context.Context, fresh *server) error {
	waiting, folder := filepath.Join(b.scratch, "waiting"), filepath.Join(b.scratch, "grown")
	defer os.RemoveAll(waiting)
	defer os.RemoveAll(folder)
	if err := b.cutIntoArrivals(ctx, waiting, folder); err != nil {
		return err
	}
	grown, _, err := b.structureFolder(ctx, folder)
	defer grown.stop()
	if err != nil {
		return err
	}
	for _, s := range []*server{grown, fresh} {
		if _, err := s.timeOnce(ctx, tripIndex); err != nil {
			return err
		}
	}
	b.report.doing("adding the trips in %d refreshes", b.Refreshes)
	times, written := make([]time.Duration, b.Refreshes), map[string]int64{}
	for i := range times {
		if err := moveFiles(filepath.Join(waiting, fmt.Sprint("arrival=", i)), folder, fmt.Sprintf("%06d-", i)); err != nil {
			return err
		}
		if times[i], err = grown.timeOnce(ctx, "REFRESH DATASET trips"); err == nil && (len(times)-1-i)%refreshesPerVacuum == 0 {
			err = grown.vacuum(ctx, written)
		}
		if err != nil {
			return err
		}
	}
	if err := b.judgeWritten(ctx, grown, times, written); err != nil {
		return err
	}
	return b.judgeGrownQueries(ctx, grown, fresh)
}

// cutIntoArrivals writes a folder for each under waiting, and in the dataset's folder a file of no rows, which gives the columns.
func (b *bench) cutIntoArrivals(ctx context.Context, waiting, folder string) error {
	first := filepath.Join(folder, "month=2025-01")
	if err := os.MkdirAll(first, 0o777); err != nil {
		return err
	}
	if _, err := b.copyTrips(ctx, "SELECT * EXCLUDE (month) FROM trips LIMIT 0", filepath.Join(first, "empty.parquet"), ""); err != nil {
		return err
	}
	arrivals := fmt.Sprintf("SELECT *, date_diff('second', TIMESTAMP '2025-01-01', pickup_at) * %d // %d AS arrival FROM trips", b.Refreshes, yearSeconds)
	_, err := b.copyTrips(ctx, arrivals, waiting, ", PARTITION_BY (arrival, month)")
	return err
}

// moveFiles moves those of each month's folder, and starts their names with a prefix.
func moveFiles(from, to, prefix string) error {
	files, err := fs.Glob(os.DirFS(from), "*/*")
	for _, file := range files {
		month := filepath.Join(to, filepath.Dir(file))
		err = errors.Join(err, os.MkdirAll(month, 0o777), os.Rename(filepath.Join(from, file), filepath.Join(month, prefix+filepath.Base(file))))
	}
	return err
}

// vacuum first notes the size of every file in the store.
func (s *server) vacuum(ctx context.Context, sizes map[string]int64) error {
	err := filepath.WalkDir(filepath.Join(s.data, "store"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sizes[path] = info.Size()
		}
		return err
	})
	if err == nil {
		_, err = s.timeOnce(ctx, "VACUUM DATASET trips RETAIN '0 seconds'")
	}
	return err
}

func (b *bench) judgeWritten(ctx context.Context, grown *server, times []time.Duration, written map[string]int64) error {
	files, err := grown.layoutFiles(ctx)
	var all, layouts int64
	var took time.Duration
	for _, file := range files {
		layouts += written[file]
	}
	for _, size := range written {
		all += size
	}
	for _, t := range times {
		took += t
	}
	ratio := float64(all) / float64(layouts)
	b.report.state(fmt.Sprintf("%d refreshes", len(times)), fmt.Sprintf("%s in all; the median %s, the longest %s", spellTime(took), spellTime(median(times)), spellTime(slices.Max(times))))
	b.report.judge("  bytes that they stored", fmt.Sprintf("%s, %.1f x the final layouts' %d files", spellBytes(all), ratio, len(files)),
		fmt.Sprintf("at most %d x", maxTimesWritten), ratio <= maxTimesWritten)
	return err
}

// judgeGrownQueries times the lookups a second time, with no index.
func (b *bench) judgeGrownQueries(ctx context.Context, grown, fresh *server) error {
	queries, err := readQueries()
	if err != nil {
		return err
	}
	b.report.doing("timing the queries after the refreshes, and after STRUCTURE")
	_, answers, err := b.askDuckDB(ctx, queries, 0)
	if err != nil {
		return err
	}
	judge := func(class, label string) error {
		var timings []timing
		for i, q := range queries {
			if q.class != class {
				continue
			}
			t, err := timeByTurns(ctx, q, grown, fresh)
			if err = errors.Join(err, checkAnswer(ctx, fresh.PgConn(), q, answers[i]), checkAnswer(ctx, grown.PgConn(), q, answers[i])); err == nil {
				t.cells, err = grown.lastCells(ctx)
			}
			if timings = append(timings, t); err != nil {
				return err
			}
		}
		ratio := 1 / geometricMean(timings, class, timing.speedUp)
		b.report.judge("class "+class+label+", after the refreshes", fmt.Sprintf("%.2f x as long as after STRUCTURE", ratio), fmt.Sprintf("at most %d x", maxTimesFresh), ratio <= maxTimesFresh)
		for _, t := range timings {
			b.report.state("  "+t.name, fmt.Sprintf("%s against %s; %s", spellTime(t.weft), spellTime(t.peer), t.cells))
		}
		return nil
	}
	for _, class := range classes {
		if err := judge(class.name, ""); err != nil {
			return err
		}
	}
	for _, s := range []*server{grown, fresh} {
		if _, err := s.timeOnce(ctx, dropTripIndex); err != nil {
			return err
		}
	}
	return judge("lookup", " with no index")
}
