package admission

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/weftdb/weft/internal/errs"
)

func TestLargeScansTakeTurnsAndSmallOnesDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, finish := New(1000), make(chan struct{})
		for range 10 {
			go a.Run(t.Context(), 5000, true, func() error { <-finish; return nil }) //nolint:errcheck // It cannot fail.
		}
		if synctest.Wait(); a.running.Load() != leastAtOnce {
			t.Errorf("%d large scans are running", a.running.Load())
		}
		ran := false
		if err := a.Run(t.Context(), 9, true, func() error { ran = true; return nil }); err != nil || !ran {
			t.Errorf("a small scan did not run: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), retryPause)
		defer cancel()
		if err := a.Run(ctx, 5000, true, func() error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a scan that waited past its timeout gave %v", err)
		}
		close(finish)
		if synctest.Wait(); a.started.Load() != 11 {
			t.Errorf("%d scans ran in all", a.started.Load())
		}
	})
}

func TestAQueryIsRetriedOnlyIfOthersMayHaveTakenItsMemory(t *testing.T) {
	for _, c := range []struct {
		others     int64
		repeatable bool
		code       string
		attempts   int
	}{{0, true, errs.OutOfMemory, 1}, {1, true, errs.OutOfMemory, 1 + mostRetries}, {1, false, errs.OutOfMemory, 1}, {1, true, errs.DivisionByZero, 1}} {
		synctest.Test(t, func(t *testing.T) {
			a, attempts := New(1000), 0
			a.running.Add(c.others)
			err := a.Run(t.Context(), 0, c.repeatable, func() error { attempts++; return errs.New(c.code, "it failed") })
			if attempts != c.attempts || !errs.Has(err, c.code) {
				t.Errorf("%+v: %d attempts gave %v", c, attempts, err)
			}
		})
	}
}
