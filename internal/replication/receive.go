package replication

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// receiveCopy builds the primary's data beside the old, which is served until the new is whole.
func (c *connection) receiveCopy(ctx context.Context, id string, offset int64) error {
	c.copied = true
	c.mu.Lock()
	superseded := c.Origin != "" && c.Origin != c.origin // its last primary's writes may end here
	c.Foreign = id != c.history.id
	c.mu.Unlock()
	if superseded {
		c.Files.MarkDeposed()
	}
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
	c.noteOrigin()
	return nil
}

// stage goes by way of a file if there is no room for the old data and the new.
func (c *connection) stage(ctx context.Context, t *transfer, aux func(name, value string)) (*keyspace.Store, error) {
	if budget := c.Store.Budget; !c.cramped && budget.Data() <= budget.Room(memory.Loan) {
		staged, length, err := c.Files.Stage(t, aux)
		if err == nil {
			err = t.Finish(length)
		}
		return staged, err
	}
	return c.Files.StageOnDisk(ctx, t, aux, func() { _ = c.diverged(nil) })
}

func (c *connection) abandon(staged *keyspace.Store, err error) error {
	if staged != nil {
		persist.Discard(staged)
	}
	err = fmt.Errorf("cannot load the full copy: %w", err)
	switch {
	case c.broken != nil:
		return c.broken
	case errors.Is(err, memory.ErrFull) && !c.cramped:
		c.cramped = true
		return err
	}
	return haltError{err}
}

// A transfer is a snapshot on its way, which has either a length or a mark at its end.
type transfer struct {
	io.LimitedReader
	length int64
	mark   []byte
	latest []byte // the last bytes that were read, as many as a mark has
}

func (c *connection) openTransfer() (*transfer, error) {
	header, err := c.line()
	if err != nil {
		return nil, err
	}
	t := &transfer{length: math.MaxInt64}
	if mark, marked := strings.CutPrefix(header, "$EOF:"); marked && len(mark) == idLen {
		t.mark = []byte(mark)
	} else if t.length, err = strconv.ParseInt(header[1:], 10, 64); err != nil || header[0] != '$' {
		return nil, fmt.Errorf("the primary sent, in place of a snapshot: %.300s", header)
	}
	t.R, t.N = c.in, t.length
	return t, nil
}

// Read ends after the mark, if there is one.
func (t *transfer) Read(p []byte) (int, error) {
	if t.mark != nil && bytes.Equal(t.latest, t.mark) {
		return 0, io.EOF
	}
	n, err := t.LimitedReader.Read(p)
	t.latest = append(t.latest, p[max(n-idLen, 0):n]...)
	t.latest = t.latest[max(len(t.latest)-idLen, 0):]
	return n, err
}

// Rest implements persist.Transfer.
func (t *transfer) Rest(out io.Writer) (length int64, err error) {
	_, err = io.Copy(out, t)
	return t.length - t.N - int64(len(t.mark)), err
}

// Finish takes what is left after a snapshot of the given length. Nothing follows a mark
// until the replica has acknowledged, so reading ahead cannot have passed it.
func (t *transfer) Finish(length int64) error {
	if t.mark != nil {
		t.N = length + idLen - (t.length - t.N)
	}
	if t.N < 0 {
		return errors.New("more than the end mark follows the snapshot")
	}
	_, err := io.CopyN(io.Discard, t, t.N)
	return err
}
