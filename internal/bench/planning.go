package bench

import (
	"context"
	"fmt"
	"path/filepath"
	"time"
)

const (
	maxPlanningTime  = 100 * time.Millisecond
	maxPlanningBytes = 1e9
)

// inWindow holds for steps 3 to 7 of the generated partition that starts at from, and 0 to 5 of the next.
func inWindow(from time.Time) string {
	return fmt.Sprintf("at >= '%s' AND at < '%s'", from.Add(20*time.Minute).Format(time.DateTime), from.Add(100*time.Minute).Format(time.DateTime))
}

// measurePlanning times EXPLAIN of selective queries on a dataset of very many partitions.
func (b *bench) measurePlanning(ctx context.Context) (err error) {
	b.stopServer()
	b.report.doing("generating a store of %d partitions", b.Partitions)
	dir := filepath.Join(b.scratch, "vast")
	from, err := b.generateStore(ctx, dir)
	if err != nil {
		return err
	}
	if b.server, err = b.startServer(ctx, "--store", dir); err != nil {
		return err
	}
	defer b.stopServer()

	const steps, amounts, lastAmount = 11, 51, 6
	window := "FROM events WHERE " + inWindow(from)
	for _, c := range []struct {
		query
		want int
	}{
		{query{"planning", "a sum", "SELECT sum(amount) " + window}, amounts * stepRows},
		{query{"planning", "a scan", "SELECT count(DISTINCT 100 * id + amount) " + window}, steps},
		{query{"planning", "the latest row", "SELECT amount " + window + " ORDER BY at DESC LIMIT 1"}, lastAmount},
	} {
		took, err := b.server.timeWarm(ctx, "EXPLAIN "+c.text)
		if err != nil {
			return err
		}
		if err := checkAnswer(ctx, b.server.PgConn(), c.query, answer{Rows: [][]any{{fmt.Sprint(c.want)}}}); err != nil {
			return err
		}
		cells, err := b.server.lastCells(ctx)
		if err != nil {
			return err
		}
		b.report.judge(fmt.Sprintf("planning %s among %d partitions, warm", c.name, b.Partitions), spellTime(took)+"; "+cells,
			"under "+spellTime(maxPlanningTime), took < maxPlanningTime)
	}
	b.report.judgeMemory("peak memory of the server while planning", peakMemory([]int{b.server.process.PID()}), maxPlanningBytes)
	return nil
}
