package resp

import (
	"bytes"
	"io"
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/scratch"
)

const (
	// PieceSize is the size from which replies are worth a system call of their own.
	PieceSize = 64 << 10
	// MinViewed is the shortest string that is better sent as a View than copied into the buffer.
	MinViewed = 32<<10 + 1
	// MaxCopied is the longest string that is better copied into the buffer than streamed.
	MaxCopied = 256 << 10
	// sealAt is the size at which a Writer hands its bytes on and starts afresh.
	sealAt = 512 << 10
)

// A large buffer is only lent to a connection, until its replies have left.
type largeBuffer [sealAt + MaxCopied + PieceSize]byte

var largeBuffers scratch.Pool[largeBuffer]

// An Error is a reply's text, starting with its code: "ERR syntax error".
type Error string

func (e Error) Error() string { return string(e) }

// A Stream is part of a reply that is produced only as the socket takes it.
type Stream interface {
	io.WriterTo
	// Size returns the memory that the stream keeps alive.
	Size() int
	// Release is called once, whether or not the stream was written.
	Release()
}

// A View is a Stream that can be read from any offset, so it is sent from where it lies in memory.
type View interface {
	Stream
	Len() int
	// Span returns some of the bytes from at on, and at least one. They are either the View's
	// own, and valid until Release, or have been built at the start of room, which is not empty.
	Span(at int, room []byte) (span []byte, built bool)
}

// A Sink takes the pieces of long replies, in order.
type Sink interface {
	// Stage copies piece.
	Stage(piece []byte)
	StageStream(Stream)
	// Broken reports whether pieces are being thrown away.
	Broken() bool
}

// A Writer encodes replies in RESP2 or RESP3. The zero value writes RESP2 and
// keeps every byte until Take.
type Writer struct {
	// RESP3 selects the protocol version.
	RESP3 bool
	// Muted drops whatever is written.
	Muted bool
	// Sink, if set, takes whatever precedes the bytes that Take returns.
	Sink   Sink
	buffer []byte
	lent   *largeBuffer
	own    []byte // the small buffer, while a large one is lent
}

// Len returns the number of bytes that Take would return.
func (w *Writer) Len() int { return len(w.buffer) }

// Take removes and returns the buffered bytes. They are valid until the next write.
func (w *Writer) Take() []byte {
	taken := w.buffer
	w.buffer = w.buffer[:0]
	return taken
}

// put makes extended, the buffer with one more element, the buffer.
func (w *Writer) put(extended []byte) {
	if w.Muted {
		return
	}
	w.buffer = extended
	if len(extended) >= sealAt {
		w.Seal()
	}
}

// Seal hands the buffered bytes to the Sink, if there is one.
func (w *Writer) Seal() {
	if w.Sink != nil && len(w.buffer) > 0 {
		w.Sink.Stage(w.Take())
	}
}

// makeRoom prepares for a string of the given length.
func (w *Writer) makeRoom(length int) {
	const framing = len("$262144\r\n\r\n")
	if need := len(w.buffer) + length + framing; need > PieceSize/2 && need > cap(w.buffer) && w.lent == nil && w.Sink != nil {
		w.lent = largeBuffers.Get()
		w.own, w.buffer = w.buffer[:0], append(w.lent[:0], w.buffer...)
	}
}

// Shrink gives up a large buffer. Call it when the bytes from Take are no longer needed.
func (w *Writer) Shrink() {
	if len(w.buffer) > 0 || cap(w.buffer) <= PieceSize {
		return
	}
	if w.lent != nil {
		invariants.Poison(w.lent[:])
		largeBuffers.Put(w.lent)
	}
	if cap(w.own) > PieceSize {
		w.own = nil
	}
	w.buffer, w.own, w.lent = w.own, nil, nil
}

// Raw writes bytes that are already encoded.
func (w *Writer) Raw(encoded string) { w.put(append(w.buffer, encoded...)) }

func (w *Writer) either(resp2, resp3 string) {
	if w.RESP3 {
		w.Raw(resp3)
	} else {
		w.Raw(resp2)
	}
}

func (w *Writer) header(kind byte, n int) {
	w.put(append(strconv.AppendInt(append(w.buffer, kind), int64(n), 10), '\r', '\n'))
}

// OK writes the status OK.
func (w *Writer) OK() { w.put(redcon.AppendOK(w.buffer)) }

// Status writes a simple string. Line breaks become spaces.
func (w *Writer) Status(text string) { w.put(redcon.AppendString(w.buffer, text)) }

// Error writes an error, whose text starts with its code. Line breaks become spaces.
func (w *Writer) Error(text string) { w.put(redcon.AppendError(w.buffer, text)) }

// Int64 writes an integer.
func (w *Writer) Int64(n int64) { w.put(redcon.AppendInt(w.buffer, n)) }

// Int writes an integer.
func (w *Writer) Int(n int) { w.Int64(int64(n)) }

// Bit writes the integer 1 or 0.
func (w *Writer) Bit(on bool) {
	digit := byte('0')
	if on {
		digit = '1'
	}
	w.put(append(w.buffer, ':', digit, '\r', '\n'))
}

// Bool writes a boolean, which is a Bit in RESP2.
func (w *Writer) Bool(truth bool) {
	if !w.RESP3 {
		w.Bit(truth)
		return
	}
	letter := byte('f')
	if truth {
		letter = 't'
	}
	w.put(append(w.buffer, '#', letter, '\r', '\n'))
}

// Null writes a missing value.
func (w *Writer) Null() { w.either("$-1\r\n", "_\r\n") }

// NullArray writes a missing array.
func (w *Writer) NullArray() { w.either("*-1\r\n", "_\r\n") }

// Bulk writes a binary string.
func (w *Writer) Bulk(p []byte) {
	if n, at := len(p), len(w.buffer); n < 100 && at+n+len("$99\r\n\r\n") <= min(cap(w.buffer), sealAt-1) && !w.Muted {
		w.buffer = w.buffer[:at+putShortBulk(w.buffer[at:cap(w.buffer)], p)]
		return
	}
	if w.Drops(len(p)) {
		return
	}
	if len(p) <= MaxCopied || w.Sink == nil || w.Muted {
		w.makeRoom(len(p))
		w.put(redcon.AppendBulk(w.buffer, p))
		return
	}
	w.header('$', len(p))
	for n := 0; len(p) > 0; p = p[n:] { // through the buffer, or every caller's p would escape
		n = min(len(p), MaxCopied)
		w.makeRoom(n)
		w.put(append(w.buffer, p[:n]...))
	}
	w.Raw("\r\n")
}

// putShortBulk encodes a string of under 100 bytes in dst, and returns the length of that.
func putShortBulk(dst, p []byte) (n int) {
	dst[0], n = '$', 1
	if len(p) >= 10 {
		dst[1], n = '0'+byte(len(p))/10, 2
	}
	dst[n], dst[n+1], dst[n+2] = '0'+byte(len(p))%10, '\r', '\n'
	n += 3 + copy(dst[n+3:], p)
	dst[n], dst[n+1] = '\r', '\n'
	return n + 2
}

// BulkString writes a binary string.
func (w *Writer) BulkString(s string) { w.put(redcon.AppendBulkString(w.buffer, s)) }

// BulkFunc writes the binary string of the given length that fill appends.
func (w *Writer) BulkFunc(length int, fill func(dst []byte) []byte) {
	w.makeRoom(length)
	w.header('$', length)
	w.put(append(fill(w.buffer), '\r', '\n'))
}

// BulkStream writes the binary string of the given length that s produces.
func (w *Writer) BulkStream(length int, s Stream) {
	w.header('$', length)
	w.Stream(s)
	w.Raw("\r\n")
}

// Stream writes the bytes that s produces, which are already encoded.
func (w *Writer) Stream(s Stream) {
	switch {
	case w.Muted:
		s.Release()
	case w.Sink != nil:
		w.Seal()
		w.Sink.StageStream(s)
	default:
		whole := bytes.NewBuffer(w.buffer)
		_, err := s.WriteTo(whole)
		if s.Release(); err != nil {
			panic(err) // its source has failed, and part of the reply has been written
		}
		w.buffer = whole.Bytes()
	}
}

// Text writes a string that is meant for people, such as INFO's.
func (w *Writer) Text(s string) {
	w.makeRoom(len(s))
	if !w.RESP3 {
		w.BulkString(s)
		return
	}
	w.header('=', len("txt:")+len(s))
	w.Raw("txt:" + s + "\r\n")
}

// Array starts an array of n elements.
func (w *Writer) Array(n int) { w.put(redcon.AppendArray(w.buffer, n)) }

// Map starts a map of n pairs, which is a flat array in RESP2.
func (w *Writer) Map(n int) {
	if w.RESP3 {
		w.header('%', n)
	} else {
		w.Array(2 * n)
	}
}

// Set starts a set of n elements, which is an array in RESP2.
func (w *Writer) Set(n int) { w.aggregate('~', n) }

// Push starts a message of n elements that no command asked for.
func (w *Writer) Push(n int) { w.aggregate('>', n) }

func (w *Writer) aggregate(resp3Kind byte, n int) {
	if w.RESP3 {
		w.header(resp3Kind, n)
	} else {
		w.Array(n)
	}
}

// Broken reports whether bytes are being thrown away, so that a long reply can stop early.
func (w *Writer) Broken() bool { return w.Muted || w.Sink != nil && w.Sink.Broken() }

// Drops reports whether a string of this length is better not even copied, since nobody will
// read it. A short one costs less to copy than to ask about.
func (w *Writer) Drops(length int) bool { return length > 4<<10 && w.Broken() }

// Bulks writes an array of binary strings.
func (w *Writer) Bulks(elements [][]byte) {
	w.Array(len(elements))
	for _, element := range elements {
		w.Bulk(element)
	}
}

// AppendCommand appends the frame that a client would send for args.
func AppendCommand(dst []byte, args ...[]byte) []byte {
	dst = redcon.AppendArray(dst, len(args))
	for _, arg := range args {
		dst = redcon.AppendBulk(dst, arg)
	}
	return dst
}
