package command

import (
	"strings"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A Call is one command being run.
type Call struct {
	Args    Args
	Tx      *keyspace.Tx
	Reply   *resp.Writer
	Session *Session
	Command *Command
}

// Settings returns the server's current settings.
func (c *Call) Settings() *config.Settings { return c.Session.settings.Get() }

// Replaying reports whether the command comes from a log or a primary. It has
// happened already, so it must do what it did there.
func (c *Call) Replaying() bool { return c.Tx.Mode == keyspace.Replay }

// CountSource makes a key that the command only reads count as a hit or a miss. The
// lookups of a command that writes do not count by themselves.
func (c *Call) CountSource(key keyspace.Key) {
	if c.Command.Flags&Write != 0 {
		c.Tx.CountRead(key)
	}
}

// ArityError returns the error for a wrong number of arguments.
func (c *Call) ArityError() error { return arityError(c.Command) }

// SubcommandError returns the error for a subcommand with too many arguments.
func (c *Call) SubcommandError() error {
	parent, _, _ := strings.Cut(c.Command.fullName, "|")
	return Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.",
		Excerpt(c.Args.All()[1]), strings.ToUpper(parent))
}
