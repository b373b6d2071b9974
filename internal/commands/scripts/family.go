// Package scripts serves EVAL, SCRIPT, FCALL and FUNCTION. A script locks keys as it meets them and keeps
// them to its end, so it is atomic. Scripts run one at a time, and never beside a command
// that locks all shards. That guards the Engine.
package scripts

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
)

const errNoDebugger command.Error = "ERR Bitloom has no script debugger and no dry run, so it refuses this connection's scripts until SCRIPT DEBUG NO"

// These are common to EVAL, FCALL and their relatives.
const (
	writes     = command.Scripted | command.NeedsData | command.MayReplicate
	reads      = command.Scripted | command.ReadOnly
	callSyntax = " numkeys [key [key ...]] [arg [arg ...]]"
)

var callKeys = command.Keys{First: 3, Step: 1, Counted: true}

// Family returns EVAL and SCRIPT.
func (e *Engine) Family() command.Family {
	return command.Family{Group: "scripting", ACL: "scripting", Commands: []command.Command{
		{Name: "eval", Arity: -3, Flags: writes, Keys: callKeys, Use: command.Edits, Run: e.eval,
			Syntax: "script" + callSyntax, Summary: "Runs a Lua script as one atomic step."},
		{Name: "evalsha", Arity: -3, Flags: writes, Keys: callKeys, Use: command.Edits, Run: e.evalSHA,
			Syntax: "sha1" + callSyntax, Summary: "Runs a cached script."},
		{Name: "eval_ro", Arity: -3, Flags: reads, Keys: callKeys, Run: e.eval,
			Syntax: "script" + callSyntax, Summary: "Runs a Lua script that may not write."},
		{Name: "evalsha_ro", Arity: -3, Flags: reads, Keys: callKeys, Run: e.evalSHA,
			Syntax: "sha1" + callSyntax, Summary: "Runs a cached script that may not write."},
		{Name: "script", Arity: -2, Flags: command.NoScript, Summary: "Works on scripts.", Subcommands: []command.Command{
			{Name: "load", Arity: 3, Flags: command.AllShards, Run: e.load,
				Syntax: "script", Summary: "Caches a script until SCRIPT FLUSH, and returns its SHA-1."},
			{Name: "exists", Arity: -3, Flags: command.AllShards, Run: e.exists,
				Syntax: "sha1 [sha1 ...]", Summary: "Says which scripts are cached."},
			{Name: "flush", Arity: -2, Flags: command.AllShards, Run: e.flush,
				Syntax: "[ASYNC|SYNC]", Summary: "Empties the cache of scripts."},
			{Name: "debug", Arity: 3, Run: refuseDebugger,
				Syntax: "YES|SYNC|NO", Summary: "Fails, since there is no debugger, and has the connection's scripts refused until SCRIPT DEBUG NO."},
			{Name: "kill", Arity: 2, Flags: command.AllShards | command.AllowBusy, Run: e.kill,
				Summary: "Ends a script that has run for too long, unless it has written."},
		}},
	}}
}

// Replayed skips the SCRIPT LOAD and SCRIPT FLUSH that older versions of Redis log. They hold no data.
var Replayed = command.Family{Commands: []command.Command{
	{Name: "script", Arity: -2, Run: func(*command.Call) error { return nil }},
}}

func (e *Engine) eval(c *command.Call) error {
	source, keys, args := parseCall(&c.Args, command.ErrNotInteger)
	if err := c.Args.Done(); err != nil {
		return err
	}
	s, err := e.compiled(source)
	if err != nil {
		return err
	}
	return e.runScript(c, s, keys, args)
}

func (e *Engine) evalSHA(c *command.Call) error {
	const errNoScript command.Error = "NOSCRIPT No matching script. Please use EVAL."
	name, keys, args := parseCall(&c.Args, command.ErrNotInteger)
	if err := c.Args.Done(); err != nil && len(name) == len(digest{}) {
		return err
	}
	s := e.cache.find(name)
	if s == nil {
		return errNoScript
	}
	return e.runScript(c, s, keys, args)
}

func parseCall(a *command.Args, badCount error) (script []byte, keys, args [][]byte) {
	script, count, rest := a.Bytes(), a.IntIn(math.MinInt64, math.MaxInt64, badCount), a.Rest()
	switch {
	case count > int64(len(rest)):
		a.Fail(command.ErrTooFewKeys)
	case count < 0:
		a.Fail(command.Error("ERR Number of keys can't be negative"))
	default:
		keys, args = rest[:count], rest[count:]
	}
	return script, keys, args
}

func (e *Engine) load(c *command.Call) error {
	s, err := e.compiled(c.Args.Bytes())
	if err != nil {
		return err
	}
	e.cache.pin(s)
	c.Reply.Bulk(s.name[:])
	return nil
}

func (e *Engine) exists(c *command.Call) error {
	c.Reply.Array(c.Args.Len())
	for c.Args.More() {
		c.Reply.Bit(e.cache.find(c.Args.Bytes()) != nil)
	}
	return nil
}

func (e *Engine) flush(c *command.Call) error {
	if _ = c.Args.Word("ASYNC") || c.Args.Word("SYNC"); c.Args.More() {
		return command.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	e.cache.flush()
	c.Reply.OK()
	return nil
}

// refuseDebugger remembers the request because redis-cli --ldb ignores the error, and then sends
// its script as if the writes were going to be rolled back.
func refuseDebugger(c *command.Call) error {
	switch {
	case c.Args.Word("NO"):
		c.Session.WantsDebugger = false
		c.Reply.OK()
		return nil
	case c.Args.Word("YES"), c.Args.Word("SYNC"):
		c.Session.WantsDebugger = true
		return errNoDebugger
	}
	return command.Error("ERR Use SCRIPT DEBUG YES/SYNC/NO")
}
