package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/observe/callstats"
)

// maxNameLen is longer than any command's name.
const maxNameLen = 128

// A Table finds commands by name.
type Table struct {
	callstats.ErrorCounter
	byName map[string]*Command
	index  nameIndex
}

// NewTable returns the table of the given families.
func NewTable(families ...Family) *Table {
	t := &Table{byName: map[string]*Command{}}
	for _, family := range families {
		for _, c := range family.Commands {
			c.ACL, c.Flags = cmp.Or(c.ACL, family.ACL), c.Flags|family.Flags
			register(t.byName, c, family.Group, "")
		}
	}
	t.index.fill(t.byName)
	return t
}

func register(byName map[string]*Command, c Command, group, prefix string) {
	if byName[c.Name] != nil {
		panic("command: two entries for " + prefix + c.Name)
	}
	c.Flags |= impliedFlags(c.Flags)
	byName[c.Name], c.Counter = &c, new(callstats.Counter)
	c.group, c.fullName, c.nameWords = group, prefix+c.Name, 1+strings.Count(prefix, "|")
	if len(c.Subcommands) > 0 {
		c.subcommands = map[string]*Command{}
		c.Subcommands = append(slices.Clone(c.Subcommands), helpFor(&c))
		for _, sub := range c.Subcommands {
			sub.Flags |= c.Flags & NoScript
			sub.ACL, sub.KeepsCaching = cmp.Or(sub.ACL, c.ACL), c.KeepsCaching
			register(c.subcommands, sub, group, c.Name+"|")
		}
	}
}

// Rename makes commands answer to other names only. An empty name removes one.
func (t *Table) Rename(names map[string]string) error {
	defer t.index.fill(t.byName)
	moved := map[string]*Command{}
	for old := range names {
		moved[old] = t.byName[old]
		delete(t.byName, old)
	}
	for old, name := range names {
		name = strings.ToLower(name)
		switch {
		case name == "" || moved[old] == nil: // a command that Bitloom lacks is hidden already
		case t.byName[name] != nil || len(name) > maxNameLen:
			return fmt.Errorf("rename-command %s: the new name is taken, or longer than %d bytes", old, maxNameLen)
		default:
			t.byName[name], moved[old].renamed = moved[old], true
		}
	}
	return nil
}

// Alias is Rename that keeps the old names too.
func (t *Table) Alias(names map[string]string) {
	defer t.index.fill(t.byName)
	for old, name := range names {
		if name = strings.ToLower(name); name != "" && t.byName[old] != nil && t.byName[name] == nil {
			t.byName[name], t.byName[old].renamed = t.byName[old], true
		}
	}
}

// CountIn makes t's commands add to the statistics of their namesakes in other.
func (t *Table) CountIn(other *Table) {
	for _, c := range other.byName {
		if own := t.byName[c.Name]; own != nil {
			own.Counter = c.Counter
		}
	}
}

func helpFor(parent *Command) Command {
	return Command{Name: "help", Arity: 2, Summary: "Lists these subcommands.", Run: func(c *Call) error {
		c.Reply.Array(1 + 2*len(parent.Subcommands))
		c.Reply.Status(strings.ToUpper(parent.Name) + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:")
		for _, sub := range parent.Subcommands {
			c.Reply.Status(strings.TrimSpace(strings.ToUpper(sub.Name) + " " + sub.Syntax))
			c.Reply.Status("    " + sub.Summary)
		}
		return nil
	}}
}

// Resolve returns the command or subcommand that args name, and why it cannot be run with them.
func (t *Table) Resolve(args [][]byte) (*Command, error) {
	if c := t.index.find(args[0]); c != nil && c.accepts(len(args)) {
		return c, nil
	}
	c := t.find(args)
	return c, c.CheckArity(args)
}

// Find returns the command or subcommand that args name, or nil.
func (t *Table) Find(args [][]byte) *Command {
	c := t.find(args)
	if c != nil && c.subcommands != nil && len(args) > 1 {
		return nil
	}
	return c
}

// find returns the command or subcommand that args name. Where a subcommand is
// unknown it returns the parent, and where the command is unknown, nil.
func (t *Table) find(args [][]byte) *Command {
	c := lookup(t.byName, args[0])
	if c != nil && c.subcommands != nil && len(args) > 1 {
		if sub := lookup(c.subcommands, args[1]); sub != nil {
			return sub
		}
	}
	return c
}

func lookup(byName map[string]*Command, name []byte) *Command {
	var lower [maxNameLen]byte
	if len(name) > len(lower) {
		return nil
	}
	for i, c := range name {
		lower[i] = toLower(c)
	}
	return byName[string(lower[:len(name)])]
}

func toLower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

// IsWord reports whether arg is word, in any letter case.
func IsWord(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, c := range arg {
		if toLower(c) != toLower(word[i]) {
			return false
		}
	}
	return true
}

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

func sorted(byName map[string]*Command) []*Command {
	return slices.SortedFunc(maps.Values(byName), func(a, b *Command) int { return strings.Compare(a.Name, b.Name) })
}

// Table returns the commands that the caller can run.
func (c *Call) Table() *Table { return c.table }
