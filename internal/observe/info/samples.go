package info

import (
	"sync"
	"time"
)

// recentSeconds is for how long a client's large buffer shows.
const recentSeconds = 8

// samples are the figures that must be followed over time.
type samples struct {
	mu sync.Mutex
	sampled
}

type sampled struct {
	peakMemory int64
	peakTime   time.Time

	at time.Time
	// These are of replication, received and then sent.
	traffic, trafficPerSecond [2]int64
	// These are the largest buffers of any client in each of the last seconds.
	inputs, outputs [recentSeconds]int

	sweeping  time.Duration
	sweepsCut int64
}

// update returns the figures after a change.
func (s *samples) update(change func(*sampled)) sampled {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.sampled)
	return s.sampled
}

// Sample keeps the rates and the peaks up to date. Call it a few times a second.
func (s *Source) Sample() {
	s.Clients.Sample()
	now := s.notePeak(s.Store.Budget.Used())
	elapsed := time.Since(now.at)
	if elapsed < time.Second {
		return
	}
	var input, output int
	for _, c := range s.Clients.All() {
		info := c.Info()
		input, output = max(input, info.InputSize), max(output, info.Backlog)
	}
	received, sent := s.Replication.Traffic()
	s.samples.update(func(m *sampled) {
		for i, total := range [...]int64{received, sent} {
			m.traffic[i], m.trafficPerSecond[i] = total, int64(float64(max(total-m.traffic[i], 0))/elapsed.Seconds())
		}
		copy(m.inputs[1:], m.inputs[:])
		copy(m.outputs[1:], m.outputs[:])
		m.at, m.inputs[0], m.outputs[0] = time.Now(), input, output
	})
}

func (s *Source) notePeak(used int64) sampled {
	return s.samples.update(func(m *sampled) {
		if used > m.peakMemory || m.peakTime.IsZero() {
			m.peakMemory, m.peakTime = used, time.Now()
		}
	})
}

// CountSweep notes the time that a round of background expiry has worked, and whether it was cut short.
func (s *Source) CountSweep(spent time.Duration, cut bool) {
	s.samples.update(func(m *sampled) { m.sweeping, m.sweepsCut = m.sweeping+spent, m.sweepsCut+int64(bit(cut)) })
}
