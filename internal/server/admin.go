package server

import (
	"github.com/bitloom/bitloom/internal/command"
)

func (s *Server) adminCommands() command.Family {
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "info", Arity: -1, Flags: command.AllShards, Run: s.info,
			Syntax: "[section [section ...]]", Summary: "Reports the server's state."},
		{Name: "memory", Arity: -2, Summary: "Reports on memory.", Subcommands: []command.Command{
			{Name: "usage", Arity: -3, Flags: command.ReadOnly, Keys: command.Keys{First: 2, Last: 2, Step: 1}, Run: memoryUsage,
				Syntax: "key [SAMPLES count]", Summary: "Returns the bytes that a key and its value take."},
		}},
		{Name: "function", Arity: -2, Summary: "Serves tools that reset a server.", Subcommands: []command.Command{
			{Name: "flush", Arity: -2, Flags: command.Write, Run: functionFlush,
				Syntax: "[ASYNC|SYNC]", Summary: "Succeeds, because Bitloom has no functions to delete."},
		}},
	}}
}

func memoryUsage(c *command.Call) error {
	key := c.Args.Key()
	for c.Args.Word("SAMPLES") { // every value knows its size, so nothing is sampled
		if c.Args.Int() < 0 {
			c.Args.Fail(command.ErrSyntax)
		}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if size, found := c.Tx.MemoryUsage(key); found {
		c.Reply.Int(size)
	} else {
		c.Reply.Null()
	}
	return nil
}

func functionFlush(c *command.Call) error {
	if _ = c.Args.Word("ASYNC") || c.Args.Word("SYNC"); c.Args.More() {
		return command.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	c.Reply.OK()
	return nil
}
