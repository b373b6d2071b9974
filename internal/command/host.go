package command

import "time"

// A Host is the connection behind a session.
type Host interface {
	// Conditions is asked before each run of commands.
	Conditions() Conditions
	// AwaitResume returns when the pause may have ended. No shard is held.
	AwaitResume()
	// Executed follows a command's handler, while its shards are still held.
	Executed(*Call)
	// Slow reports a command that took long enough for SLOWLOG or LATENCY.
	Slow(c *Command, args [][]byte, took time.Duration)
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
}

// A Pause says which commands must wait.
type Pause int32

// The pauses, from the weakest.
const (
	NotPaused Pause = iota
	PauseWrites
	PauseAll
)

func (p Pause) holds(flags Flags) bool {
	return p == PauseAll || p == PauseWrites && flags&(Write|MayReplicate) != 0
}

// noHost is the Host of commands that come from no client.
type noHost struct{}

func (noHost) Conditions() Conditions                 { return Conditions{} }
func (noHost) AwaitResume()                           {}
func (noHost) Executed(*Call)                         {}
func (noHost) Slow(*Command, [][]byte, time.Duration) {}
