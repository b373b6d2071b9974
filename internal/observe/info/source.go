// Package info reports a server's figures, for INFO, MEMORY and the metrics port.
package info

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/connection"
	"github.com/bitloom/bitloom/internal/commands/scripts"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/messages/tracking"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/observe/diagnostics"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A Source is the parts of a server that have figures.
type Source struct {
	Version, RedisVersion string
	Settings              *config.Live
	Store                 *keyspace.Store
	Table                 *command.Table
	Clients               *clients.Registry
	Files                 *persist.Manager
	Replication           *replication.Node
	Scripts               *scripts.Engine
	Hub                   *pubsub.Hub
	Tracker               *tracking.Tracker
	Users                 *acl.Users
	SlowLog               *diagnostics.SlowLog
	Stopping              func() bool
	// Tick is the interval of background work.
	Tick    time.Duration
	Started time.Time
	RunID   string

	samples samples
}

var (
	processID  = os.Getpid()
	executable = sync.OnceValue(func() string {
		path, _ := os.Executable() // empty if it is unknown
		return path
	})
	// commit is what the program was built from. As in Redis, it is zeros if that is unknown.
	commit = sync.OnceValues(func() (hash string, modified bool) {
		hash = "00000000"
		if build, found := debug.ReadBuildInfo(); found {
			for _, s := range build.Settings {
				if modified = modified || s.Key == "vcs.modified" && s.Value == "true"; s.Key == "vcs.revision" {
					hash = s.Value[:min(len(s.Value), len(hash))]
				}
			}
		}
		return hash, modified
	})
)

// NewRunID returns a name for one run of a server.
func NewRunID() string {
	id := make([]byte, 20)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}

// Family returns INFO and MEMORY.
func (s *Source) Family() command.Family {
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "info", Arity: -1, Flags: command.Alone | command.Dangerous, Run: s.info,
			Syntax: "[section [section ...]]", Summary: "Reports the server's state."},
		{Name: "memory", Arity: -2, Summary: "Reports on memory.", Subcommands: []command.Command{
			{Name: "usage", Arity: -3, Flags: command.ReadOnly, Keys: command.Keys{First: 2, Last: 2, Step: 1}, Use: command.Inspects, Run: memoryUsage,
				Syntax: "key [SAMPLES count]", Summary: "Returns the bytes that a key and its value take."},
			{Name: "stats", Arity: 2, Flags: command.Alone, Run: s.memoryStats, Summary: "Returns what memory is used for."},
			{Name: "doctor", Arity: 2, Run: s.memoryDoctor, Summary: "Says in words how memory is used."},
			{Name: "malloc-stats", Arity: 2, Run: allocatorStats, Summary: "Returns the Go runtime's figures."},
			{Name: "purge", Arity: 2, Flags: command.Alone, Run: memoryPurge, Summary: "Returns unused memory to the system."},
		}},
	}}
}

func (s *Source) info(c *command.Call) error {
	publishCaller(c)
	r := s.newReport(c.Tx.Databases(), c.Args.Rest())
	defer reports.Put(r)
	c.Reply.Text(unsafe.String(unsafe.SliceData(r.text), len(r.text))) // which copies it
	return nil
}

// Text returns INFO's default sections.
func (s *Source) Text() string {
	r := s.newReport(s.Store.NewLocker().Databases(), nil)
	defer reports.Put(r)
	return string(r.text)
}

// newReport writes the sections that are asked for. The result goes back to reports.
func (s *Source) newReport(data keyspace.Databases, asked [][]byte) *report {
	wants := func(name string) bool {
		return slices.ContainsFunc(asked, func(arg []byte) bool { return command.IsWord(arg, name) })
	}
	all, defaults := wants("all") || wants("everything"), len(asked) == 0 || wants("default")
	r := reports.Get()
	r.Source, r.data, r.config = s, data, s.Settings.Get()
	r.sampled = s.notePeak(s.Store.Budget.Used())
	for _, section := range sections {
		if all || defaults && section.byDefault || wants(section.name) {
			if len(r.text) > 0 {
				r.write("\r\n")
			}
			r.write("# ", section.name, "\r\n")
			section.write(r)
		}
	}
	return r
}

// ResetStats is CONFIG RESETSTAT.
func (s *Source) ResetStats(c *command.Call) {
	publishCaller(c)
	s.Clients.ResetStats()
	for _, entry := range s.Table.Entries() {
		entry.ResetStats()
	}
	s.Table.ResetErrors()
	s.Replication.ResetStats()
	s.Scripts.ResetStats()
	s.Users.ResetStats()
	s.SlowLog.ResetStats()
	s.samples.update(func(m *sampled) { m.sweeping, m.sweepsCut = 0, 0 })
	c.Tx.Databases().ResetStats()
}

// Ready returns why clients are better sent elsewhere.
func (s *Source) Ready() error {
	switch link := s.Replication.Status().Link; {
	case s.Files.Loading():
		return errors.New("loading")
	case s.Stopping():
		return errors.New("shutting down")
	case link == nil || link.State == replication.Up:
	case link.State == replication.Halted:
		return errors.New("replication has halted")
	case link.DownSince.IsZero():
		return errors.New("waiting for a first copy from the primary")
	case !s.Settings.Get().ServeStaleData: // otherwise losing the primary would take every replica out of service too
		return errors.New("the link to the primary is down")
	}
	return nil
}

// publishCaller makes the figures include the caller's commands so far.
func publishCaller(c *command.Call) { c.Session.Host.(connection.Client).Publish(c.Command) }
