package server

import (
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

func (s *Server) adminCommands() command.Family {
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "info", Arity: -1, Flags: command.Alone | command.Dangerous, Run: s.info,
			Syntax: "[section [section ...]]", Summary: "Reports the server's state."},
		{Name: "time", Arity: 1, Flags: command.Fast, Run: serverTime,
			Summary: "Returns the Unix time in seconds and microseconds."},
		{Name: "monitor", Arity: 1, Flags: command.Admin | command.Alone, Run: monitor,
			Summary: "Shows every command that the server runs."},
		{Name: "shutdown", Arity: -1, Flags: command.Admin | command.NoMulti | command.Alone | command.AllowBusy, Run: s.shutdown,
			Syntax: "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]", Summary: "Stops the server."},
		s.slowLog.Command(),
		s.latency.Command(),
		{Name: "memory", Arity: -2, Summary: "Reports on memory.", Subcommands: []command.Command{
			{Name: "usage", Arity: -3, Flags: command.ReadOnly, Keys: command.Keys{First: 2, Last: 2, Step: 1}, Use: command.Inspects, Run: memoryUsage,
				Syntax: "key [SAMPLES count]", Summary: "Returns the bytes that a key and its value take."},
			{Name: "stats", Arity: 2, Flags: command.Alone, Run: s.memoryStats, Summary: "Returns what memory is used for."},
			{Name: "doctor", Arity: 2, Run: s.memoryDoctor, Summary: "Says in words how memory is used."},
			{Name: "malloc-stats", Arity: 2, Run: allocatorStats, Summary: "Returns the Go runtime's figures."},
			{Name: "purge", Arity: 2, Flags: command.Alone, Run: memoryPurge, Summary: "Returns unused memory to the system."},
		}},
		{Name: "cluster", Arity: -2, Run: cluster,
			Syntax: "subcommand", Summary: "Tells clients that this is not a cluster."},
	}}
}

func serverTime(c *command.Call) error {
	now := time.Now()
	c.Reply.Array(2)
	c.Reply.BulkString(strconv.FormatInt(now.Unix(), 10))
	c.Reply.BulkString(strconv.Itoa(now.Nanosecond() / 1000))
	return nil
}

func monitor(c *command.Call) error {
	if c.Session.InTransaction() {
		return command.Error("ERR MONITOR isn't allowed for DENY BLOCKING client")
	}
	if !c.Session.Monitoring {
		clientOf(c).setMonitoring(true)
		c.Reply.OK()
	}
	return nil
}

func cluster(c *command.Call) error {
	if c.Session.InScript && c.Args.Word("RESET") {
		return command.ErrNotInScript
	}
	return command.Error("ERR This instance has cluster support disabled")
}

var functionCommand = command.Command{Name: "function", Arity: -2, Flags: command.NoScript, ACL: "scripting", Summary: "Serves tools that reset a server.", Subcommands: []command.Command{
	{Name: "flush", Arity: -2, Flags: command.Write, Replica: command.Redis70, Run: functionFlush,
		Syntax: "[ASYNC|SYNC]", Summary: "Succeeds, because Bitloom has no functions to delete."},
}}

func functionFlush(c *command.Call) error {
	if _ = c.Args.Word("ASYNC") || c.Args.Word("SYNC"); c.Args.More() {
		return command.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	c.Reply.OK()
	return nil
}
