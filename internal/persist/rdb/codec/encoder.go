// Package codec reads and writes the primitives of Redis's snapshot format: lengths, strings, the
// fields of modules and the packed encodings. Each type builds its own format from them, and
// package rdb puts the values into files and payloads.
package codec

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// bufferLen is small enough for the checksum to find the bytes still in cache.
const bufferLen = 256 << 10

var le, be = binary.LittleEndian, binary.BigEndian

// An Encoder buffers output and keeps its checksum. After an error it drops everything.
type Encoder struct {
	out    io.Writer
	buffer []byte
	crc    uint64 // of what has left the buffer
	err    error

	// Format is that of the file or payload.
	Format  Format
	payload bool
	packer  packer
	untried int // how many more elements are written without trying to compress them

	// Scratch, Offsets and Digits are room that the caller may use.
	Scratch []byte
	Offsets []uint16
	Digits  [len("-18446744073709551615")]byte
}

// StartFile makes e write a file to out.
func (e *Encoder) StartFile(out io.Writer, f Format) {
	*e = Encoder{out: out, Format: f, buffer: make([]byte, 0, bufferLen+PieceLen)}
}

// StartPayload makes e write one value to out, and keeps its buffers.
func (e *Encoder) StartPayload(out io.Writer, f Format) {
	e.out, e.Format, e.payload, e.crc, e.err = out, f, true, 0, nil
	e.SetCompression(true)
}

// InPayload reports whether e is writing a payload rather than a file.
func (e *Encoder) InPayload() bool { return e.payload }

// SetCompression turns compression on or off. Long strings of nearly all zeros or ones are compressed regardless.
func (e *Encoder) SetCompression(on bool) { e.packer.skewedOnly = !on }

// BeginValue keeps the bytes of a value from depending on those before it.
func (e *Encoder) BeginValue() { e.untried = 0 }

// Err returns the first error.
func (e *Encoder) Err() error { return e.err }

// Fail keeps err, unless it is not the first.
func (e *Encoder) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Spill empties a full buffer, and reports whether it is worth going on.
func (e *Encoder) Spill() bool {
	if len(e.buffer) >= bufferLen {
		e.flush()
	}
	return e.err == nil
}

func (e *Encoder) flush() {
	if e.err == nil {
		e.crc = simd.CRC64(e.crc, e.buffer)
		_, e.err = e.out.Write(e.buffer)
	}
	e.buffer = e.buffer[:0]
}

// Finish writes the checksum, flushes, and lets go of the writer.
func (e *Encoder) Finish() error {
	e.Uint64(simd.CRC64(e.crc, e.buffer))
	e.flush()
	e.out = nil
	return e.err
}

// Raw writes p as it is.
func (e *Encoder) Raw(p []byte) { e.buffer = append(e.buffer, p...) }

// Byte writes one byte.
func (e *Encoder) Byte(b byte) { e.buffer = append(e.buffer, b) }

// Uint16 writes two bytes, little-endian.
func (e *Encoder) Uint16(n uint16) { e.buffer = le.AppendUint16(e.buffer, n) }

// Uint64 writes eight bytes, little-endian.
func (e *Encoder) Uint64(n uint64) { e.buffer = le.AppendUint64(e.buffer, n) }

// Length is Number for an int.
func (e *Encoder) Length(n int) { e.Number(uint64(n)) }

// Number writes n in the encoding of lengths.
func (e *Encoder) Number(n uint64) {
	switch {
	case n < length14:
		e.Byte(byte(n))
	case n < 1<<14:
		e.buffer = be.AppendUint16(e.buffer, length14<<8|uint16(n))
	case n <= math.MaxUint32:
		e.buffer = be.AppendUint32(append(e.buffer, length32), uint32(n))
	default:
		e.buffer = be.AppendUint64(append(e.buffer, length64), n)
	}
}
