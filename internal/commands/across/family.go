// Package across implements BM.ACROSS, which counts over data that is divided into parts.
//
// Each part has a hash tag of its own and holds different people, so its counts can simply be added to
// the others'. The client is parked while goroutines run the command once for each part, in sessions
// of their own. So a part is locked, routed and paused as any command is.
package across

import (
	"context"
	"errors"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/commands/hyperloglog"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/segments"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// countable names the commands whose replies can be combined.
var countable = []string{
	"bitcount", "bm.count", "bm.retention", "bm.frequency", "bm.series", "bm.lifecycle", "bm.cohorts", "bm.funnel", "pfcount", "exists",
}

// partCommands are the countable commands as a part runs them.
var partCommands = func() *command.Table {
	commands := slices.Concat(bitmaps.Family.Commands, segments.Family.Commands, keys.Family.Commands, []command.Command{hyperloglog.CountAsSketch})
	commands = slices.DeleteFunc(commands, func(c command.Command) bool { return !slices.Contains(countable, c.Name) })
	return command.NewTable(command.Family{Commands: commands})
}()

// A Server is what the command works with.
type Server struct {
	Store    *keyspace.Store
	Settings *config.Live
	// Host stands in for a connection in the parts' sessions. Many goroutines use it at once.
	Host dispatch.Host
	// Cluster is nil outside cluster mode.
	Cluster Cluster
}

// Family returns the command.
func (s *Server) Family() command.Family {
	return command.Family{Group: "bitmap", ACL: "bitmap", Flags: command.ReadOnly | command.Alone | command.NoMulti, Commands: []command.Command{
		{Name: "bm.across", Arity: -5, Run: s.across,
			Syntax: "first last command [arg ...]", Summary: "Runs a counting command on each part of the ids, and adds up the replies."},
	}}
}

func (s *Server) across(c *command.Call) error {
	j, err := s.newJob(c, readRange(&c.Args))
	if err != nil {
		return err
	}
	return j.start(c, j.runEverywhere, j.total.reply)
}

// start parks the client while work runs, and then replies.
func (j *job) start(c *command.Call, work func(context.Context) error, reply func(*command.Call) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	finished, finish := context.WithCancel(context.Background())
	var err error
	go func() {
		defer finish()
		defer j.release()
		if err = j.checkRules(ctx); err == nil {
			err = work(ctx)
		}
	}()
	return c.Wait(command.Wait{Until: finished, Cancel: cancel, Then: func(c *command.Call, unblocked bool) error {
		if unblocked {
			return command.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
		}
		if refused, ok := errors.AsType[refusal](err); ok {
			return refused.log(c, j)
		} else if err != nil {
			return err
		}
		return reply(c)
	}})
}
