package main

import (
	"regexp"
	"strings"
	"testing"
)

const ellipsis = "…"

var (
	rowCount = regexp.MustCompile(`^\(\d+ rows?\)$`)
	spaces   = regexp.MustCompile(`\s+`)
	rules    = regexp.MustCompile(`--+`)
	failure  = regexp.MustCompile(`(?m)^(ERROR:|FATAL:|invalid command|\\\w+:)`)
	notice   = regexp.MustCompile(`(?m)^NOTICE:.*\n((DETAIL|HINT):.*\n)*`)
)

// significantLines leaves out what depends on the widths of psql's columns.
func significantLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(rules.ReplaceAllString(spaces.ReplaceAllString(line, " "), "--"))
		if line != "" && !rowCount.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// shows reports whether a page's output block stands for what psql printed. No ellipsis stands for an error.
func shows(shown, printed string) bool {
	if !strings.Contains(shown, "NOTICE:") {
		printed = notice.ReplaceAllString(printed, "")
	}
	var pattern strings.Builder
	for _, line := range significantLines(shown) {
		if line == ellipsis {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), ellipsis, ".*") + `\n`)
		}
	}
	return len(failure.FindAllString(shown, -1)) == len(failure.FindAllString(printed, -1)) &&
		regexp.MustCompile(`^`+pattern.String()+`$`).MatchString(strings.Join(append(significantLines(printed), ""), "\n"))
}

func TestManualOutputIsComparedStrictly(t *testing.T) {
	const table = "NOTICE:  slow\nHINT:  Wait.\n town | n  \n------+----\n a    | 12\n b    |  3\n(2 rows)\n\n"
	for _, c := range []struct {
		shown, printed string
		want           bool
	}{
		{"town | n\n---+---\na | 12\nb | 3\n", table, true},
		{"town | n\n---+---\na | 12\nb | 4\n", table, false},
		{"town | n\n---+---\na | 12\n", table, false},
		{"…\na | …\n…\n", table, true},
		{"…\nc | …\n…\n", table, false},
		{"NOTICE:  slow\n…\n", table, true},
		{"NOTICE:  quick\n…\n", table, false},
		{"…\n", table + "ERROR:  no\n", false},
		{"…\n", "invalid command \\y\n", false},
		{"…\nERROR:  no\n", table + "ERROR:  no\n", true},
		{"ERROR:  no\n", "", false},
	} {
		if shows(c.shown, c.printed) != c.want {
			t.Errorf("shows(%q, %q) is not %v", c.shown, c.printed, c.want)
		}
	}
}
