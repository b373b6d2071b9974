package command

import "strings"

// ModuleGroup is the group of the commands that Redis has in RedisBloom.
const ModuleGroup = "module"

// Categories returns the command's ACL categories, without their @.
func (c *Command) Categories() (categories []string) {
	add := func(category string, applies bool) {
		if applies {
			categories = append(categories, category)
		}
	}
	add("read", c.Flags&ReadOnly != 0 && c.Flags&Scripted == 0) // so that +@read runs no scripts
	add("write", c.Flags&Write != 0)
	for category := range strings.FieldsSeq(c.ACL) {
		add(category, c.Run != nil)
	}
	add("pubsub", c.Flags&PubSub != 0)
	add("admin", c.Flags&Admin != 0)
	if c.group != ModuleGroup { // RedisBloom's @fast does not follow its flags, and it has no @slow
		add("fast", c.Flags&Fast != 0)
		add("slow", c.Flags&Fast == 0)
	}
	add("blocking", c.Flags&Blocking != 0)
	add("dangerous", c.Flags&(Admin|Dangerous) != 0)
	return categories
}
