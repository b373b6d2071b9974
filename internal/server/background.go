package server

import (
	"errors"
	"runtime"
	"time"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Background expiry and eviction take at most a quarter of one core.
const (
	tick        = 100 * time.Millisecond
	sweepBudget = tick / 4
)

var errIdle = errors.New("idle for longer than timeout")

// A sweeper deletes expired keys that nobody asks for, repacks quiet bitmaps, and
// finishes evictions that commands have left.
type sweeper struct {
	*Server
	tx    *keyspace.Locker
	shard int
}

func (s *sweeper) sweep() {
	if s.cluster != nil && s.cluster.Refusal() != nil {
		return
	}
	var spent time.Duration
	for idle := 0; idle < s.store.Shards && spent < sweepBudget && s.paused() == dispatch.NotPaused; {
		start := time.Now()
		s.shard = (s.shard + 1) % s.store.Shards
		if idle++; s.tx.Sweep(s.shard) || s.store.Overfull() && s.tx.Leads() && s.tx.Evict() {
			took := time.Since(start)
			idle, spent = 0, spent+took
			s.latency.Add("expire-cycle", took, s.settings.Get().LatencyMonitorThreshold)
			runtime.Gosched()
		}
	}
	s.info.CountSweep(spent, spent >= sweepBudget)
	s.tracker.Broadcast()
}

// checkClients enforces the limits that depend on time, and samples the rates of INFO.
func (s *Server) checkClients() {
	now, timeout := time.Now(), time.Duration(s.settings.Get().Timeout)*time.Second
	s.coarseNow.Store(now.Unix())
	s.clients.ShedUnreadReplies(s.store.Budget)
	for _, c := range s.allClients() {
		c.outbox.CheckSoftLimit(now)
		if state := c.published(); timeout > 0 && c.idle() > timeout && state.Peer == clients.NoPeer && !state.Monitor && !state.Waiting && !c.Subscribed() && !c.outbox.Busy() {
			c.Kill(errIdle)
		}
	}
	s.info.Sample()
}
