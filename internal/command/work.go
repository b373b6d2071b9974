package command

const (
	// MaxSteps is the work that any command may ask for: about a second's. A step is
	// about as much as looking up a key.
	MaxSteps = 1 << 24
	// UsualPasses is how often a command may go over its data, however large that is.
	UsualPasses = 256
)

// LimitWork refuses a command whose arguments multiply into more steps than both MaxSteps
// and those that are usual for so large a job. It never refuses what has run before.
func (c *Call) LimitWork(steps, usual int, advice string) error {
	if steps > max(MaxSteps, usual) && !c.Replaying() {
		return Errorf("ERR too much work for one command: %s", advice)
	}
	return nil
}
