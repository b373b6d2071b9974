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
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/resp"
	"github.com/bitloom/bitloom/internal/value"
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

// Flags describe a command.
type Flags uint32

// The flags that Redis reports.
const (
	Write     Flags = 1 << iota // may change data
	ReadOnly                    // reads data and changes none
	DenyOOM                     // may add data, so is refused when memory is full
	Fast                        // takes about constant time
	Admin                       // is for operators
	NoMulti                     // is refused inside MULTI
	NoAuth                      // runs before AUTH
	PubSub                      // publishes or subscribes
	Dangerous                   // can harm other clients, though it is not Admin
	NoScript                    // is refused inside a script, as are its subcommands
	AllowBusy                   // runs, with no shard, while a script keeps the server busy
	Blocking                    // may wait for another client
)

// The flags that steer the dispatcher.
const (
	// Alone keeps a command from sharing its locks with its neighbours in a pipeline.
	// It is for one that changes the session, takes locks itself or stores a Lazy.
	Alone Flags = 1 << (iota + 16)
	// AllShards locks the whole keyspace.
	AllShards
	// Roams marks a command that locks one shard at a time, or all inside EXEC.
	Roams
	// Immediate runs a command at once inside MULTI.
	Immediate

	// WhileSubscribed allows a command on a RESP2 connection that has subscriptions.
	WhileSubscribed
	// MayReplicate makes a command that is not a Write wait under CLIENT PAUSE WRITE.
	MayReplicate

	// NeedsData makes a command that neither reads nor writes keys wait for the end of loading.
	NeedsData

	// Scripted marks a command that runs a script. It locks keys as the script meets
	// them, or all inside EXEC, and excludes other scripts and AllShards.
	Scripted

	runsQueue // EXEC

	runsAlone = Alone | AllShards | Roams | Immediate
)

// Keys says which arguments are keys. The zero value is none.
type Keys struct {
	First, Last, Step int // a negative Last counts from the end
	// Counted means that the argument before First, or else Except, says how many keys follow it.
	Counted bool
	// Listed means that more keys may follow the word KEYS. The command must lock all shards.
	Listed bool
	// Except is an argument between First and Last that is no key, though it is locked as one.
	Except int
}

// The usual places of keys.
var (
	OneKey     = Keys{First: 1, Last: 1, Step: 1}
	TwoKeys    = Keys{First: 1, Last: 2, Step: 1}
	AllKeys    = Keys{First: 1, Last: -1, Step: 1}
	AllButLast = Keys{First: 1, Last: -2, Step: 1}
)

func (k Keys) countAt() int { return max(k.First-1, k.Except) }

// last returns the index of the last key in args.
func (k Keys) last(args [][]byte) int {
	switch {
	case k.Counted:
		count, _ := resp.ParseInt(args[k.countAt()])
		return min(k.countAt()+1+int(min(max(count, 0), int64(len(args))))*k.Step, len(args)) - 1
	case k.Last < 0:
		return len(args) + k.Last
	}
	return min(k.Last, len(args)-1)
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
