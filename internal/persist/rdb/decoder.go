package rdb

import (
	"errors"
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

const (
	// pieceLen is the most bytes that are taken at once. A filter keeps a piece as a page.
	pieceLen = paged.PageSize
	// A value may grow by admitStep, or by one part in admitShare, before Admit is asked again.
	// Asking for a large total is slow, and may start a collection.
	admitStep, admitShare = 16 << 10, 16
)

var zeros [pieceLen]byte

// A decoder buffers input and keeps its checksum. It keeps its first error and reads
// zeros from then on, so only loops and allocations need to check.
type decoder struct {
	in     io.Reader // nil if the buffer is all there is
	buffer []byte
	at     int    // the next byte of the buffer
	start  int64  // the offset of the buffer in the input
	crc    uint64 // of what came before the buffer
	err    error

	Options
	version  int
	admitted int // for the current value and the templates

	templates    map[uint64]template
	templateSize int // of all that are in memory

	window             []byte // the latest output of LZF
	text, field, value []byte // room for strings
	offsets            []uint16
}

func (d *decoder) offset() int64 { return d.start + int64(d.at) }
func (d *decoder) ok() bool      { return d.err == nil }

func (d *decoder) fail(err error) {
	if d.ok() && err != nil {
		d.err, d.buffer = err, d.buffer[:d.at]
	}
}

func (d *decoder) failf(format string, args ...any) { d.fail(fmt.Errorf(format, args...)) }

// check fails with the problem unless sound holds, and reports whether all is well.
func (d *decoder) check(sound bool, problem string) bool {
	if !sound {
		d.fail(errors.New(problem))
	}
	return d.ok()
}

// beginValue forgets what was admitted for the value before.
func (d *decoder) beginValue() { d.admitted = min(d.admitted, d.templateSize) }

// admit asks whether the current value may take total bytes.
func (d *decoder) admit(total int) bool {
	total += d.templateSize
	if total >= d.admitted+max(admitStep, d.admitted/admitShare) && d.Admit != nil && d.ok() {
		d.admitted = total
		d.fail(d.Admit(total))
	}
	return d.ok()
}

// fill reads until n bytes are buffered.
func (d *decoder) fill(n int) bool {
	if d.in == nil || !d.ok() {
		d.fail(io.ErrUnexpectedEOF)
		return false
	}
	d.crc, d.start = d.checksum(), d.offset()
	kept := copy(d.buffer, d.buffer[d.at:])
	added, err := io.ReadAtLeast(d.in, d.buffer[kept:cap(d.buffer)], n-kept)
	d.buffer, d.at = d.buffer[:kept+added], 0
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	d.fail(err)
	return d.ok()
}

// checksum returns that of all that has been taken.
func (d *decoder) checksum() uint64 { return simd.CRC64(d.crc, d.buffer[:d.at]) }

// take returns the next n bytes, at most pieceLen. They are valid until the next read.
func (d *decoder) take(n int) []byte {
	if len(d.buffer)-d.at < n && !d.fill(n) {
		return zeros[:n]
	}
	d.at += n
	return d.buffer[d.at-n : d.at : d.at]
}

func (d *decoder) byte() byte {
	if d.at == len(d.buffer) && !d.fill(1) {
		return 0
	}
	d.at++
	return d.buffer[d.at-1]
}

func (d *decoder) uint64() uint64 { return le.Uint64(d.take(8)) }

// number reads a number in the encoding of lengths.
func (d *decoder) number() uint64 { return d.numberFrom(d.byte()) }

func (d *decoder) numberFrom(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first-length14)<<8 | uint64(d.byte())
	case first == length32:
		return uint64(be.Uint32(d.take(4)))
	case first == length64:
		return be.Uint64(d.take(8))
	}
	d.failf("unknown length encoding %#x", first)
	return 0
}

// atMost returns n, which is what the text names, or fails and returns zero.
func (d *decoder) atMost(n uint64, most int, what string) int {
	if n > uint64(most) {
		d.failf("%s %d is over the limit of %d", what, n, most)
		return 0
	}
	return int(n)
}

// signed returns the little-endian integer of one to eight bytes.
func signed(p []byte) int64 {
	n := int64(int8(p[len(p)-1]))
	for i := len(p) - 2; i >= 0; i-- {
		n = n<<8 | int64(p[i])
	}
	return n
}
