package replication

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/persistence"
)

// receiveCopy builds the primary's data beside the old, which is served until the new is whole.
func (c *connection) receiveCopy(ctx context.Context, id string, offset int64) error {
	c.copied = true
	c.mu.Lock()
	c.Foreign = id != c.history.id
	c.mu.Unlock()
	c.enter(Copying, c.cause)
	c.Log.Info("Taking a full copy", "primary", c.primary)
	t, err := c.openTransfer()
	if err != nil {
		return err
	}
	db := 0
	aux := func(name, value string) {
		if name == auxDatabase {
			db, _ = strconv.Atoi(value)
		}
	}
	staged, err := c.stage(ctx, t, aux)
	if err == nil && db >= c.Store.Databases {
		err = fmt.Errorf("the primary has selected database %d, but databases is %d", db, c.Store.Databases)
	}
	if err != nil {
		return c.abandon(staged, err)
	}
	c.saved = c.Files.Install(staged)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget()
	c.history, c.Foreign, c.Drifting = history{id: id, kept: true}, false, false
	c.backlog.Restart(offset, db)
	c.dialect.restart()
	return nil
}

// stage goes by way of a file if there is no room for the old data and the new.
func (c *connection) stage(ctx context.Context, t *transfer, aux func(name, value string)) (*keyspace.Store, error) {
	if budget := c.Store.Budget; !c.cramped && budget.CanBorrow(budget.Data()) {
		staged, length, err := c.Files.Stage(t, aux)
		if err == nil {
			err = t.finish(length)
		}
		return staged, err
	}
	return c.Files.StageOnDisk(ctx, t, t.finish, aux, func() { _ = c.diverged(nil) })
}

func (c *connection) abandon(staged *keyspace.Store, err error) error {
	if staged != nil {
		persistence.Discard(staged)
	}
	err = fmt.Errorf("cannot load the full copy: %w", err)
	switch {
	case c.broken != nil:
		return c.broken
	case persistence.IsTooLarge(err) && !c.cramped:
		c.cramped = true
		return err
	}
	return haltError{err}
}

// A transfer is a snapshot on its way, which has either a length or a mark at its end.
type transfer struct {
	io.LimitedReader
	length int64
	marked bool
}

func (c *connection) openTransfer() (*transfer, error) {
	header, err := c.line()
	if err != nil {
		return nil, err
	}
	t := &transfer{length: math.MaxInt64, marked: strings.HasPrefix(header, "$EOF:") && len(header) == len("$EOF:")+idLen}
	if !t.marked {
		if t.length, err = strconv.ParseInt(header[1:], 10, 64); err != nil || header[0] != '$' {
			return nil, fmt.Errorf("the primary sent, in place of a snapshot: %.300s", header)
		}
	}
	t.R, t.N = c.in, t.length
	return t, nil
}

// finish takes what is left after a snapshot of the given length. Nothing follows a mark
// until the replica has acknowledged, so reading ahead cannot have passed it.
func (t *transfer) finish(length int64) error {
	if t.marked {
		t.N = length + idLen - (t.length - t.N)
	}
	if t.N < 0 {
		return errors.New("more than the end mark follows the snapshot")
	}
	_, err := io.CopyN(io.Discard, t, t.N)
	return err
}
