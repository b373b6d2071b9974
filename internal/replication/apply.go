package replication

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// An applier runs the commands that a primary sends.
type applier struct {
	*connection
	session *dispatch.Session
	reader  *resp.LogReader
	// held is the bytes of a transaction that has not run yet. If the link is cut, the primary sends them again.
	held       [][]byte
	heldMemory memory.Buffer
	asked      bool // for an acknowledgement
	syncWanted bool
}

func (c *connection) applyStream(ctx context.Context) error {
	input := c.Store.Budget.NewBuffer(memory.Replay)
	a := &applier{connection: c, heldMemory: c.Store.Budget.NewBuffer(memory.Replay), asked: true}
	a.session = dispatch.NewReplaySession(a.table(), c.Store, c.Settings, c.Files.Skip)
	a.reader = resp.NewLogReader(c.in, func(size int) error { return a.session.Tx.Reallocate(&input, size) })
	a.session.Tx.DB = c.backlog.DB()
	client := c.Enlist(ctx, c.socket, a.session)
	defer func() {
		if a.session.HalfDone() { // after a panic
			a.session.Tx.Abandon()
		}
		client.Close()
		a.session.Close()
		input.Clear()
		a.heldMemory.Clear()
	}()
	for {
		before := c.backlog.End()
		c.AwaitResume(ctx)
		if err := a.runArrived(ctx); err != nil {
			return err
		}
		client.Applied(c.backlog.End() - before)
		if err := a.answer(); err != nil {
			return err
		}
		if err := a.reader.Fill(); err != nil {
			return err
		}
	}
}

// table has its own names and those of rename-command, which is how a Redis primary passes commands on.
func (a *applier) table() *command.Table {
	families := a.adapt(a.Families, a.toBitloom)
	if !a.toBitloom {
		families = wrapped(families, a.watchForDrift)
	}
	table := command.NewTable(append(families, command.Family{Commands: []command.Command{
		{Name: "ping", Arity: -1, Run: func(*command.Call) error { return nil }},
		{Name: "replconf", Arity: -1, Run: a.noteRequest},
	}})...)
	table.CountIn(a.Served())
	table.Alias(a.Settings.Get().RenamedCommands)
	return table
}

func (a *applier) runArrived(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := a.session.Tx.Ask(memory.Replay, 0); err != nil { // nothing is half done, so the link may resume when there is room
			return err
		}
		commands, offsets, err := a.reader.Next(dispatch.RunLength)
		if failure := a.run(commands, offsets); failure != nil {
			return a.diverged(failure)
		}
		if _, malformed := errors.AsType[resp.ProtocolError](err); malformed {
			return haltError{fmt.Errorf("cannot read the primary's commands: %w", err)}
		}
		if err != nil || len(commands) < dispatch.RunLength {
			return err
		}
	}
	return ctx.Err()
}

// run applies commands and copies them to the backlog, but for a transaction that is still open.
func (a *applier) run(commands [][][]byte, offsets []int64) error {
	if len(commands) == 0 {
		return nil
	}
	a.steady.Lock()
	defer a.steady.Unlock()
	if _, err := a.session.Replay(commands); err != nil {
		return fmt.Errorf("cannot apply %w", err)
	}
	done := len(commands)
	if a.session.InTransaction() {
		done = lastMulti(commands)
	}
	if done >= 0 {
		db := a.session.Tx.DB
		for _, raw := range a.held {
			a.backlog.Relay(raw, db)
		}
		a.held = nil
		a.heldMemory.Clear()
		a.backlog.Relay(a.reader.Raw(offsets[0], offsets[done]), db)
	}
	if open := a.reader.Raw(offsets[max(done, 0)], offsets[len(commands)]); len(open) > 0 {
		if err := a.session.Tx.Grow(&a.heldMemory, len(open)); err != nil {
			return err
		}
		a.held = append(a.held, bytes.Clone(open))
	}
	return nil
}

func lastMulti(commands [][][]byte) int {
	for i, args := range slices.Backward(commands) {
		if command.IsWord(args[0], "multi") {
			return i
		}
	}
	return -1
}
