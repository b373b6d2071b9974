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

// CheckArity returns the error for a call of c with the wrong number of arguments, or nil.
func (c *Command) CheckArity(args [][]byte) error { return callError(c, args) }

// VisitKeys calls visit with each key among args, and its use, until it returns false.
// The arguments start with the command's name and have the right number.
func (c *Command) VisitKeys(args [][]byte, visit func(key []byte, use KeyUse) bool) {
	if !c.hasKeys() || c.Flags&Scripted != 0 && !c.countsItsKeys(args) { // a script may have none
		return
	}
	further := c.optionKeys(args)
	if replaced := c.Keys.Listed && len(further) > 0 && len(args[c.Keys.First]) == 0; !replaced {
		use := c.firstUse(args)
		for i, last := c.Keys.First, c.Keys.last(args); i <= last; i, use = i+c.Keys.Step, c.uses.rest {
			if i != c.Keys.Except && !visit(args[i], use) {
				return
			}
		}
	}
	for _, key := range further {
		if !visit(key, c.uses.rest) {
			return
		}
	}
}

// hasKeys is false of shard channels, which are only placed like keys.
func (c *Command) hasKeys() bool { return c.Keys.First > 0 && c.Flags&PubSub == 0 }

// KeysIn returns the keys among args, which start with the command's name.
func (c *Command) KeysIn(args [][]byte) (keys [][]byte, err error) {
	switch {
	case !c.hasKeys():
		return nil, Error("ERR The command has no key arguments")
	case !c.accepts(len(args)):
		return nil, Error("ERR Invalid number of arguments specified for command")
	}
	c.VisitKeys(args, func(key []byte, _ KeyUse) bool {
		keys = append(keys, key)
		return true
	})
	if c.Keys.Counted && c.Flags&Scripted == 0 && !c.countsItsKeys(args) {
		return nil, Error("ERR Invalid arguments specified for command")
	}
	return keys, nil
}

// countsItsKeys reports whether the count is positive, and as many keys follow it.
func (c *Command) countsItsKeys(args [][]byte) bool {
	count, _ := resp.ParseInt(args[c.Keys.countAt()])
	room := (len(args) - 1 - c.Keys.countAt()) / c.Keys.Step
	return count > 0 && count <= int64(room)
}
