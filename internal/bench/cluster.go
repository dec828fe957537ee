package bench

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/types"
)

const (
	maxTimesLocal, leastTimesOne = 1.5, 1.6
	// Holding this much of a row at once, a task is about a seventh of the trips, which forces the scatter.
	heldRowBytes = 25
)

// clusterRun is one STRUCTURE.
type clusterRun struct {
	took, scatter, gather time.Duration
	// These are the CPU times of the services.
	seaweed, temporal time.Duration
}

func (b *bench) forcingScatter() []string {
	return []string{"--gather-bytes", strconv.FormatInt(heldRowBytes*b.Rows, 10)}
}

// measureCluster takes turns between a local run and runs on one-thread executors, with the source and the store on S3.
func (b *bench) measureCluster(ctx context.Context) error {
	program, err := exec.LookPath("temporal")
	if err != nil {
		return fmt.Errorf("put Temporal's command line on PATH, or leave this section out with --only: %w", err)
	}
	temporal, err := services.StartTemporal(ctx, program, false)
	if err != nil {
		return err
	}
	defer temporal.Stop()
	defer b.stopServer()
	forced := b.forcingScatter()
	// runs is indexed by the number of remote executors.
	var runs [3][]clusterRun
	for range b.Runs {
		took, _, err := b.structure(ctx, partitionBy, append([]string{"--threads", "2"}, forced...)...)
		if err != nil {
			return err
		}
		runs[0] = append(runs[0], clusterRun{took: took})
		for _, executors := range []int{2, 1} {
			run, err := b.structureRemotely(ctx, temporal, executors, forced)
			if err != nil {
				return err
			}
			runs[executors] = append(runs[executors], run)
		}
	}
	var middle [3]clusterRun
	for i := range runs {
		slices.SortFunc(runs[i], func(a, b clusterRun) int { return int(a.took - b.took) })
		middle[i] = runs[i][len(runs[i])/2]
	}
	b.reportCluster(middle[0], middle[1], middle[2])
	return nil
}

func (b *bench) reportCluster(local, one, two clusterRun) {
	services := func(r clusterRun) string {
		return fmt.Sprintf("%s; CPU of SeaweedFS %.1f s, of Temporal %.1f s", spellTime(r.took), r.seaweed.Seconds(), r.temporal.Seconds())
	}
	b.report.state("STRUCTURE with the scatter forced, local, 2 threads", spellTime(local.took))
	b.report.state("  on S3, one executor of 1 thread", services(one))
	b.report.state("  on S3, two executors of 1 thread", services(two))
	timesLocal, timesOne := two.took.Seconds()/local.took.Seconds(), one.took.Seconds()/two.took.Seconds()
	b.report.judge("two executors, against the local run", fmt.Sprintf("%.2f x as long", timesLocal), fmt.Sprintf("at most %g x", maxTimesLocal), timesLocal <= maxTimesLocal)
	b.report.judge("two executors, against one", fmt.Sprintf("%.2f x as fast", timesOne), fmt.Sprintf("at least %g x", leastTimesOne), timesOne >= leastTimesOne)
	b.report.state("rows a second on one thread, for both layouts",
		fmt.Sprintf("scatter %.0f, gather %.0f", float64(b.Rows)/one.scatter.Seconds(), float64(b.Rows)/one.gather.Seconds()))
}

func (b *bench) structureRemotely(ctx context.Context, temporal *services.Temporal, executors int, flags []string) (run clusterRun, err error) {
	b.report.doing("timing STRUCTURE of %d trips on S3, with %d executors", b.Rows, executors)
	store := newStoreOnS3()
	flags = append([]string{"--temporal", temporal.Address, "--temporal-namespace", temporal.Namespace}, flags...)
	if err := b.serveFromS3(ctx, b.bucket.Endpoint, store, flags...); err != nil {
		return run, err
	}
	for range executors {
		command := exec.CommandContext(ctx, b.Weft, append([]string{"executor", "--store", store, "--threads", "1"}, flags...)...)
		command.Env = environment(b.bucket.Admin.Environment(b.bucket.Endpoint))
		process, err := services.Start(command, b.scratch)
		if err != nil {
			return run, err
		}
		defer process.Stop()
	}
	if err := b.server.awaitExecutors(ctx, executors); err != nil {
		return run, err
	}
	run.seaweed, run.temporal = -cpuTime(b.bucket.PID()), -cpuTime(temporal.PID())
	if run.took, err = b.server.timeOnce(ctx, "STRUCTURE DATASET trips FROM "+types.QuoteText(tripsOnS3)+" "+partitionBy); err != nil {
		return run, err
	}
	run.seaweed, run.temporal = run.seaweed+cpuTime(b.bucket.PID()), run.temporal+cpuTime(temporal.PID())
	at := b.server.phases
	run.scatter, run.gather = at["gather"].Sub(at["scatter"]), at["merge"].Sub(at["gather"])

	var whole int
	err = b.server.QueryRow(ctx, "SELECT count(*) FROM (SELECT 1 FROM dataset_cells('trips') GROUP BY layout HAVING sum(row_count) = $1) l", b.Rows).Scan(&whole)
	if err == nil && whole != 2 {
		err = fmt.Errorf("only %d layouts have all the rows", whole)
	}
	return run, err
}

func (s *server) awaitExecutors(ctx context.Context, wanted int) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for running := 0; running < wanted; time.Sleep(100 * time.Millisecond) {
		if err := s.QueryRow(ctx, "SELECT count(*) FROM weft_executors WHERE remote").Scan(&running); err != nil {
			return fmt.Errorf("%d of %d executors started: %w", running, wanted, err)
		}
	}
	return nil
}
