package bench

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// The targets.
const (
	maxTimesTwoLayouts = 3
	minTimesOneThread  = 1.8
	maxTimesUnforced   = 1.4
	// These are for ten times the rows.
	maxTimeGrowth, maxMemoryGrowth = 12, 1.3
)

// recipe is one way to run STRUCTURE.
type recipe struct {
	clauses string
	flags   []string
}

// timeRecipes takes turns, and returns each recipe's median time and highest peak of memory.
func (b *bench) timeRecipes(ctx context.Context, recipes ...recipe) (medians []time.Duration, peaks []int64, err error) {
	times, peaks := make([][]time.Duration, len(recipes)), make([]int64, len(recipes))
	for range b.Runs {
		for i, r := range recipes {
			took, peak, err := b.structure(ctx, r.clauses, r.flags...)
			if err != nil {
				return nil, nil, err
			}
			times[i], peaks[i] = append(times[i], took), max(peaks[i], peak)
		}
	}
	for _, each := range times {
		medians = append(medians, median(each))
	}
	return medians, peaks, nil
}

// judgeTimes compares one way to structure with another.
func (b *bench) judgeTimes(measure string, took, other time.Duration, most float64) {
	ratio := took.Seconds() / other.Seconds()
	b.report.judge(measure, fmt.Sprintf("%s, %.2f x the %s", spellTime(took), ratio, spellTime(other)), fmt.Sprintf("at most %g x", most), ratio <= most)
}

// measureScaling changes one thing at a time from two layouts on two threads.
func (b *bench) measureScaling(ctx context.Context) error {
	two := []string{"--threads", "2"}
	took, _, err := b.timeRecipes(ctx,
		recipe{partitionBy, two},
		recipe{partitionBy + ", driver_id", two},
		recipe{partitionBy, slices.Concat(two, b.forcingScatter())},
		recipe{partitionBy, []string{"--threads", "1"}})
	if b.stopServer(); err != nil {
		return err
	}
	b.judgeTimes("six layouts, against two", took[1], took[0], maxTimesTwoLayouts)
	b.judgeTimes("with the scatter forced, against without", took[2], took[0], maxTimesUnforced)
	speedUp := took[3].Seconds() / took[0].Seconds()
	b.report.judge("two threads, against one", fmt.Sprintf("%.2f x as fast as %s", speedUp, spellTime(took[3])),
		fmt.Sprintf("at least %g x", minTimesOneThread), speedUp >= minTimesOneThread)
	return nil
}

// measureLargerJob structures both sizes in little memory.
func (b *bench) measureLargerJob(ctx context.Context) error {
	if b.LargerRows == 0 {
		return nil
	}
	tight := recipe{partitionBy, []string{"--memory-limit", smallMemory}}
	small, smallPeak, err := b.timeRecipes(ctx, tight)
	if err != nil {
		return err
	}
	larger, err := b.larger(ctx)
	if err != nil {
		return err
	}
	defer larger.stopServer()
	larger.Runs = 1
	large, largePeak, err := larger.timeRecipes(ctx, tight)
	if err != nil {
		return err
	}
	measure := fmt.Sprintf("%d trips with --memory-limit %s, once", b.LargerRows, smallMemory)
	b.judgeTimes(measure+": time", large[0], small[0], maxTimeGrowth*float64(b.LargerRows)/float64(10*b.Rows))
	if ratio := float64(largePeak[0]) / float64(smallPeak[0]); smallPeak[0] > 0 {
		b.report.judge(measure+": peak memory", fmt.Sprintf("%s, %.2f x the %s", spellBytes(largePeak[0]), ratio, spellBytes(smallPeak[0])),
			fmt.Sprintf("at most %g x", maxMemoryGrowth), ratio <= maxMemoryGrowth)
	}
	return nil
}

// larger is a bench of the second size. The caller stops its server.
func (b *bench) larger(ctx context.Context) (*bench, error) {
	b.stopServer()
	larger := *b
	larger.Rows = b.LargerRows
	return &larger, larger.makeTrips(ctx)
}
