package containers

import (
	"context"
	"time"
)

// RemoveAbandonedNow lets a test skip the wait.
func (e *Engine) RemoveAbandonedNow(ctx context.Context) {
	e.removeAbandoned(ctx, time.Now().Add(time.Minute))
}
