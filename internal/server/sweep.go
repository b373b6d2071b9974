package server

import (
	"context"
	"runtime"
	"time"
)

// Background expiry takes at most a quarter of one core.
const (
	sweepInterval = 100 * time.Millisecond
	sweepBudget   = sweepInterval / 4
)

// sweep deletes expired keys that nobody asks for, and repacks quiet bitmaps.
func (s *Server) sweep(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	tx, shard := s.store.NewTx(), 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var spent time.Duration
		for idle := 0; idle < s.store.Shards && spent < sweepBudget; shard = (shard + 1) % s.store.Shards {
			start := time.Now()
			if idle++; tx.Sweep(shard) {
				idle, spent = 0, spent+time.Since(start)
				runtime.Gosched()
			}
		}
	}
}
