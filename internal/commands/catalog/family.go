// Package catalog implements COMMAND. All that it reports is derived from the table.
package catalog

import (
	"bytes"
	"slices"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
)

// Family is COMMAND. Its long replies are Alone, so that no shard is held meanwhile.
var Family = command.Family{Group: "server", Commands: []command.Command{
	{Name: "command", Arity: -1, Flags: command.Alone, ACL: "connection", Run: info, Summary: "Describes every command.", Subcommands: []command.Command{
		{Name: "count", Arity: 2, Run: count, Summary: "Returns the number of commands."},
		{Name: "docs", Arity: -2, Flags: command.Alone, Run: docs,
			Syntax: "[command-name [command-name ...]]", Summary: "Returns the summaries and arguments of commands."},
		{Name: "getkeys", Arity: -3, Run: getKeys,
			Syntax: "command [arg [arg ...]]", Summary: "Picks out the keys of a command."},
		{Name: "getkeysandflags", Arity: -3, Run: getKeysAndFlags,
			Syntax: "command [arg [arg ...]]", Summary: "Picks out the keys of a command, and says what it may do to them."},
		{Name: "info", Arity: -2, Flags: command.Alone, Run: info,
			Syntax: "[command-name [command-name ...]]", Summary: "Returns the arity, flags and key positions of commands."},
		{Name: "list", Arity: -2, Flags: command.Alone, Run: list,
			Syntax: "[FILTERBY <MODULE module-name|ACLCAT category|PATTERN pattern>]", Summary: "Returns the names of commands."},
	}},
}}

func count(c *command.Call) error {
	c.Reply.Int(len(c.Table().Commands()))
	return nil
}

// named returns the commands that the arguments name, with nil for an unknown one, or
// all if there are no arguments.
func named(c *command.Call) []*command.Command {
	if c.Args.Len() == 0 {
		return c.Table().Commands()
	}
	var commands []*command.Command
	for _, name := range c.Args.Rest() {
		words := bytes.SplitN(name, []byte("|"), 2)
		found := c.Table().Find(words)
		if found != nil && !command.IsWord(name, found.FullName()) {
			found = nil
		}
		commands = append(commands, found)
	}
	return commands
}

func list(c *command.Call) error {
	wanted := func(*command.Command) bool { return true }
	if c.Args.Word("FILTERBY") {
		wanted = parseFilter(&c.Args)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	var names [][]byte
	for _, entry := range c.Table().Entries() {
		if wanted(entry) {
			names = append(names, []byte(entry.FullName()))
		}
	}
	c.Reply.Bulks(names)
	return nil
}

func parseFilter(args *command.Args) func(*command.Command) bool {
	switch kind, value := args.Bytes(), bytes.ToLower(args.Bytes()); {
	case command.IsWord(kind, "MODULE"):
		return func(c *command.Command) bool { return c.Group() == moduleGroup && string(value) == moduleName }
	case command.IsWord(kind, "ACLCAT"):
		return func(c *command.Command) bool { return slices.Contains(acl.Categories(c), string(value)) }
	case command.IsWord(kind, "PATTERN"):
		pattern, err := glob.Compile(value)
		if err != nil {
			args.Fail(err)
		}
		return func(c *command.Command) bool { return pattern.Match([]byte(c.FullName())) }
	}
	args.Fail(command.ErrSyntax)
	return nil
}

func keysOf(c *command.Call, args [][]byte) ([][]byte, error) {
	target := c.Table().Find(args)
	if target == nil {
		return nil, command.Error("ERR Invalid command specified")
	}
	return target.KeysIn(args)
}

func getKeys(c *command.Call) error {
	keys, err := keysOf(c, c.Args.Rest())
	if err != nil {
		return err
	}
	c.Reply.Bulks(keys)
	return nil
}

func getKeysAndFlags(c *command.Call) error {
	args := c.Args.Rest()
	keys, err := keysOf(c, args)
	if err != nil {
		return err
	}
	c.Reply.Array(len(keys))
	c.Table().Find(args).VisitKeys(args, func(key []byte, use command.KeyUse) bool {
		write(c.Reply, array{string(key), labels(use.Names())})
		return true
	})
	return nil
}
