package server

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/glob"
)

func (s *Server) adminCommands() command.Family {
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "info", Arity: -1, Flags: command.AllShards, Run: s.info,
			Syntax: "[section [section ...]]", Summary: "Reports the server's state."},
		{Name: "config", Arity: -2, Summary: "Works on settings.", Subcommands: []command.Command{
			{Name: "get", Arity: -3, Flags: command.Admin, Run: configGet,
				Syntax: "pattern [pattern ...]", Summary: "Returns the settings whose names match."},
			{Name: "set", Arity: -4, Flags: command.Admin, Run: s.configSet,
				Syntax: "name value [name value ...]", Summary: "Changes settings, all or none."},
		}},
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

func configGet(c *command.Call) error {
	patterns := c.Args.Rest()
	var pairs [][]byte
	for name, value := range c.Settings().All {
		if slices.ContainsFunc(patterns, func(p []byte) bool { return glob.Match(bytes.ToLower(p), []byte(name)) }) {
			pairs = append(pairs, []byte(name), []byte(value))
		}
	}
	c.Reply.Map(len(pairs) / 2)
	for _, text := range pairs {
		c.Reply.Bulk(text)
	}
	return nil
}

func (s *Server) configSet(c *command.Call) error {
	if c.Args.Len()%2 != 0 {
		return command.ErrSyntax
	}
	var pairs []string
	for _, arg := range c.Args.Rest() {
		pairs = append(pairs, string(arg))
	}
	switch name, err := s.settings.Set(pairs...); {
	case errors.Is(err, config.ErrUnknown):
		return command.Errorf("ERR Unknown option or number of arguments for CONFIG SET - '%.128s'", name)
	case err != nil:
		return command.Errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %v", strings.ToLower(name), err)
	}
	c.Reply.OK()
	return nil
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
