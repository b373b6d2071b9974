package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/resp"
)

// Table returns the commands that the caller can run.
func (c *Call) Table() *Table { return c.Session.table }

// Commands returns the commands in alphabetical order.
func (t *Table) Commands() []*Command { return sorted(t.byName) }

// Entries returns the commands in alphabetical order, each followed by its subcommands.
func (t *Table) Entries() []*Command {
	var entries []*Command
	for _, c := range t.Commands() {
		entries = append(append(entries, c), c.Children()...)
	}
	return entries
}

// Find returns the command or subcommand that args name, or nil.
func (t *Table) Find(args [][]byte) *Command {
	c := t.find(args)
	if c != nil && c.subcommands != nil && len(args) > 1 {
		return nil
	}
	return c
}

// Children returns the subcommands, HELP included, in alphabetical order.
func (c *Command) Children() []*Command { return sorted(c.subcommands) }

func sorted(byName map[string]*Command) []*Command {
	return slices.SortedFunc(maps.Values(byName), func(a, b *Command) int { return strings.Compare(a.Name, b.Name) })
}

// Group returns the name of the command's family.
func (c *Command) Group() string { return c.group }

// KeysIn returns the keys among args, which start with the command's name.
func (c *Command) KeysIn(args [][]byte) (keys [][]byte, err error) {
	switch {
	case c.Keys.First == 0:
		return nil, Error("ERR The command has no key arguments")
	case !c.accepts(len(args)):
		return nil, Error("ERR Invalid number of arguments specified for command")
	}
	if rest := args[min(c.Keys.First+1, len(args)):]; c.Keys.Listed && len(args[c.Keys.First]) == 0 {
		if at := slices.IndexFunc(rest, func(arg []byte) bool { return IsWord(arg, "KEYS") }); at >= 0 {
			return rest[at+1:], nil
		}
	}
	for i, last := c.Keys.First, c.Keys.last(args); i <= last; i += c.Keys.Step {
		if i != c.Keys.Except {
			keys = append(keys, args[i])
		}
	}
	promised, _ := resp.ParseInt(args[c.Keys.countAt()])
	if len(keys) == 0 || c.Keys.Counted && (promised < 1 || promised != int64((c.Keys.last(args)-c.Keys.countAt())/c.Keys.Step)) {
		return nil, Error("ERR Invalid arguments specified for command")
	}
	return keys, nil
}
