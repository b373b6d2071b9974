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
	// Hint is what the command's Prefetch returned, or zero if that was not called.
	Hint Hint

	table    *Table
	settings *config.Live
	wait     Wait
	refusal  error

	afterUnlock, afterTransaction func()
}

// A Hint is work, such as hashing an item, that a handler need not repeat. It must depend only on the arguments.
type Hint [2]uint64

// NewCall returns the Call that a dispatcher uses for all the commands of a session.
func NewCall(session *Session, tx *keyspace.Tx, reply *resp.Writer, table *Table, settings *config.Live) Call {
	return Call{Args: Args{store: tx.Store()}, Tx: tx, Reply: reply, Session: session, table: table, settings: settings}
}

// Begin makes c the call of another command, whose first keys have been hashed.
func (c *Call) Begin(command *Command, args [][]byte, keys []keyspace.Key, hint Hint) {
	c.Command, c.Hint = command, hint
	c.Args.all, c.Args.keys, c.Args.next, c.Args.err = args, keys, command.nameWords, nil
}

// FailReplay is for a handler that reports err inside its reply, where a replay would not see it.
func (c *Call) FailReplay(err error) {
	if c.Replaying() && c.refusal == nil {
		c.refusal = err
	}
}

// TakeRefusal returns what FailReplay was told, once.
func (c *Call) TakeRefusal() (err error) {
	err, c.refusal = c.refusal, nil
	return err
}

// Settings returns the server's current settings.
func (c *Call) Settings() *config.Settings { return c.settings.Get() }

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

// NotInCluster returns the error for a command that needs more than the one database of cluster mode.
func (c *Call) NotInCluster() error {
	return Errorf("ERR %s is not allowed in cluster mode", strings.ToUpper(c.Command.Name))
}
