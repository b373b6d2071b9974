package connection

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/dispatch"
)

// A Pause is the state of CLIENT PAUSE. The zero value is not paused.
type Pause struct {
	level atomic.Int32

	mu    sync.Mutex
	until time.Time
	timer *time.Timer
	ended context.Context
	lift  context.CancelFunc
}

// Level returns which commands must wait.
func (p *Pause) Level() dispatch.Pause { return dispatch.Pause(p.level.Load()) }

// Start never weakens or shortens a pause that is in force.
func (p *Pause) Start(level dispatch.Pause, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Level() == dispatch.NotPaused {
		p.ended, p.lift = context.WithCancel(context.Background())
		p.until, p.timer = time.Time{}, time.AfterFunc(length, func() { p.end(false) })
	}
	p.level.Store(int32(max(level, p.Level())))
	if until := time.Now().Add(length); until.After(p.until) {
		p.until = until
		p.timer.Reset(length)
	}
}

// Lift ends the pause early.
func (p *Pause) Lift() { p.end(true) }

func (p *Pause) end(early bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Level() != dispatch.NotPaused && (early || !time.Now().Before(p.until)) {
		p.level.Store(int32(dispatch.NotPaused))
		p.timer.Stop()
		p.lift()
	}
}

// Wait returns what a paused command waits for.
func (p *Pause) Wait() command.Wait {
	p.mu.Lock()
	defer p.mu.Unlock()
	return command.Wait{Until: p.ended}
}

// pauseClients holds every shard, so no write is under way once it has replied.
func (s *Server) pauseClients(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	length, level := syntax.TimeoutMillis(&c.Args), dispatch.PauseAll
	switch {
	case c.Args.Word("WRITE"):
		level = dispatch.PauseWrites
	case c.Args.Len() > 0 && !c.Args.Word("ALL"):
		return command.Error("ERR CLIENT PAUSE mode must be WRITE or ALL")
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	s.Pause.Start(level, length)
	c.Reply.OK()
	return nil
}

func (s *Server) unpauseClients(c *command.Call) error {
	s.Pause.Lift()
	c.Reply.OK()
	return nil
}
