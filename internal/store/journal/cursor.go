package journal

import "slices"

// A Cursor is one replica's place in a Backlog, which keeps the bytes from there on.
type Cursor struct {
	backlog      *Backlog
	offset       int64
	idle, closed bool
	arrived      chan struct{}
	lost         func()
}

// Open returns a cursor at offset, or nil if that is not held. If it falls too far behind,
// it is closed and lost is called, which must not block.
func (b *Backlog) Open(offset int64, lost func()) *Cursor {
	b.mu.Lock()
	defer b.mu.Unlock()
	if offset < b.start || offset > b.End() {
		return nil
	}
	c := &Cursor{backlog: b, offset: offset, arrived: make(chan struct{}, 1), lost: lost}
	b.cursors = append(b.cursors, c)
	return c
}

// Take copies some of the next bytes to p, and returns how many.
func (c *Cursor) Take(p []byte) (n int) {
	b := c.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	for !c.closed && n < len(p) && c.offset < b.End() {
		at := c.offset - b.start
		block := b.blocks[at/blockLen][at%blockLen:]
		copied := copy(p[n:], block[:min(int64(len(block)), b.End()-c.offset)])
		n, c.offset = n+copied, c.offset+int64(copied)
	}
	c.idle = n == 0
	return n
}

// Arrived delivers once there is more after a Take that found nothing, and after a Signal.
func (c *Cursor) Arrived() <-chan struct{} { return c.arrived }

func (c *Cursor) wake() {
	c.idle = false
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// Behind returns how many bytes wait to be taken.
func (c *Cursor) Behind() int64 {
	c.backlog.mu.Lock()
	defer c.backlog.mu.Unlock()
	return c.backlog.End() - c.offset
}

// Close lets go of the bytes.
func (c *Cursor) Close() {
	b := c.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	c.closed = true
	b.cursors = slices.DeleteFunc(b.cursors, func(other *Cursor) bool { return other == c })
}
