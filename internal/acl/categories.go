package acl

import (
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

// Categories returns the command's ACL categories, without their @.
func Categories(c *command.Command) (categories []string) {
	add := func(category string, applies bool) {
		if applies {
			categories = append(categories, category)
		}
	}
	add("read", c.Flags&command.ReadOnly != 0 && c.Flags&command.Scripted == 0) // so that +@read runs no scripts
	add("write", c.Flags&command.Write != 0)
	for category := range strings.FieldsSeq(c.ACL) {
		add(category, c.Run != nil)
	}
	add("pubsub", c.Flags&command.PubSub != 0)
	add("admin", c.Flags&command.Admin != 0)
	if c.Group() != command.ModuleGroup { // RedisBloom's @fast does not follow its flags, and it has no @slow
		add("fast", c.Flags&command.Fast != 0)
		add("slow", c.Flags&command.Fast == 0)
	}
	add("blocking", c.Flags&command.Blocking != 0)
	add("dangerous", c.Flags&(command.Admin|command.Dangerous) != 0)
	return categories
}
