package functions

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

const (
	chartWidth = 16
	barWidth   = 40
)

// sparkline draws the histogram of a number or time, and otherwise the counts of the commonest values.
func sparkline(t types.Type, s *summary.Summary) string {
	var counts []int64
	if summary.HasRanks(t) {
		// With no edges to show, the bars start at the least value and not at a round one.
		buckets := s.Buckets(t, 8*chartWidth).Counts
		for joined := range slices.Chunk(buckets, max(len(buckets)-1, 0)/chartWidth+1) {
			var rows int64
			for _, count := range joined {
				rows += count
			}
			counts = append(counts, rows)
		}
	} else {
		counts = slices.Sorted(slices.Values(s.Values.Counts))
		slices.Reverse(counts)
		counts = counts[:min(len(counts), chartWidth)]
	}
	heights := []rune(" ▁▂▃▄▅▆▇█")
	var line []rune
	for _, count := range counts {
		line = append(line, heights[scaled(count, slices.Max(counts), len(heights)-1)])
	}
	return string(line)
}

// bar draws a count against the largest, to an eighth of a character.
func bar(count, largest int64) string {
	eighths := scaled(count, largest, 8*barWidth)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// scaled is 0 only for a count of 0.
func scaled(count, largest int64, top int) int {
	if count == 0 {
		return 0
	}
	return max(1, int(float64(count)/float64(largest)*float64(top)+0.5))
}

// addBars appends to each row the bar of its count.
func addBars(rows [][]any, countAt int) [][]any {
	var largest int64
	for _, row := range rows {
		largest = max(largest, row[countAt].(int64))
	}
	for i, row := range rows {
		rows[i] = append(row, bar(row[countAt].(int64), largest))
	}
	return rows
}
