package replication

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/sched"
)

// answer writes the log, and then acknowledges if the primary has asked.
func (a *applier) answer() error {
	if err := a.flushLog(); err != nil || !a.asked {
		return err
	}
	if a.asked = false; a.Settings.Get().AppendFsync == "always" {
		a.noteDurable()
	}
	a.acknowledge()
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

// trackDurability has a goroutine of its own, so that a slow disk delays no acknowledgement.
func (c *connection) trackDurability(ctx context.Context) {
	sched.Every(ctx, time.Second, func() {
		if c.Settings.Get().AppendFsync != "no" && c.noteDurable() {
			c.acknowledge()
		}
	})
}

func (c *connection) noteDurable() (advanced bool) {
	offset := c.backlog.End()
	if advanced = offset > c.durable.Load() && c.Files.Sync(); advanced {
		c.durable.Store(offset)
	}
	return advanced
}
