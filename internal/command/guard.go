package command

// A Guard holds a session to the rules of its user.
type Guard interface {
	// Locked reports whether a client that has not logged in must do so first.
	Locked() bool
	// Restricts reports whether Check could refuse anything. It is asked all the time.
	Restricts() bool
	// Check returns why the user may not run c with args, which have the right number.
	// It logs a refusal, and words it for the origin.
	Check(c *Command, args [][]byte, origin Origin) error
}

// An Origin is the way by which a command reaches the dispatcher.
type Origin uint8

// The origins.
const (
	FromClient Origin = iota
	FromMulti         // it is about to be queued
	FromExec          // it has been queued
	FromScript
	AsQuestion // it will not run, so a refusal is not logged
)

// Permit returns why the session's user may not run c with args, or nil. The dispatcher
// asks it about every command that it admits.
func (s *Session) Permit(c *Command, args [][]byte, origin Origin) error {
	if s.Guard == nil || !s.Guard.Restricts() {
		return nil
	}
	return s.Guard.Check(c, args, origin)
}
