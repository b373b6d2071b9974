package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/observe/callstats"
)

var (
	commandDuration  = describe("command_duration_seconds", "How long commands ran, without the network. Its count is the calls.", "command")
	commandsFailed   = counter("commands_failed", "Calls that ran and gave an error.", "command")
	commandsRejected = counter("commands_rejected", "Calls that were refused before they ran.", "command")
)

// The bounds go up fourfold from about 1 µs to 4 s. As powers of two, they are also
// bounds of the dispatcher's finer buckets, so no call is misplaced.
const firstBound, lastBound time.Duration = 1 << 10, 1 << 32

func collectCommands(out sink, table *command.Table) {
	for _, c := range table.Entries() {
		if s := c.Stats(); s.Calls+s.Rejected > 0 {
			out <- prometheus.MustNewConstHistogram(commandDuration, uint64(s.Calls), s.Time.Seconds(), cumulative(s.Buckets), c.FullName())
			out.add(commandsFailed, float64(s.Failed), c.FullName())
			out.add(commandsRejected, float64(s.Rejected), c.FullName())
		}
	}
}

func cumulative(buckets []callstats.Bucket) map[float64]uint64 {
	counts, calls := map[float64]uint64{}, uint64(0)
	for bound := firstBound; bound <= lastBound; bound *= 4 {
		for ; len(buckets) > 0 && buckets[0].Under <= bound; buckets = buckets[1:] {
			calls += uint64(buckets[0].Calls)
		}
		counts[bound.Seconds()] = calls
	}
	return counts
}
