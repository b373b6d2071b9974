package command

import (
	"cmp"
	"slices"
	"strings"
)

// ModuleGroup is the group of the commands that Redis has in RedisBloom.
const ModuleGroup = "module"

// subjects gives the ACL category of a group or of a name's prefix, where it is not the group's name.
var subjects = map[string]string{
	"generic": "keyspace", "transactions": "transaction", "sorted-set": "sortedset",
	"bf": "bloom", "cf": "cuckoo", "cms": "cms", "topk": "topk",
	"command": "connection", "wait": "connection", "waitaof": "connection", "function": "scripting",
}

// fastInModule ends the names that RedisBloom files under @fast. It files none under @slow.
var fastInModule = []string{"card", "info", "initbydim", "initbyprob", "reserve"}

// Categories returns the command's ACL categories, without their @.
func (c *Command) Categories() (categories []string) {
	add := func(category string, applies bool) {
		if applies {
			categories = append(categories, category)
		}
	}
	end := strings.IndexAny(c.fullName+"|", ".|")
	subject := cmp.Or(subjects[c.fullName[:end]], subjects[c.group], c.group)
	if subject == "server" && c.Flags&(Write|ReadOnly) != 0 && c.Keys.First == 0 {
		subject = "keyspace" // it works on whole databases
	}
	add("read", c.Flags&ReadOnly != 0 && c.Flags&Scripted == 0) // so that +@read runs no scripts
	add("write", c.Flags&Write != 0)
	if c.Sorts() { // Redis files it under every type that it can read
		categories, subject = append(categories, "set", "sortedset"), "list"
	}
	add(subject, subject != "server" && c.Run != nil && (subject != "pubsub" || c.Flags&PubSub != 0))
	add("admin", c.Flags&Admin != 0 || c.fullName == "lastsave" || c.fullName == "role") // MONITOR shows these two
	if c.group == ModuleGroup {
		add("fast", slices.Contains(fastInModule, strings.TrimPrefix(c.fullName[end:], ".")))
	} else {
		add("fast", c.Flags&Fast != 0)
		add("slow", c.Flags&Fast == 0)
	}
	add("blocking", c.Flags&Blocking != 0)
	add("dangerous", c.Flags&(Admin|Dangerous) != 0)
	return categories
}
