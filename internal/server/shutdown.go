package server

import (
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist"
)

func (s *Server) usualSaving() persist.Saving {
	if len(s.settings.Get().SavePoints) > 0 {
		return persist.SaveIfPossible
	}
	return persist.NoSave
}

// finish stops all writes for good and puts the data on disk. If that fails, stopping
// would lose data, so writes resume unless force is set. Replicas get time to catch up, unless now is.
func (s *Server) finish(saving persist.Saving, force, now bool) error {
	s.finishing.Lock()
	defer s.finishing.Unlock()
	s.stopping.start(dispatch.PauseWrites, math.MaxInt64)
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
	s.stopping.end(true)
	return err
}

func (s *Server) shutdown(c *command.Call) error {
	var save, noSave, force, now, abort bool
	for given := c.Args.Len(); c.Args.More(); {
		switch {
		case c.Args.Word("SAVE"):
			save = true
		case c.Args.Word("NOSAVE"):
			noSave = true
		case c.Args.Word("FORCE"):
			force = true
		case given == 1 && c.Args.Word("ABORT"):
			abort = true
		case c.Args.Word("NOW"):
			now = true
		default:
			return command.ErrSyntax
		}
	}
	saving := s.usualSaving()
	switch {
	case save && noSave:
		return command.ErrSyntax
	case abort:
		return command.Error("ERR No shutdown in progress.")
	case !noSave && s.store.Busy() != nil:
		return command.ErrBusy
	case save:
		saving = persist.MustSave
	case noSave:
		saving, force = persist.NoSave, s.scripts.Abandon(c) || force
	}
	s.log.Info("Shutting down at a client's request", "id", clientOf(c).id)
	if s.finish(saving, force, now) != nil {
		return command.Error("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	c.Session.Closing = true
	s.stop()
	return nil
}
