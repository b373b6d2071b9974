package journal

import (
	"slices"
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/net/resp"
)

const (
	noDatabase = -1
	// partLen is the size from which a buffer is closed and another begun, so that none is copied to grow.
	partLen = 1 << 20
	// maxFraming is the most that RESP adds to an argument.
	maxFraming = len("$536870912\r\n\r\n")
	// LongArg is the length from which an argument is written from where it lies, if it may be.
	LongArg = 256 << 10
)

// A Batch is the writes of a short run of commands. The zero value is empty.
type Batch struct {
	parts           []part
	tail            []byte // follows the parts
	length, copied  int    // of the parts, and of those that are not borrowed
	firstDB, lastDB int
}

// An Audience is who gets a command.
type Audience uint8

// The audiences.
const (
	Everyone Audience = iota
	LogOnly
	ReplicasOnly
)

type part struct {
	bytes    []byte
	audience Audience
	borrowed bool // it belongs to the command's sender
}

// Empty reports whether there is nothing to append.
func (b *Batch) Empty() bool { return b.length+len(b.tail) == 0 }

// Copied returns the memory that the batch holds, in bytes.
func (b *Batch) Copied() int { return b.copied + len(b.tail) }

// Large reports whether a Journal takes over the batch's parts instead of copying them.
func (b *Batch) Large() bool { return b.length >= LongArg }

// Add records a command that ran in the given database.
func (b *Batch) Add(db int, args ...[]byte) {
	b.selectDB(db)
	b.tail = resp.AppendCommand(b.tail, args...)
	if len(b.tail) >= partLen {
		b.closePart(Everyone)
	}
}

// AddFor is Add for any audience, and for a command of any size. It does not copy a long argument that
// is one of lent, which must stay as they are until the journal has been flushed or told to CopyBorrowed.
func (b *Batch) AddFor(audience Audience, db int, args, lent [][]byte) {
	if b.selectDB(db); audience != Everyone {
		b.closePart(Everyone)
		defer b.closePart(audience)
	}
	b.tail = redcon.AppendArray(b.tail, len(args))
	for _, arg := range args {
		if i := indexOfLong(lent, arg); i >= 0 {
			b.tail = append(strconv.AppendInt(append(b.tail, '$'), int64(len(arg)), 10), "\r\n"...)
			b.closePart(audience)
			b.parts, b.length = append(b.parts, part{lent[i], audience, true}), b.length+len(arg)
			b.tail = append(b.tail, "\r\n"...)
		} else if b.tail = redcon.AppendBulk(slices.Grow(b.tail, len(arg)+maxFraming), arg); len(b.tail) >= partLen {
			b.closePart(audience)
		}
	}
}

func indexOfLong(args [][]byte, arg []byte) int {
	if len(arg) < LongArg {
		return -1
	}
	return slices.IndexFunc(args, func(other []byte) bool { return len(other) == len(arg) && &other[0] == &arg[0] })
}

func (b *Batch) closePart(audience Audience) {
	if n := len(b.tail); n > 0 {
		b.parts = append(b.parts, part{bytes: b.tail[:n:n], audience: audience})
		b.tail, b.length, b.copied = b.tail[n:], b.length+n, b.copied+n
	}
}

func (b *Batch) selectDB(db int) {
	if b.Empty() {
		b.firstDB = db
	} else if db != b.lastDB {
		b.tail = appendSelect(b.tail, db)
	}
	b.lastDB = db
}

// Reset empties the batch.
func (b *Batch) Reset() {
	if b.tail = b.tail[:0]; b.Large() {
		b.tail = nil
	}
	clear(b.parts)
	b.parts, b.length, b.copied = b.parts[:0], 0, 0
}

func appendSelect(dst []byte, db int) []byte {
	var digits [20]byte
	return resp.AppendCommand(dst, []byte("SELECT"), strconv.AppendInt(digits[:0], int64(db), 10))
}
