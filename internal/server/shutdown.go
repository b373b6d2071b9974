package server

import (
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist"
)

// finish stops all writes for good and puts the data on disk. If that fails, stopping
// would lose data, so writes resume unless force is set. Replicas get time to catch up, unless now is.
func (s *Server) finish(saving persist.Saving, force, now bool) error {
	s.finishing.Lock()
	defer s.finishing.Unlock()
	s.stopping.Start(dispatch.PauseWrites, math.MaxInt64)
	patience := time.Duration(s.settings.Get().ShutdownTimeout) * time.Second
	if now {
		patience = 0
	}
	err := s.replication.Finish(patience, func() error {
		if s.files.Loading() { // what has been loaded so far must not be saved
			return nil
		}
		return s.files.Finish(saving)
	})
	if err == nil || force {
		return nil
	}
	s.log.Error("Not shutting down, because the data cannot be saved. SHUTDOWN FORCE gives it up", "error", err)
	s.stopping.Lift()
	return err
}

func (c *client) Shutdown(saving persist.Saving, force, now bool) error {
	c.server.log.Info("Shutting down at a client's request", "id", c.ID)
	err := c.server.finish(saving, force, now)
	if err == nil {
		c.server.stop()
	}
	return err
}
