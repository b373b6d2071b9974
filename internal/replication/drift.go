package replication

import "github.com/bitloom/bitloom/internal/command"

const driftWarning = "Top-K sketches may differ from the primary's, because RedisBloom does not replicate the random numbers that it uses"

// watchForDrift tells the operator of the one difference that no replica of a Redis can avoid.
func (l *link) watchForDrift(c *command.Command) handler {
	if c.Replica == nil || !c.Replica.Random {
		return c.Run
	}
	add := c.Run
	return func(c *command.Call) error {
		if !l.Drifting { // only this goroutine changes it
			l.Log.Warn(driftWarning, "primary", l.primary)
			l.mu.Lock()
			l.Drifting = true
			l.mu.Unlock()
		}
		return add(c)
	}
}
