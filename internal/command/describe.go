package command

import (
	"maps"
	"slices"
	"strings"
)

// Table returns the commands that the caller can run.
func (c *Call) Table() *Table { return c.table }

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
