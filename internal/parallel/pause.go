package parallel

import (
	"context"
	"time"
)

// Pause waits for a time. If ctx ends first, it returns the cause of that.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
