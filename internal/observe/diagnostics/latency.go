package diagnostics

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/observe/callstats"
)

const (
	maxSamples = 160
	graphWidth = 60
)

// Latency keeps, for each kind of event, the worst spike of each recent second that
// had one. The zero value is empty.
type Latency struct {
	mu     sync.Mutex
	events map[string]*series
}

type series struct {
	samples []sample // oldest first
	worst   int64
}

type sample struct{ second, millis int64 }

// Add records an event, if the threshold is set and it took at least that many milliseconds.
func (l *Latency) Add(event string, took time.Duration, threshold int) {
	spike := sample{time.Now().Unix(), took.Milliseconds()}
	if threshold == 0 || spike.millis < int64(threshold) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.events == nil {
		l.events = map[string]*series{}
	}
	s := l.events[event]
	if s == nil {
		s = &series{samples: []sample{spike}}
		l.events[event] = s
	}
	if last := &s.samples[len(s.samples)-1]; last.second == spike.second {
		last.millis = max(last.millis, spike.millis)
	} else {
		s.samples = append(s.samples[max(len(s.samples)+1-maxSamples, 0):], spike)
	}
	s.worst = max(s.worst, spike.millis)
}

// Command returns LATENCY.
func (l *Latency) Command() command.Command {
	locked := func(run func(*command.Call) error) func(*command.Call) error {
		return func(c *command.Call) error {
			l.mu.Lock()
			defer l.mu.Unlock()
			return run(c)
		}
	}
	const admin = command.Admin
	return command.Command{Name: "latency", Arity: -2, Summary: "Reports latency spikes.", Subcommands: []command.Command{
		{Name: "latest", Arity: 2, Flags: admin, Run: locked(l.latest), Summary: "Returns the latest and worst spike of each event."},
		{Name: "history", Arity: 3, Flags: admin, Run: locked(l.history), Syntax: "event", Summary: "Returns an event's recent spikes."},
		{Name: "graph", Arity: 3, Flags: admin, Run: locked(l.graph), Syntax: "event", Summary: "Draws an event's recent spikes."},
		{Name: "doctor", Arity: 2, Flags: admin, Run: locked(l.doctor), Summary: "Sums up the spikes in words."},
		{Name: "reset", Arity: -2, Flags: admin, Run: locked(l.reset), Syntax: "[event [event ...]]", Summary: "Forgets spikes."},
		{Name: "histogram", Arity: -2, Flags: admin, Run: histograms,
			Syntax: "[command [command ...]]", Summary: "Returns how long commands have taken."},
	}}
}

func (l *Latency) latest(c *command.Call) error {
	c.Reply.Array(len(l.events))
	for _, event := range slices.Sorted(maps.Keys(l.events)) {
		s := l.events[event]
		last := s.samples[len(s.samples)-1]
		c.Reply.Array(4)
		c.Reply.BulkString(event)
		c.Reply.Int64(last.second)
		c.Reply.Int64(last.millis)
		c.Reply.Int64(s.worst)
	}
	return nil
}

func (l *Latency) history(c *command.Call) error {
	var samples []sample
	if s := l.events[string(c.Args.Bytes())]; s != nil {
		samples = s.samples
	}
	c.Reply.Array(len(samples))
	for _, spike := range samples {
		c.Reply.Array(2)
		c.Reply.Int64(spike.second)
		c.Reply.Int64(spike.millis)
	}
	return nil
}

func (l *Latency) graph(c *command.Call) error {
	event := c.Args.Bytes()
	s := l.events[string(event)]
	if s == nil {
		return command.Errorf("ERR No samples available for event '%s'", command.Excerpt(event))
	}
	text := fmt.Appendf(nil, "%s (all time high %d ms)\n", event, s.worst)
	for _, spike := range s.samples {
		bar := strings.Repeat("#", int(max(graphWidth*spike.millis/s.worst, 1)))
		text = fmt.Appendf(text, "%6d s ago %6d ms %s\n", time.Now().Unix()-spike.second, spike.millis, bar)
	}
	c.Reply.Text(string(text))
	return nil
}

func (l *Latency) doctor(c *command.Call) error {
	var text []byte
	for _, event := range slices.Sorted(maps.Keys(l.events)) {
		s := l.events[event]
		text = fmt.Appendf(text, "%s: %d recent spikes; the worst ever took %d ms.\n", event, len(s.samples), s.worst)
	}
	switch {
	case text != nil:
		c.Reply.Text(string(text) + "SLOWLOG GET shows which commands were slow.\n")
	case c.Settings().LatencyMonitorThreshold == 0:
		c.Reply.Text("Latency monitoring is off. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n")
	default:
		c.Reply.Text("No spike has been seen.\n")
	}
	return nil
}

func (l *Latency) reset(c *command.Call) error {
	before := len(l.events)
	if !c.Args.More() {
		clear(l.events)
	}
	for _, event := range c.Args.Rest() {
		delete(l.events, string(event))
	}
	c.Reply.Int(before - len(l.events))
	return nil
}

func histograms(c *command.Call) error {
	asked := c.Args.Rest()
	var names []string
	var stats []callstats.Stats
	for _, entry := range c.Table().Entries() {
		parent, _, _ := strings.Cut(entry.FullName(), "|")
		wanted := len(asked) == 0 || slices.ContainsFunc(asked, func(name []byte) bool {
			return command.IsWord(name, entry.FullName()) || command.IsWord(name, parent)
		})
		if s := entry.Tracked(); wanted && s.Calls > 0 {
			names, stats = append(names, entry.FullName()), append(stats, s)
		}
	}
	c.Reply.Map(len(names))
	for i, name := range names {
		c.Reply.BulkString(name)
		replyHistogram(c, stats[i])
	}
	return nil
}

// replyHistogram writes cumulative counts at 1, 2, 4… times 1,024 ns, as Redis does.
func replyHistogram(c *command.Call, stats callstats.Stats) {
	cumulative, calls := map[int64]int64{}, int64(0)
	for _, bucket := range stats.Buckets {
		calls += bucket.Calls
		cumulative[int64(1024)<<bits.Len64(uint64(bucket.Under-1)/1024)/1000] = calls
	}
	c.Reply.Map(2)
	c.Reply.BulkString("calls")
	c.Reply.Int64(calls)
	c.Reply.BulkString("histogram_usec")
	c.Reply.Map(len(cumulative))
	for _, micros := range slices.Sorted(maps.Keys(cumulative)) {
		c.Reply.Int64(micros)
		c.Reply.Int64(cumulative[micros])
	}
}
