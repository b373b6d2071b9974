package diagnostics

import (
	"bytes"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

// An entry shows only so much of a command.
const (
	maxSlowArgs   = 32
	maxSlowArgLen = 128
)

// A SlowLog keeps the latest slow commands. The zero value is empty.
type SlowLog struct {
	mu      sync.Mutex
	entries []slowEntry // oldest first
	nextID  int64
	stats   SlowStats
}

// SlowStats describe every command that has entered a SlowLog.
type SlowStats struct {
	Count          int64
	Total, Longest time.Duration
}

// Stats returns the figures since ResetStats.
func (l *SlowLog) Stats() SlowStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stats
}

// ResetStats keeps the entries.
func (l *SlowLog) ResetStats() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stats = SlowStats{}
}

type slowEntry struct {
	id            int64
	at            time.Time
	took          time.Duration
	args          [][]byte
	address, name string
}

// Add records a command of the client with the given address and name.
func (l *SlowLog) Add(c *command.Command, args [][]byte, took time.Duration, address, name string, maxLen int) {
	if c.Flags&command.SkipSlowLog != 0 {
		return
	}
	entry := slowEntry{at: time.Now(), took: took, args: abridge(redact(c, args)), address: address, name: name}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.id = l.nextID
	l.nextID++
	l.stats = SlowStats{l.stats.Count + 1, l.stats.Total + took, max(l.stats.Longest, took)}
	l.entries = append(l.entries, entry)
	l.entries = l.entries[max(len(l.entries)-maxLen, 0):]
}

func abridge(args [][]byte) (shown [][]byte) {
	for i, arg := range args {
		switch {
		case i == maxSlowArgs-1 && len(args) > maxSlowArgs:
			return append(shown, fmt.Appendf(nil, "... (%d more arguments)", len(args)-i))
		case len(arg) > maxSlowArgLen:
			shown = append(shown, fmt.Appendf(nil, "%s... (%d more bytes)", arg[:maxSlowArgLen], len(arg)-maxSlowArgLen))
		default:
			shown = append(shown, bytes.Clone(arg))
		}
	}
	return shown
}

// Command returns SLOWLOG.
func (l *SlowLog) Command() command.Command {
	return command.Command{Name: "slowlog", Arity: -2, Summary: "Reports slow commands.", Subcommands: []command.Command{
		{Name: "get", Arity: -2, Flags: command.Admin, Run: l.get,
			Syntax: "[count]", Summary: "Returns the latest slow commands, newest first."},
		{Name: "len", Arity: 2, Flags: command.Admin, Run: l.length, Summary: "Counts the entries."},
		{Name: "reset", Arity: 2, Flags: command.Admin, Run: l.reset, Summary: "Deletes the entries."},
	}}
}

func (l *SlowLog) get(c *command.Call) error {
	count := int64(10)
	if c.Args.Len() > 1 {
		return c.SubcommandError()
	}
	if c.Args.More() {
		count = c.Args.IntIn(-1, math.MaxInt64, command.Error("ERR count should be greater than or equal to -1"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	shown := int(min(uint64(count), uint64(len(l.entries))))
	c.Reply.Array(shown)
	for i := range shown {
		entry := &l.entries[len(l.entries)-1-i]
		c.Reply.Array(6)
		c.Reply.Int64(entry.id)
		c.Reply.Int64(entry.at.Unix())
		c.Reply.Int64(entry.took.Microseconds())
		c.Reply.Bulks(entry.args)
		c.Reply.BulkString(entry.address)
		c.Reply.BulkString(entry.name)
	}
	return nil
}

func (l *SlowLog) length(c *command.Call) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.Reply.Int(len(l.entries))
	return nil
}

func (l *SlowLog) reset(c *command.Call) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
	c.Reply.OK()
	return nil
}
