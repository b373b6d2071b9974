package command

// A Session is the state of a client that handlers may read and change.
type Session struct {
	// Host is the connection, of which each family asks for the interface that it needs.
	Host any
	// Dispatcher is for the commands that run others: EXEC and EVAL.
	Dispatcher any
	// Guard is nil where anything may run, as in a replay.
	Guard Guard
	// Anonymous refuses nearly all commands for as long as the Guard is locked.
	Anonymous bool
	// Subscribed refuses most commands in RESP2, where replies and messages look alike.
	Subscribed bool
	// Monitoring refuses the commands that use data.
	Monitoring bool
	// WantsDebugger refuses scripts, which the client expects to step through and not to take effect.
	WantsDebugger bool
	// ReadsReplicas is set by READONLY: in a cluster, a replica serves the client's reads.
	ReadsReplicas bool
	// Redirected are the flags of the commands that a replica answers with its primary's address.
	Redirected Flags
	// Observed makes the Host hear of every command.
	Observed bool
	// Closing stops the session: no further command runs.
	Closing bool
	// Last is the latest command.
	Last *Command

	// The dispatcher sets these.
	InMulti, InScript, CanWait bool
}

// InTransaction reports whether the session is between MULTI and the end of EXEC, or in a script.
func (s *Session) InTransaction() bool { return s.InMulti || s.InScript }

// NeedsAuth reports whether the client must give the password before it is served.
func (s *Session) NeedsAuth() bool { return s.Anonymous && s.Guard.Locked() }
