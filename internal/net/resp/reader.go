// Package resp reads commands and writes replies in the Redis protocol.
//
// redcon is the codec. It trusts its input, so it is handed only whole frames whose
// lengths have been checked. The check itself splits the usual ones.
package resp

import (
	"bytes"
	"io"
	"math/bits"
	"unsafe"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

const (
	// firstReadBuffer is all that a client holds while it sends little at a time.
	firstReadBuffer = 1 << 10
	minReadBuffer   = 16 << 10
	// maxReadAhead is how far the buffer grows for a busy pipeline of small commands.
	maxReadAhead = 128 << 10
	// maxBulkAhead is the same for large commands, where it still fits the cache.
	maxBulkAhead = 512 << 10
	// maxIdleBuffer is the most that is kept while the client may be idle.
	maxIdleBuffer = 16 * maxReadAhead
	// spareClasses is the bit length of the largest buffer that is recycled.
	spareClasses = 25
	minArgs      = 64
	maxIdleArgs  = 16 << 10
	argSize      = int(unsafe.Sizeof([]byte(nil)))
)

// A Reader splits a stream into commands.
type Reader struct {
	// Limits must be set before Next is called.
	Limits Limits

	source io.Reader
	resize func(held int) error
	buffer []byte
	start  int // of the first unread command
	frame  frame
	ahead  bool // ReadAhead has read what Next may not have seen

	commands [][][]byte
	args     [][]byte // of all the commands
}

// NewReader returns a Reader of source. Before the memory that it holds changes,
// it calls resize with the new amount. If that refuses the least that will do, the stream ends.
func NewReader(source io.Reader, resize func(held int) error) *Reader {
	return &Reader{source: source, resize: resize}
}

// Fill waits for more input.
func (r *Reader) Fill() error {
	if r.ahead {
		r.ahead = false
		return nil
	}
	clear(r.commands[:cap(r.commands)]) // the words of inline commands, which resize does not count
	unread := r.buffer[r.start:]
	size := r.nextBufferSize(len(unread))
	var spare []byte
	if size > cap(r.buffer) && max(size, r.frame.end) > maxReadAhead {
		spare = takeSpare(max(size, r.frame.end))
		size = max(size, cap(spare))
	}
	if cap(r.args) > maxIdleArgs || size != cap(r.buffer) {
		r.commands, r.args = nil, nil // they would keep the old buffer alive
		var err error
		if size, err = r.reserve(size, len(unread)); err != nil {
			return err
		}
	}
	if size != cap(r.buffer) {
		if cap(spare) != size {
			spare = make([]byte, 0, size)
		}
		spare = append(spare, unread...)
		if size < cap(r.buffer) { // an outgrown one is left to the collector, since memory may be short
			giveSpare(r.buffer)
		}
		r.buffer = spare
	} else if r.start > 0 {
		r.buffer = append(r.buffer[:0], unread...)
	}
	r.start = 0
	return r.read()
}

// spares holds the large buffers that clients have given up, until the collector takes them.
// Fresh pages cost more than reading into them does. The index is the bit length of the capacity.
var spares [spareClasses + 1]scratch.Pool[[]byte]

// takeSpare returns an empty buffer of at least the given size and less than twice that, or nil.
func takeSpare(size int) []byte {
	if class := bits.Len(uint(size)); class < len(spares) {
		if spare := spares[class].TryGet(); spare != nil && cap(*spare) >= size {
			return *spare
		}
	}
	return nil
}

func giveSpare(buffer []byte) {
	if class := bits.Len(uint(cap(buffer))); cap(buffer) > maxReadAhead && class < len(spares) {
		invariants.Poison(buffer)
		spares[class].Put(new(buffer[:0]))
	}
}

// ReadAhead waits for more input while a command is blocked, so that a disconnect is
// noticed. Unlike Fill, it leaves the commands that Next returned valid.
func (r *Reader) ReadAhead() error {
	if unread := r.buffer[r.start:]; len(r.buffer) == cap(r.buffer) {
		size, err := r.reserve(2*len(unread)+minReadBuffer, len(unread))
		if err != nil {
			return err
		}
		r.commands, r.args = nil, nil
		r.buffer, r.start = append(make([]byte, 0, size), unread...), 0
	}
	r.ahead = true
	return r.read()
}

// Ahead reports whether the next Fill returns at once, with what ReadAhead has read.
func (r *Reader) Ahead() bool { return r.ahead }

// Bloated reports whether the next Fill gives back memory that an idle client should not keep.
func (r *Reader) Bloated() bool {
	return cap(r.args) > maxIdleArgs || cap(r.buffer) > maxIdleBuffer && r.Buffered() == 0
}

func (r *Reader) read() error {
	n, err := r.source.Read(r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer = r.buffer[:len(r.buffer)+n]
	if n > 0 {
		return nil
	}
	return err
}

// reserve asks for a buffer of the given size and room for its first arguments. It
// settles for less, so that a request within a limit is not refused for the slack.
func (r *Reader) reserve(size, unread int) (granted int, err error) {
	least := max(unread+minReadBuffer, min(size, r.frame.end)) // no less than is known to be on its way
	for {
		if err = r.resize(size + minArgs*argSize); err == nil || size <= least {
			return size, err
		}
		size = (size + least) / 2
	}
}

// nextBufferSize follows the bytes that have arrived, never a length's promise.
func (r *Reader) nextBufferSize(unread int) int {
	size := cap(r.buffer)
	switch {
	case size == 0:
		return firstReadBuffer
	case unread == size && r.frame.end > size+size/2:
		return min(8*size, r.frame.end+minReadBuffer) // few steps, since each is fresh memory and a copy
	case unread == size, len(r.buffer) == size && size < maxReadAhead:
		return 2 * size
	case len(r.buffer) == size && unread > size/8 && size < maxBulkAhead:
		return 2 * size // or much of every read would have to be moved to the front
	case size > maxReadAhead && len(r.buffer) < minReadBuffer && r.start > 0:
		return minReadBuffer // the large commands have stopped
	case size > maxIdleBuffer && unread == 0:
		return minReadBuffer
	}
	return size
}

// Buffered returns the number of bytes that have arrived and not been returned by Next.
func (r *Reader) Buffered() int { return len(r.buffer) - r.start }

// Next returns up to limit of the commands that have arrived whole, and any error
// that follows them. They are valid until the next call of Next or Fill.
func (r *Reader) Next(limit int) (commands [][][]byte, err error) {
	r.args, commands = r.args[:0], r.commands[:0]
	for len(commands) < limit && r.start < len(r.buffer) {
		input, start := r.buffer[r.start:], r.start
		var args [][]byte
		if input[0] == '*' {
			args, err = r.nextFrame(input)
		} else {
			args, err = r.nextLine(input)
		}
		if err != nil || r.start == start {
			break
		}
		if len(args) > 0 {
			commands = append(commands, args)
		}
	}
	r.commands = commands
	return commands, err
}

func (r *Reader) nextFrame(input []byte) ([][]byte, error) {
	if used := len(r.args); r.frame.end == 0 && !r.Limits.Anonymous {
		var length int
		if r.args, length = splitUsual(r.args, input); length > 0 {
			r.start += length
			return r.args[used:len(r.args):len(r.args)], nil
		}
	}
	if whole, err := r.frame.scan(input, r.Limits); !whole {
		return nil, err
	}
	input, count := input[:r.frame.end], r.frame.count
	r.start, r.frame = r.start+len(input), frame{}
	if count == 0 {
		return nil, nil
	}
	used := len(r.args)
	if cap(r.args)-used < count {
		size := max(count, min(2*cap(r.args), maxIdleArgs), minArgs)
		if err := r.resize(cap(r.buffer) + size*argSize); err != nil {
			return nil, err
		}
		r.args, used = make([][]byte, 0, size), 0
	}
	if args, length := splitUsual(r.args, input); length > 0 { // it came in pieces, or needed room
		r.args = args
		return args[used:len(args):len(args)], nil
	}
	r.args = r.args[:used+count]
	_, args, _, _, err := redcon.ReadNextCommand(input, r.args[used:used:used+count])
	if err != nil { // an argument is longer than it said
		return nil, ProtocolError("invalid bulk length")
	}
	return args, nil
}

func (r *Reader) nextLine(input []byte) ([][]byte, error) {
	line, _, ended := bytes.Cut(input, []byte("\n"))
	if err := unfinishedLine(line, "too big inline request"); err != nil || !ended {
		return nil, err
	}
	r.start += len(line) + 1
	words, err := SplitWords(line)
	if err != nil {
		return nil, ProtocolError("unbalanced quotes in request")
	}
	return words, nil
}
