package replication

import "github.com/bitloom/bitloom/internal/command"

// RuleOf reports whether the command has a rule, and whether that is its own rather than its module's.
func RuleOf(c *command.Command) (found, own bool) {
	_, found = ruleFor(c)
	_, own = rules[c.Name]
	return found, own
}
