// Package command defines the command table and runs commands from it. Each family
// of commands is a subpackage that exports its entries.
//
// A handler parses its arguments, works through the transaction and writes one
// reply. It does no locking and knows no protocol version. If it returns an error,
// it must have changed and written nothing.
package command

import (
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

	group    string
	fullName string // "client|id"
	uses     keyUses
	registration
}

// FullName returns the name with its parent's: "client|id".
func (c *Command) FullName() string { return c.fullName }

func (c *Command) accepts(count int) bool {
	return count == c.Arity || c.Arity < 0 && count >= -c.Arity
}
