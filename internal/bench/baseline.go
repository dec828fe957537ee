package bench

import (
	"context"
	"fmt"
	"time"
)

const (
	maxTimesBaseline = 1.1
	// baselineRuns is large, since a few milliseconds vary by more than the margin.
	baselineRuns = 41
)

// measureBaseline times each query on this build and on another, by turns.
func (b *bench) measureBaseline(ctx context.Context) error {
	if b.Baseline == "" {
		return nil
	}
	queries, err := readQueries()
	if err != nil {
		return err
	}
	other := *b
	other.Weft, other.server, other.clauses = b.Baseline, nil, ""
	defer other.stopServer()
	for _, each := range []*bench{&other, b} {
		if err := each.needStructure(ctx, partitionBy+" "+summarizeBy); err != nil {
			return err
		}
	}
	b.report.doing("timing the queries against %s", b.Baseline)
	timings := make([]timing, len(queries))
	for i, q := range queries {
		if timings[i], err = timeByTurns(ctx, q, b.server, other.server); err != nil {
			return err
		}
	}
	for _, class := range classes {
		ratio := 1 / geometricMean(timings, class.name, timing.speedUp)
		b.report.judge("class "+class.name+", against the baseline", fmt.Sprintf("%.2f x as long", ratio), fmt.Sprintf("at most %g x", maxTimesBaseline), ratio <= maxTimesBaseline)
		for _, t := range timings {
			if t.class == class.name {
				b.report.state("  "+t.name, fmt.Sprintf("%.2f ms against %.2f ms", t.weft.Seconds()*1e3, t.peer.Seconds()*1e3))
			}
		}
	}
	return nil
}

// timeByTurns has a slow spell of the machine hit both servers.
func timeByTurns(ctx context.Context, q query, measured, peer *server) (timing, error) {
	var times [2][]time.Duration
	for range baselineRuns {
		for i, s := range []*server{measured, peer} {
			took, err := s.timeOnce(ctx, q.text)
			if err != nil {
				return timing{}, err
			}
			times[i] = append(times[i], took)
		}
	}
	return timing{query: q, weft: median(times[0]), peer: median(times[1])}, nil
}
