package scripts

import (
	"github.com/bitloom/bitloom/internal/command"
)

// Functions is FUNCTION.
var Functions = command.Family{Group: "scripting", Commands: []command.Command{
	{Name: "function", Arity: -2, Flags: command.NoScript, ACL: "scripting", Summary: "Serves tools that reset a server.", Subcommands: []command.Command{
		{Name: "flush", Arity: -2, Flags: command.Write, Replica: command.Redis70, Run: functionFlush,
			Syntax: "[ASYNC|SYNC]", Summary: "Succeeds, because Bitloom has no functions to delete."},
	}},
}}

func functionFlush(c *command.Call) error {
	if _ = c.Args.Word("ASYNC") || c.Args.Word("SYNC"); c.Args.More() {
		return command.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	c.Reply.OK()
	return nil
}
