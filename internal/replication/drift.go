package replication

import "github.com/bitloom/bitloom/internal/command"

const driftWarning = "Top-K sketches drift from the primary's, because RedisBloom does not send how its dice fell"

// watchForDrift tells the operator of the one difference that no replica of a Redis can avoid.
func (l *link) watchForDrift(c *command.Command) handler {
	if c.Name != "topk.add" && c.Name != "topk.incrby" {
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
