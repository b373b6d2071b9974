// Package command defines the command table and runs commands from it. Each family
// of commands is a subpackage that exports its entries.
//
// A handler parses its arguments, works through the transaction and writes one
// reply. It does no locking and knows no protocol version. If it returns an error,
// it must have changed and written nothing.
package command

import (
	"strings"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Family is a group of commands.
type Family struct {
	// Group is Redis's name for it: "string", "bitmap", "generic", "connection"…
	Group    string
	Commands []Command
}

// A Command is one entry of the table.
type Command struct {
	// Name is in lower case.
	Name string
	// Arity counts the name too. A negative one is a minimum.
	Arity int
	Flags Flags
	Keys  Keys
	// Syntax shows the arguments: "key [start end [BYTE|BIT]]", "key [key ...]".
	Syntax  string
	Summary string
	// Run is the handler. A command with Subcommands needs none.
	Run func(*Call) error
	// Prefetch, if set, is called shortly before Run with the object of the first
	// key, which may be of any type, and the arguments, which only have the right
	// number. It starts loading the memory that Run will need, and changes nothing.
	Prefetch func(object value.Object, args [][]byte)
	// Confined, if set, reports whether a call of an AllShards command uses only its Keys.
	// Any other call must give each further key to Tx.ExtendTo before it uses it.
	Confined    func(args [][]byte) bool
	Subcommands []Command

	group       string
	fullName    string // "client|id"
	nameWords   int    // two for a subcommand
	subcommands map[string]*Command
	renamed     bool
	uses        keyUses
	stats       *commandStats
}

// FullName returns the name with its parent's: "client|id".
func (c *Command) FullName() string { return c.fullName }

func (c *Command) accepts(count int) bool {
	return count == c.Arity || c.Arity < 0 && count >= -c.Arity
}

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
