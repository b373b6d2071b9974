package replication

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
)

// noteRequest handles REPLCONF GETACK. Only a Bitloom says whether it asks for WAIT or for WAITAOF,
// so any request from a Redis is a reason to sync, unless appendfsync is no.
func (a *applier) noteRequest(c *command.Call) error {
	args := c.Args.All()
	certain := command.IsWord(args[len(args)-1], "fack")
	possible := !a.toBitloom && c.Settings().AppendFsync != "no"
	a.asked, a.syncWanted = true, a.syncWanted || certain || possible
	return nil
}

// answer writes the log, and then acknowledges if the primary has asked.
func (a *applier) answer() error {
	if err := a.flushLog(); err != nil || !a.asked {
		return err
	}
	if a.Settings.Get().AppendFsync == "always" {
		a.noteDurable()
	}
	a.acknowledge()
	if a.syncWanted {
		select {
		case a.syncRequests <- struct{}{}:
		default: // the sync that is due will cover these writes too
		}
	}
	a.asked, a.syncWanted = false, false
	return nil
}

// flushLog fails while the disk does, since the writes would otherwise pile up in memory.
func (c *connection) flushLog() error {
	if err := c.Files.Flush(true); err != nil {
		return fmt.Errorf("cannot write the append-only log: %w", err)
	}
	return nil
}

func (c *connection) acknowledge() {
	offset := c.backlog.End()
	if c.flushLog() == nil {
		c.send("REPLCONF", "ACK", strconv.FormatInt(offset, 10), "FACK", strconv.FormatInt(c.durable.Load(), 10),
			"LACKS", fmt.Sprint(c.dialect.avoided.Load()))
	}
}

func (c *connection) keepInTouch(ctx context.Context) {
	sched.Every(ctx, time.Second, func() {
		if c.linkUp.Load() {
			c.acknowledge()
		} else {
			c.write([]byte("\n"))
		}
	})
}

// trackDurability syncs the log once a second, and at once on request. It has a goroutine of
// its own, so that a slow disk delays no acknowledgement.
func (c *connection) trackDurability(ctx context.Context) {
	var wanted int64
	for pause := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-c.syncRequests:
			wanted = c.backlog.End()
		case <-time.After(pause):
		}
		s := c.Settings.Get()
		if (s.AppendFsync != "no" || c.durable.Load() < wanted) && c.noteDurable() {
			c.acknowledge()
		}
		// After a full copy, the log cannot be synced until it has been rewritten.
		pause = either(s.AppendOnly() && c.durable.Load() < wanted, tick, time.Second)
	}
}

func (c *connection) noteDurable() (advanced bool) {
	offset := c.backlog.End()
	if advanced = offset > c.durable.Load() && c.Files.Sync(); advanced {
		c.durable.Store(offset)
	}
	return advanced
}
