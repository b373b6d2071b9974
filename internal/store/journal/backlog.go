package journal

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/store/memory"
)

const blockLen = 64 << 10

// A Backlog is the recent part of the stream that replicas read. They all share it, each
// at its own offset, so appending costs the same however many there are and however slow.
//
// On a primary it takes batches. On a replica it takes the primary's bytes as they came,
// so that an offset means the same everywhere, also after a failover.
type Backlog struct {
	leading        atomic.Bool
	end, lastWrite atomic.Int64

	mu         sync.Mutex
	blocks     []*[blockLen]byte
	start      int64 // of the first block
	db         int
	keep, most int64
	memory     memory.Buffer
	cursors    []*Cursor
	selecting  []byte
}

// NewBacklog returns an empty backlog that takes no batches yet.
func NewBacklog(budget *memory.Budget) *Backlog {
	return &Backlog{db: noDatabase, memory: budget.NewBuffer(memory.Output)}
}

// SetLimits says how many bytes to keep in any case, and how many at most for a cursor.
func (b *Backlog) SetLimits(keep, most int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.keep, b.most = keep, max(keep, most)
}

// Leading reports whether the backlog, which may be nil, takes batches.
func (b *Backlog) Leading() bool { return b != nil && b.leading.Load() }

// Lead starts or stops the taking of batches, of which the next will name its database. It needs every shard.
func (b *Backlog) Lead(on bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.leading.Store(on); on {
		b.db = noDatabase
		b.lastWrite.Store(b.End())
	}
}

// Restart forgets everything, and goes on from the given offset and database.
func (b *Backlog) Restart(offset int64, db int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.restart(offset, db)
}

// Skip leaves a gap for a write that could not be appended, so that every replica needs a full copy.
func (b *Backlog) Skip() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.restart(b.End()+1, noDatabase)
	b.lastWrite.Store(b.End())
}

func (b *Backlog) restart(offset int64, db int) {
	b.loseBefore(b.End() + 1)
	b.memory.Clear()
	b.blocks, b.start, b.db = nil, offset, db
	b.end.Store(offset)
}

// End returns the offset of the next byte.
func (b *Backlog) End() int64 { return b.end.Load() }

// LastWrite returns the end of the last batch.
func (b *Backlog) LastWrite() int64 { return b.lastWrite.Load() }

// Held returns the offsets between which a cursor can start.
func (b *Backlog) Held() (start, end int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.start, b.End()
}

// Memory returns the bytes that the backlog holds.
func (b *Backlog) Memory() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.memory.Size()
}

// DB returns the database that is selected at the end.
func (b *Backlog) DB() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return max(b.db, 0)
}

// Append copies the batch's commands to the end, if the backlog is leading.
func (b *Backlog) Append(batch *Batch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.Leading() { // a message holds no shard, so it can come late
		return
	}
	if batch.firstDB != b.db {
		b.selecting = appendSelect(b.selecting[:0], batch.firstDB)
		b.write(b.selecting)
	}
	b.db = batch.lastDB
	for _, p := range batch.parts {
		if p.audience != LogOnly {
			b.write(p.bytes)
		}
	}
	b.write(batch.tail)
	b.lastWrite.Store(b.End())
}

// Signal appends a command that concerns only the links, and has it sent at once.
func (b *Backlog) Signal(command []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.Leading() {
		b.write(command)
		for _, c := range b.cursors {
			c.wake()
		}
	}
}

// Relay appends whole commands from a primary, after which db is selected.
func (b *Backlog) Relay(commands []byte, db int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.db = db
	b.write(commands)
}

func (b *Backlog) write(p []byte) {
	for len(p) > 0 {
		if b.End() == b.start+int64(len(b.blocks))*blockLen {
			b.grow()
		}
		n := copy(b.blocks[len(b.blocks)-1][(b.End()-b.start)%blockLen:], p)
		b.end.Add(int64(n))
		p = p[n:]
	}
	for _, c := range b.cursors {
		if c.idle {
			c.wake()
		}
	}
}

// grow adds a block, which is an old one if any is no longer needed or memory is full.
func (b *Backlog) grow() {
	b.loseBefore(b.End() - b.most)
	block := b.trim()
	for b.memory.Resize((len(b.blocks)+1)*blockLen) != nil && len(b.blocks) > 0 {
		block = b.dropFirst()
	}
	if block == nil {
		block = new([blockLen]byte)
	}
	b.blocks = append(b.blocks, block)
}

// trim drops the blocks that nobody needs, and returns one of them, if there is any.
func (b *Backlog) trim() (spare *[blockLen]byte) {
	needed := b.End() - b.keep
	for _, c := range b.cursors {
		needed = min(needed, c.offset)
	}
	for b.start+blockLen <= needed {
		spare = b.dropFirst()
	}
	return spare
}

// Trim gives back the memory of what every replica has taken, as the next write would.
func (b *Backlog) Trim() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.trim() != nil {
		b.memory.Release(max(b.memory.Size()-len(b.blocks)*blockLen, 0))
	}
}

func (b *Backlog) dropFirst() *[blockLen]byte {
	first := b.blocks[0]
	b.blocks[0], b.blocks, b.start = nil, b.blocks[1:], b.start+blockLen
	b.loseBefore(b.start)
	return first
}

func (b *Backlog) loseBefore(offset int64) {
	b.cursors = slices.DeleteFunc(b.cursors, func(c *Cursor) bool {
		if c.closed = c.offset < offset; c.closed {
			c.lost()
		}
		return c.closed
	})
}
