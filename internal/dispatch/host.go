package dispatch

import (
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

// A Host is the connection behind a session.
type Host interface {
	// Conditions is asked before each run of commands.
	Conditions() Conditions
	// PauseEnd returns what a command that is paused should wait for.
	PauseEnd() command.Wait
	// Executed follows a command's handler, while its shards are still held.
	Executed(*command.Call)
	// Slow reports a command that took long enough for SLOWLOG or LATENCY.
	Slow(c *command.Command, args [][]byte, took time.Duration)
	// Gone reports whether a client that waits has disconnected. Any goroutine may ask.
	Gone() bool
	// SetReplyDue says that another client is running the command that this one waits in, so that no
	// message may overtake its reply, or that the command must wait on after all.
	SetReplyDue(due bool)
	// Fault reports a panic, and returns whether a change that it left half done must be abandoned.
	Fault(cause any, halfDone bool) (abandon bool)
}

// Conditions are the states of a server that concern every command.
type Conditions struct {
	// WriteError, if set, is the reply to every write.
	WriteError error
	Pause      Pause
	Loading    bool
	// Stale means that a replica may not serve its data while its link is down.
	Stale bool
	// Observed makes the Host hear of every command through Executed.
	Observed bool
	// Router is nil outside cluster mode, and for a replay.
	Router Router
}

// A Pause says which commands must wait.
type Pause int32

// The pauses, from the weakest.
const (
	NotPaused Pause = iota
	// PauseExpiry holds no command. Like the others, it stops expiry and eviction. It needs a WriteError.
	PauseExpiry
	PauseWrites
	PauseAll
)

func (p Pause) holds(flags command.Flags) bool {
	return p == PauseAll || p == PauseWrites && flags&(command.Write|command.MayReplicate) != 0
}

// NoHost is the Host of commands that come from no client.
type NoHost struct{}

// Conditions implements Host.
func (NoHost) Conditions() Conditions { return Conditions{} }

// PauseEnd implements Host.
func (NoHost) PauseEnd() command.Wait { return command.Wait{} }

// Executed implements Host.
func (NoHost) Executed(*command.Call) {}

// Slow implements Host.
func (NoHost) Slow(*command.Command, [][]byte, time.Duration) {}

// Gone implements Host.
func (NoHost) Gone() bool { return false }

// SetReplyDue implements Host.
func (NoHost) SetReplyDue(bool) {}

// Fault implements Host.
func (NoHost) Fault(any, bool) bool { return true }
