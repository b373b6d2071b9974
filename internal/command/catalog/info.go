package catalog

import (
	"cmp"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

// The filters are built in, and are described as the module that Redis has them in.
const (
	moduleGroup = "module"
	moduleName  = "bf"
)

func info(c *command.Call) error {
	commands := named(c)
	c.Reply.Array(len(commands))
	for _, entry := range commands {
		if c.Reply.Broken() {
			break
		}
		write(c.Reply, infoOf(entry))
	}
	return nil
}

func infoOf(c *command.Command) any {
	if c == nil {
		return nil
	}
	fixed := c.Keys
	if fixed.Except > 0 {
		fixed.Last = fixed.Except - 1
	} else if fixed.Counted {
		fixed = command.Keys{}
	}
	var children any = set{} // as in Redis, it is an array only if it has elements
	if subcommands := c.Children(); len(subcommands) > 0 {
		var infos array
		for _, sub := range subcommands {
			infos = append(infos, infoOf(sub))
		}
		children = infos
	}
	return array{c.FullName(), c.Arity, flags(c), fixed.First, fixed.Last, fixed.Step, categories(c), labels{}, keySpecs(c), children}
}

// add appends label if it applies.
func (l *labels) add(label string, applies bool) {
	if applies {
		*l = append(*l, label)
	}
}

func flags(c *command.Command) (l labels) {
	l.add("write", c.Flags&command.Write != 0)
	l.add("readonly", c.Flags&command.ReadOnly != 0)
	l.add("denyoom", c.Flags&command.DenyOOM != 0)
	l.add("module", c.Group() == moduleGroup)
	l.add("admin", c.Flags&command.Admin != 0)
	l.add("pubsub", c.Flags&command.PubSub != 0)
	l.add("blocking", c.Flags&command.Blocking != 0)
	l.add("noscript", c.Flags&command.NoScript != 0)
	l.add("fast", c.Flags&command.Fast != 0)
	l.add("no_auth", c.Flags&command.NoAuth != 0)
	l.add("no_multi", c.Flags&command.NoMulti != 0)
	l.add("allow_busy", c.Flags&command.AllowBusy != 0)
	l.add("movablekeys", c.Keys.Listed || c.Keys.Counted || c.Keys.Except > 0 || sorts(c))
	return l
}

// sorts reports whether c is SORT or SORT_RO, whose patterns name keys too.
func sorts(c *command.Command) bool { return strings.HasPrefix(c.FullName(), "sort") }

// subjects gives the ACL category of a group or of a name's prefix, where it is not the group's name.
var subjects = map[string]string{
	"generic": "keyspace", "transactions": "transaction", "sorted-set": "sortedset",
	"bf": "bloom", "cf": "cuckoo", "command": "connection", "function": "scripting",
}

func categories(c *command.Command) (l labels) {
	prefix := c.FullName()[:strings.IndexAny(c.FullName()+"|", ".|")]
	subject := cmp.Or(subjects[prefix], subjects[c.Group()], c.Group())
	if subject == "server" && c.Flags&(command.Write|command.ReadOnly) != 0 && c.Keys.First == 0 {
		subject = "keyspace" // it works on whole databases
	}
	l.add("@read", c.Flags&command.ReadOnly != 0)
	l.add("@write", c.Flags&command.Write != 0)
	if sorts(c) { // Redis files it under every type that it can read
		l, subject = append(l, "@set", "@sortedset"), "list"
	}
	l.add("@"+subject, subject != "server" && c.Run != nil && (subject != "pubsub" || c.Flags&command.PubSub != 0))
	l.add("@admin", c.Flags&command.Admin != 0 || c.Name == "lastsave") // which MONITOR shows all the same
	l.add("@fast", c.Flags&command.Fast != 0)
	l.add("@slow", c.Flags&command.Fast == 0)
	l.add("@blocking", c.Flags&command.Blocking != 0)
	l.add("@dangerous", c.Flags&(command.Admin|command.Dangerous) != 0)
	return l
}

// keyFlags errs on the safe side: the table does not say which keys of a write are only read.
func keyFlags(c *command.Command) labels {
	if c.Flags&command.Write != 0 || c.Flags&(command.Scripted|command.ReadOnly) == command.Scripted {
		return labels{"RW", "access", "update"}
	}
	return labels{"RO", "access"}
}

func keySpecs(c *command.Command) set {
	keys := c.Keys
	if keys.First == 0 {
		return nil
	}
	if keys.Except == 0 {
		return set{keySpec(c, keys)}
	}
	before, after := keys, keys
	before.Last, before.Counted, after.First = keys.Except-1, false, keys.Except+1
	return set{keySpec(c, before), keySpec(c, after)}
}

func keySpec(c *command.Command, keys command.Keys) object {
	begin, last := keys.First, keys.Last
	if last > 0 {
		last -= begin
	}
	find := object{"type", "range", "spec", object{"lastkey", last, "keystep", keys.Step, "limit", 0}}
	if keys.Counted {
		begin--
		find = object{"type", "keynum", "spec", object{"keynumidx", 0, "firstkey", 1, "keystep", keys.Step}}
	}
	return object{"flags", keyFlags(c), "begin_search", object{"type", "index", "spec", object{"index", begin}}, "find_keys", find}
}
