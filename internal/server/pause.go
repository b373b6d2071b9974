package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A pause is the state of CLIENT PAUSE. The zero value is not paused.
type pause struct {
	level   atomic.Int32
	waiting atomic.Int64 // clients

	mu    sync.Mutex
	until time.Time
	timer *time.Timer
	ended chan struct{}
}

func (p *pause) current() command.Pause { return command.Pause(p.level.Load()) }

// start never weakens or shortens a pause that is in force.
func (p *pause) start(level command.Pause, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current() == command.NotPaused {
		p.ended, p.until, p.timer = make(chan struct{}), time.Time{}, time.AfterFunc(length, p.endIfDue)
	}
	p.level.Store(int32(max(level, p.current())))
	if until := time.Now().Add(length); until.After(p.until) {
		p.until = until
		p.timer.Reset(length)
	}
}

func (p *pause) endIfDue() { p.end(false) }

func (p *pause) end(early bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current() != command.NotPaused && (early || !time.Now().Before(p.until)) {
		p.level.Store(int32(command.NotPaused))
		p.timer.Stop()
		close(p.ended)
	}
}

func (p *pause) await(ctx context.Context) {
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	p.mu.Lock()
	ended := p.ended
	p.mu.Unlock()
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

// pauseClients holds every shard, so no write is under way once it has replied.
func (s *Server) pauseClients(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	length, level := c.Args.TimeoutMillis(), command.PauseAll
	switch {
	case c.Args.Word("WRITE"):
		level = command.PauseWrites
	case c.Args.Len() > 0 && !c.Args.Word("ALL"):
		return command.Error("ERR CLIENT PAUSE mode must be WRITE or ALL")
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	s.pause.start(level, length)
	c.Reply.OK()
	return nil
}

func (s *Server) unpauseClients(c *command.Call) error {
	s.pause.end(true)
	c.Reply.OK()
	return nil
}

// paused returns what must wait now, for CLIENT PAUSE or for memory that a snapshot holds.
func (s *Server) paused() command.Pause {
	level := s.pause.current()
	if level == command.NotPaused && s.store.Budget.Ask(memory.Change, 0) != nil {
		return command.PauseWrites
	}
	return level
}

// awaitUnpaused returns when the pause may have ended.
func (s *Server) awaitUnpaused(ctx context.Context) {
	if s.pause.current() != command.NotPaused {
		s.pause.await(ctx)
		return
	}
	s.pause.waiting.Add(1)
	defer s.pause.waiting.Add(-1)
	for budget := s.store.Budget; budget.Ask(memory.Change, 0) != nil && ctx.Err() == nil; time.Sleep(memory.RetryInterval) {
		budget.Stall()
	}
}
