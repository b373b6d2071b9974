package server

import (
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

// A total is one of the running counts of INFO.
type total int

const (
	connections total = iota
	rejectedConnections
	commandsRun
	bytesIn
	bytesOut
	queryLimitHits
	outputLimitHits
	totalKinds
)

type totals [totalKinds]int64

func (t *totals) add(other totals, sign int64) {
	for i := range t {
		t[i] += sign * other[i]
	}
}

// counters holds what is not counted by the open connections themselves, which keep
// their own counts so that they share no cache line.
type counters struct {
	mu         sync.Mutex
	closed     totals
	sampled    totals
	sampledAt  time.Time
	perSecond  totals
	peakMemory int64
}

func (c *counters) add(t totals, sign int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed.add(t, sign)
}

func (c *counters) notePeak(used int64) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.peakMemory = max(c.peakMemory, used)
	return c.peakMemory
}

func (c *counters) sample(now totals, used int64) {
	c.notePeak(used)
	c.mu.Lock()
	defer c.mu.Unlock()
	if elapsed := time.Since(c.sampledAt); elapsed >= time.Second {
		for i := range now {
			c.perSecond[i] = int64(float64(max(now[i]-c.sampled[i], 0)) / elapsed.Seconds())
		}
		c.sampled, c.sampledAt = now, time.Now()
	}
}

func (c *counters) rates() totals {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.perSecond
}

func (s *Server) totals() totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counters.mu.Lock()
	sum := s.counters.closed
	s.counters.mu.Unlock()
	for _, c := range s.clients {
		sum.add(c.totals(), 1)
	}
	return sum
}

func (c *client) totals() totals {
	state := c.published()
	return totals{connections: 1, commandsRun: state.commands, bytesIn: state.bytesIn, bytesOut: c.outbox.Sent()}
}

// resetStats is CONFIG RESETSTAT.
func (s *Server) resetStats(c *command.Call) {
	clientOf(c).publish()
	s.counters.add(s.totals(), -1)
	for _, entry := range s.table.Entries() {
		entry.ResetStats()
	}
	s.table.ResetErrors()
	s.replication.ResetStats()
	s.scripts.ResetStats()
	s.users.ResetStats()
	c.Tx.Databases().ResetStats()
}
