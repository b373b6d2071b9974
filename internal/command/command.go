// Package command defines the entries of the command table, and all that their handlers see.
// Each family under internal/commands exports its entries, and package dispatch runs them.
//
// A handler parses its arguments, works through the transaction and writes one
// reply. It does no locking and knows no protocol version. If it returns an error,
// it must have changed and written nothing.
package command

import (
	"github.com/bitloom/bitloom/internal/observe/callstats"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// ModuleGroup is the group of the commands that Redis has in RedisBloom.
const ModuleGroup = "module"

// A Family is a group of commands.
type Family struct {
	// Group is Redis's name for it: "string", "bitmap", "generic", "connection"…
	Group string
	// ACL is the default for its commands.
	ACL string
	// Flags are added to those of all its commands.
	Flags    Flags
	Commands []Command
}

// A Command is one entry of the table, and holds every fact about the command. Its functions
// are given all the arguments, the name first.
type Command struct {
	// Name is in lower case.
	Name string
	// Arity counts the name too. A negative one is a minimum.
	Arity int
	Flags Flags
	Keys  Keys
	// Use is what the command does to its keys, which decides the permissions that it needs.
	// A Write must say; for a ReadOnly command the default is Reads.
	Use KeyUse
	// OtherUse, if set, replaces Use for the keys after the first.
	OtherUse KeyUse
	// UseIn, if set, narrows the use of the first key for one call.
	UseIn func(args [][]byte) KeyUse
	// Replica says how the command reaches a replica that is not Bitloom. A Write must say.
	Replica *Replication
	// ACL lists the categories that do not follow from Flags, with spaces between them.
	// The default is that of the parent command, or of the family.
	ACL string
	// Syntax shows the arguments: "key [start end [BYTE|BIT]]", "key [key ...]".
	Syntax  string
	Summary string
	// Run is the handler. A command with Subcommands needs none.
	Run func(*Call) error
	// Prefetch, if set, is called shortly before Run with the object of the first
	// key, which may be of any type, and the arguments, which only have the right
	// number. It starts loading the memory that Run will need, and changes nothing. Run may
	// get the result as Call.Hint.
	Prefetch func(object value.Object, args [][]byte) Hint
	// ReadAhead is for a command that reads the bytes of strings while it holds their locks. It is called before Run
	// with a clone of each that is cold, unless the command Overwrites it, and the arguments after its key. It reads at
	// least what Run will. They only have the right number.
	ReadAhead   func(s *bitmap.Bitmap, args *Args)
	Subcommands []Command

	// AnyKeyOption, if set, returns the first option of a call that may read any key at all, or "".
	AnyKeyOption func(args [][]byte) string
	// Channels, if set, returns the channels that a call sends or listens to.
	Channels func(args [][]byte) (names [][]byte, arePatterns bool)
	// SecretFrom, if set, returns the index from which SLOWLOG and MONITOR hide the arguments. In a
	// malformed call any word could be part of a password, so it is the first that might be.
	SecretFrom func(args [][]byte) int
	// KeepsCaching means that CLIENT CACHING passes over the command and its subcommands, and applies to the next.
	KeepsCaching bool

	// A Table fills in the rest.
	*callstats.Counter
	group       string
	fullName    string // "client|id"
	nameWords   int    // two for a subcommand
	subcommands map[string]*Command
	renamed     bool
}

// FullName returns the name with its parent's: "client|id".
func (c *Command) FullName() string { return c.fullName }

// Group returns the name of the command's family.
func (c *Command) Group() string { return c.group }

// Children returns the subcommands, HELP included, in alphabetical order.
func (c *Command) Children() []*Command { return sorted(c.subcommands) }

// Renamed reports whether clients may know the command by another name than its own.
func (c *Command) Renamed() bool { return c.renamed }

func (c *Command) accepts(count int) bool {
	return count == c.Arity || c.Arity < 0 && count >= -c.Arity
}
