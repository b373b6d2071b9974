package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A pause is the state of CLIENT PAUSE. The zero value is not paused.
type pause struct {
	level atomic.Int32

	mu    sync.Mutex
	until time.Time
	timer *time.Timer
	ended context.Context
	lift  context.CancelFunc
}

func (p *pause) current() dispatch.Pause { return dispatch.Pause(p.level.Load()) }

// start never weakens or shortens a pause that is in force.
func (p *pause) start(level dispatch.Pause, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current() == dispatch.NotPaused {
		p.ended, p.lift = context.WithCancel(context.Background())
		p.until, p.timer = time.Time{}, time.AfterFunc(length, func() { p.end(false) })
	}
	p.level.Store(int32(max(level, p.current())))
	if until := time.Now().Add(length); until.After(p.until) {
		p.until = until
		p.timer.Reset(length)
	}
}

func (p *pause) end(early bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current() != dispatch.NotPaused && (early || !time.Now().Before(p.until)) {
		p.level.Store(int32(dispatch.NotPaused))
		p.timer.Stop()
		p.lift()
	}
}

func (p *pause) wait() command.Wait {
	p.mu.Lock()
	defer p.mu.Unlock()
	return command.Wait{Until: p.ended}
}

// pauseClients holds every shard, so no write is under way once it has replied.
func (s *Server) pauseClients(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	length, level := c.Args.TimeoutMillis(), dispatch.PauseAll
	switch {
	case c.Args.Word("WRITE"):
		level = dispatch.PauseWrites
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
func (s *Server) paused() dispatch.Pause {
	level := s.pause.current()
	if level == dispatch.NotPaused && s.store.Budget.Ask(memory.Change, 0) != nil {
		return dispatch.PauseWrites
	}
	return level
}

// pauseEnd returns when to look again whether writes are paused.
func (s *Server) pauseEnd() command.Wait {
	if s.pause.current() != dispatch.NotPaused {
		return s.pause.wait()
	}
	if s.store.Budget.Ask(memory.Change, 0) != nil {
		s.store.Budget.Stall()
	}
	ctx, cancel := context.WithTimeout(context.Background(), memory.RetryInterval)
	return command.Wait{Until: ctx, Cancel: cancel}
}
