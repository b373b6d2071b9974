package server

import (
	"context"

	"github.com/bitloom/bitloom/internal/command"
)

// paused returns what must wait now, for CLIENT PAUSE or for memory that a snapshot holds,
// if the caller is about to make so many changes.
func (s *Server) paused(changes int) command.Pause {
	level := s.pause.current()
	if level == command.NotPaused && s.store.Budget.Strained(changes) {
		return command.PauseWrites
	}
	return level
}

// awaitUnpaused returns when the pause may have ended.
func (s *Server) awaitUnpaused(ctx context.Context, changes int) {
	if s.pause.current() != command.NotPaused {
		s.pause.await(ctx)
		return
	}
	s.pause.waiting.Add(1)
	defer s.pause.waiting.Add(-1)
	s.store.Budget.AwaitRelief(ctx, changes)
}
