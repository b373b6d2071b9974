package server

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// Background expiry and eviction take at most a quarter of one core.
const (
	tick        = 100 * time.Millisecond
	sweepBudget = tick / 4
)

var (
	errIdle   = errors.New("idle for longer than timeout")
	errUnread = fmt.Errorf("%w, and it has more unread replies than any other client", memory.ErrFull)
)

// A sweeper deletes expired keys that nobody asks for, repacks quiet bitmaps, and
// finishes evictions that commands have left.
type sweeper struct {
	*Server
	tx    *keyspace.Locker
	shard int
}

func (s *sweeper) sweep() {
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
	s.tracker.Broadcast()
}

// checkClients enforces the limits that depend on time, and samples the rates of INFO.
func (s *Server) checkClients() {
	now, timeout := time.Now(), time.Duration(s.settings.Get().Timeout)*time.Second
	s.coarseNow.Store(now.Unix())
	all := s.allClients()
	s.shedUnreadReplies(all)
	for _, c := range all {
		c.outbox.CheckSoftLimit(now)
		if state := c.published(); timeout > 0 && c.idle() > timeout && state.Peer == clients.NoPeer && !state.Monitor && !state.Waiting && !c.Subscribed() && !c.outbox.Busy() {
			c.Kill(errIdle)
		}
	}
	s.info.Sample()
}

// shedUnreadReplies closes the client with the most, if they keep everyone's writes out.
func (s *Server) shedUnreadReplies(all []*client) {
	const (
		shortShare  = 8 // of the machine: with less room than this, memory is short
		unreadShare = 8 // unread replies are the cause once they take more than this
	)
	budget := s.store.Budget
	if budget.Room(memory.Loan) > budget.Machine()/shortShare {
		return
	}
	var worst *client
	sum, most := 0, 0
	for _, c := range all {
		_, size, _ := c.outbox.Backlog()
		if sum += size; size > most {
			worst, most = c, size
		}
	}
	if int64(sum) > budget.Machine()/unreadShare {
		worst.Kill(errUnread)
	}
}
