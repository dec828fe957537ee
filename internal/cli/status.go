package cli

import (
	"cmp"
	"io"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/weftdb/weft/pgwire"
)

const progressSteps = 1000

// statusLine shares standard error between a progress bar and messages, from any goroutine.
// A failure to draw is no reason to fail a statement.
type statusLine struct {
	w io.Writer

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

func (s *statusLine) progress(phase string, fraction float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bar == nil {
		s.bar = progressbar.NewOptions(progressSteps, progressbar.OptionSetWriter(s.w),
			progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true))
	}
	// A bar that has once been full stays so, and another phase may follow.
	_ = s.bar.Set(min(int(fraction*progressSteps), progressSteps-1))
	s.bar.Describe(phase)
}

func (s *statusLine) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bar != nil {
		_ = s.bar.Clear()
		s.bar = nil
	}
}

func (s *statusLine) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bar != nil {
		_ = s.bar.Clear()
	}
	return s.w.Write(p)
}

func (s *statusLine) notice(n pgwire.Notice) {
	_, _ = io.WriteString(s, formatMessage(cmp.Or(n.Severity, "NOTICE"), n.Message, "", n.Detail, n.Hint))
}
