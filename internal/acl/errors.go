package acl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

// A fault is what is wrong with a rule or a name, in Redis's words.
type fault string

func (f fault) Error() string { return string(f) }

const (
	errSyntax             fault = "Syntax error"
	errUnknownName        fault = "Unknown command or category name in ACL"
	errSubcommandArgument fault = "Allowing first-arg of a subcommand is not supported"
	errNoSuchPassword     fault = "The password you are trying to remove from the user does not exist"
	errHash               fault = "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters"
	errUnmatched          fault = "Unmatched parenthesis in acl selector"
	errName               fault = "Usernames can't contain spaces or null characters"
	errEmptyName          fault = "Usernames can't be empty"

	errAfterAllKeys fault = "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not " +
		"have any effect. Try 'resetkeys' to start with an empty list of patterns"
	errAfterAllChannels fault = "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does not " +
		"have any effect. Try 'resetchannels' to start with an empty list of channels"
)

// A ruleError is a fault in one of a list of rules.
type ruleError struct {
	rule   string
	number int // of its first word, from 1
	cause  error
}

// Error is for logs. It quotes only the name of a command: any other word could be part of a password.
func (e *ruleError) Error() string {
	if errors.Is(e.cause, errUnknownName) && e.rule[0] != '(' {
		return fmt.Sprintf("rule %d, '%s': %v", e.number, command.Excerpt([]byte(e.rule)), e.cause)
	}
	return fmt.Sprintf("rule %d: %v", e.number, e.cause)
}

// reply is for the client that sent the rule.
func (e *ruleError) reply() error {
	shown := command.Excerpt([]byte(e.rule))
	if slices.ContainsFunc(fields(strings.ReplaceAll(e.rule, "(", " ")), isSecret) {
		shown = []byte("(redacted)")
	}
	if errors.Is(e.cause, errUnmatched) {
		return command.Errorf("ERR %v starting at '%s'.", e.cause, shown)
	}
	return command.Errorf("ERR Error in ACL SETUSER modifier '%s': %v", shown, e.cause)
}

func isSecret(rule string) bool { return strings.IndexByte("><#!", rule[0]) >= 0 }
