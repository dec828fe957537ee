package bench

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// report collects the lines of the final table.
type report struct {
	log   io.Writer
	lines []string
}

func (r *report) doing(format string, args ...any) {
	_, _ = fmt.Fprintf(r.log, format+"\n", args...)
}

// state adds a figure that has no target.
func (r *report) state(measure, result string) {
	r.lines = append(r.lines, measure+"\t"+result+"\t\t")
}

func (r *report) judge(measure, result, target string, met bool) {
	verdict := "MISS"
	if met {
		verdict = "pass"
	}
	r.lines = append(r.lines, strings.Join([]string{measure, result, target, verdict}, "\t"))
}

// judgeMemory takes a peak of 0 for one that the system does not tell.
func (r *report) judgeMemory(measure string, peak, limit int64) {
	if peak > 0 {
		r.judge(measure, spellBytes(peak), "under "+spellBytes(limit), peak < limit)
	} else {
		r.state(measure, "measured on Linux only")
	}
}

func (r *report) write(out io.Writer, title string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s\n\nMeasure\tResult\tTarget\t\n%s\n", title, strings.Join(r.lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func spellTime(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// spellBytes counts 10^6 bytes to the MB.
func spellBytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
