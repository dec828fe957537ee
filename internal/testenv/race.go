package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

// racing reports whether this binary has the race detector.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Run is m.Run for tests that start processes of Weft's. Under the race detector, a race in any of those fails the run.
// Its report would otherwise be lost, since a child's output is seldom read and most children are killed.
func Run(m *testing.M) (status int) {
	if !racing() {
		return m.Run()
	}
	dir := must.Value(os.MkdirTemp("", "weft-races-"))
	defer os.RemoveAll(dir)
	// This process has read its own options by now. A child would also sleep for a second as it exits.
	must.Succeed(os.Setenv("GORACE", fmt.Sprintf(`%s atexit_sleep_ms=0 log_path="%s/report"`, os.Getenv("GORACE"), dir)))
	status = m.Run()
	for _, entry := range must.Value(os.ReadDir(dir)) {
		fmt.Printf("FAIL: the race detector left a report in a child process:\n%s", must.Value(os.ReadFile(filepath.Join(dir, entry.Name()))))
		status = 1
	}
	return status
}
