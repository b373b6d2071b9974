package catalog

import (
	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
)

// The filters are built in, and are described as the module that Redis has them in.
const (
	moduleGroup = command.ModuleGroup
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

func flags(c *command.Command) (l labels) {
	l.add("write", c.Flags&command.Write != 0)
	l.add("readonly", c.Flags&command.ReadOnly != 0)
	l.add("denyoom", c.Flags&command.DenyOOM != 0)
	l.add("module", c.Group() == moduleGroup)
	l.add("admin", c.Flags&command.Admin != 0)
	l.add("pubsub", c.Flags&command.PubSub != 0)
	l.add("blocking", c.Flags&command.Blocking != 0)
	l.add("noscript", c.Flags&command.NoScript != 0)
	l.add("skip_slowlog", c.Flags&command.SkipSlowLog != 0)
	l.add("fast", c.Flags&command.Fast != 0)
	l.add("no_auth", c.Flags&command.NoAuth != 0)
	l.add("no_multi", c.Flags&command.NoMulti != 0)
	l.add("allow_busy", c.Flags&command.AllowBusy != 0)
	l.add("movablekeys", c.Keys.Find != nil || c.Keys.Counted || c.Keys.Except > 0 || c.AnyKeyOption != nil)
	return l
}

func categories(c *command.Command) (l labels) {
	for _, category := range acl.Categories(c) {
		l = append(l, "@"+category)
	}
	return l
}

func keySpecs(c *command.Command) set {
	keys := c.Keys
	if keys.First == 0 {
		return nil
	}
	first, rest := c.KeyUses()
	if keys.Last == keys.First || first == rest && keys.Except == 0 {
		return set{keySpec(first, keys)}
	}
	one, others := command.Keys{First: keys.First, Last: keys.First, Step: 1}, keys
	others.First = max(keys.First, keys.Except) + 1
	return set{keySpec(first, one), keySpec(rest, others)}
}

func keySpec(use command.KeyUse, keys command.Keys) object {
	begin, last := keys.First, keys.Last
	if last > 0 {
		last -= begin
	}
	find := object{"type", "range", "spec", object{"lastkey", last, "keystep", keys.Step, "limit", 0}}
	if keys.Counted {
		begin--
		find = object{"type", "keynum", "spec", object{"keynumidx", 0, "firstkey", 1, "keystep", keys.Step}}
	}
	return object{"flags", labels(use.Names()), "begin_search", object{"type", "index", "spec", object{"index", begin}}, "find_keys", find}
}
