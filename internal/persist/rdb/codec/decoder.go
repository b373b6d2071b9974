package codec

import (
	"errors"
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const (
	// PieceLen is the most bytes that are taken at once. A filter keeps a piece as a page.
	PieceLen = paged.PageSize
	// A value may grow by admitStep, or by one part in admitShare, before Admit is asked again.
	// Asking for a large total is slow, and may start a collection.
	admitStep, admitShare = 16 << 10, 16
)

var zeros [PieceLen]byte

// A Decoder buffers input and keeps its checksum. It keeps its first error and reads
// zeros from then on, so only loops and allocations need to check.
type Decoder struct {
	in     io.Reader // nil if the buffer is all there is
	buffer []byte
	at     int    // the next byte of the buffer
	start  int64  // the offset of the buffer in the input
	crc    uint64 // of what came before the buffer
	err    error

	// Settings has the limits of packed hashes, sets and sorted sets.
	Settings *config.Settings
	// Admit, if set, is asked before each large allocation, with the total for the value so far.
	Admit func(bytes int) error
	// ColdFile, if set, returns the cold file of a name. ThawCold brings its chunks into memory.
	ColdFile func(name string) (*bitmap.ColdFile, error)
	ThawCold bool
	// Version is that of the format.
	Version  int
	admitted int // for the current value and the templates

	templates  map[uint64]Template
	beside     int // bytes held beside the current value: templates, and the window
	sharedSize int // of those that outlast the current value

	window []byte // the latest output of LZF

	// Text, Field, Value and Offsets are room that the caller may use.
	Text, Field, Value []byte
	Offsets            []uint16
}

// FromStream makes d read a stream.
func (d *Decoder) FromStream(in io.Reader) { d.in, d.buffer = in, make([]byte, 0, bufferLen) }

// FromBytes makes d read p.
func (d *Decoder) FromBytes(p []byte) { d.buffer = p }

// Reset keeps only the window, and room for strings that is small.
func (d *Decoder) Reset() {
	if cap(d.Text) > PieceLen {
		d.Text = nil
	}
	if cap(d.Field) > PieceLen {
		d.Field = nil
	}
	*d = Decoder{window: d.window, Text: d.Text, Field: d.Field}
}

// Buffered returns how many bytes can be taken without reading.
func (d *Decoder) Buffered() int { return len(d.buffer) - d.at }

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

// Offset returns how many bytes have been taken.
func (d *Decoder) Offset() int64 { return d.start + int64(d.at) }

// OK reports whether there has been no error.
func (d *Decoder) OK() bool { return d.err == nil }

// Fail keeps err, unless it is nil or not the first.
func (d *Decoder) Fail(err error) {
	if d.OK() && err != nil {
		d.err, d.buffer = err, d.buffer[:d.at]
	}
}

// Failf is Fail for a formatted error.
func (d *Decoder) Failf(format string, args ...any) { d.Fail(fmt.Errorf(format, args...)) }

// Check fails with the problem unless sound holds, and reports whether all is well.
func (d *Decoder) Check(sound bool, problem string) bool {
	if !sound {
		d.Fail(errors.New(problem))
	}
	return d.OK()
}

// BeginValue forgets what was admitted for the value before.
func (d *Decoder) BeginValue() {
	d.beside, d.admitted = d.sharedSize, min(d.admitted, d.sharedSize)
}

// Reserve asks whether the current value may take total bytes.
func (d *Decoder) Reserve(total int) bool {
	total += d.beside
	if total >= d.admitted+max(admitStep, d.admitted/admitShare) && d.Admit != nil && d.OK() {
		d.admitted = total
		d.Fail(d.Admit(total))
	}
	return d.OK()
}

// reserveBeside asks for n bytes that the decoder holds beside the current value.
func (d *Decoder) reserveBeside(n int) bool {
	value := max(d.admitted-d.beside, 0)
	d.beside += n
	return d.Reserve(value)
}

// fill reads until n bytes are buffered.
func (d *Decoder) fill(n int) bool {
	if d.in == nil || !d.OK() {
		d.Fail(io.ErrUnexpectedEOF)
		return false
	}
	d.crc, d.start = d.Checksum(), d.Offset()
	kept := copy(d.buffer, d.buffer[d.at:])
	added, err := io.ReadAtLeast(d.in, d.buffer[kept:cap(d.buffer)], n-kept)
	d.buffer, d.at = d.buffer[:kept+added], 0
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	d.Fail(err)
	return d.OK()
}

// Checksum returns that of all that has been taken.
func (d *Decoder) Checksum() uint64 { return simd.CRC64(d.crc, d.buffer[:d.at]) }

// Take returns the next n bytes, at most PieceLen. They are valid until the next read.
func (d *Decoder) Take(n int) []byte {
	if len(d.buffer)-d.at < n && !d.fill(n) {
		return zeros[:n]
	}
	d.at += n
	return d.buffer[d.at-n : d.at : d.at]
}

// Byte reads one byte.
func (d *Decoder) Byte() byte {
	if d.at == len(d.buffer) && !d.fill(1) {
		return 0
	}
	d.at++
	return d.buffer[d.at-1]
}

// Uint64 reads eight bytes, little-endian.
func (d *Decoder) Uint64() uint64 { return le.Uint64(d.Take(8)) }

// Number reads a number in the encoding of lengths.
func (d *Decoder) Number() uint64 { return d.numberFrom(d.Byte()) }

func (d *Decoder) numberFrom(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first-length14)<<8 | uint64(d.Byte())
	case first == length32:
		return uint64(be.Uint32(d.Take(4)))
	case first == length64:
		return be.Uint64(d.Take(8))
	}
	d.Failf("unknown length encoding %#x", first)
	return 0
}

// AtMost returns n, which is what the text names, or fails and returns zero.
func (d *Decoder) AtMost(n uint64, most int, what string) int {
	if n > uint64(most) {
		d.Failf("%s %d is over the limit of %d", what, n, most)
		return 0
	}
	return int(n)
}

// Signed returns the little-endian integer of one to eight bytes.
func Signed(p []byte) int64 {
	n := int64(int8(p[len(p)-1]))
	for i := len(p) - 2; i >= 0; i-- {
		n = n<<8 | int64(p[i])
	}
	return n
}

// Explain says where the error that d has arose.
func (d *Decoder) Explain(format string, args ...any) {
	d.err = fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), d.err)
}

// ExpiryOf converts a stored time, where -1 is none, to one where zero is.
func ExpiryOf(stored uint64) int64 {
	if int64(stored) == -1 {
		return 0
	}
	return max(int64(stored), 1)
}
