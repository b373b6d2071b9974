// Package admin has TIME, MONITOR, MODULE and SHUTDOWN.
package admin

import (
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/persist"
)

// A Host is the connection that a command came from.
type Host interface {
	SetMonitoring(on bool)
	// Shutdown saves the data and stops the server.
	Shutdown(saving persist.Saving, force, now bool) error
}

// Family returns the commands. SHUTDOWN NOSAVE calls abandonScript, which reports whether one was running.
func Family(abandonScript func(*command.Call) bool) command.Family {
	run := func(c *command.Call) error { return shutdown(c, abandonScript) }
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "time", Arity: 1, Flags: command.Fast, Run: serverTime,
			Summary: "Returns the Unix time in seconds and microseconds."},
		{Name: "monitor", Arity: 1, Flags: command.Admin | command.Alone, Run: monitor,
			Summary: "Shows every command that the server runs."},
		{Name: "shutdown", Arity: -1, Flags: command.Admin | command.NoMulti | command.Alone | command.AllowBusy, Run: run,
			Syntax: "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]", Summary: "Stops the server."},
		module,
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
		c.Session.Host.(Host).SetMonitoring(true)
		c.Reply.OK()
	}
	return nil
}
