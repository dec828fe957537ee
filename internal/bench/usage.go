package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// peakMemory adds up each process's highest resident size, which is never less than the peak of
// their sum. It gives 0 on a system that does not tell.
func peakMemory(pids []int) (total int64) {
	for _, pid := range pids {
		total += memoryOf(pid, "VmHWM")
	}
	return total
}

// memoryOf reads a figure of a process's status in bytes, or gives 0.
func memoryOf(pid int, name string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), name+":")
	var kB int64
	_, _ = fmt.Sscan(figure, &kB)
	return kB << 10
}

// cpuTime is a process's so far, or 0 on a system that does not tell.
func cpuTime(pid int) (total time.Duration) {
	// Linux counts in hundredths of a second, in the 12th and 13th fields after the name.
	const tick, first = 10 * time.Millisecond, 11
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), ") ")
	for i, field := range strings.Fields(rest) {
		if ticks, _ := strconv.Atoi(field); i == first || i == first+1 {
			total += time.Duration(ticks) * tick
		}
	}
	return total
}
