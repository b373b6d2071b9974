package rdb

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// bufferLen is small enough for the checksum to find the bytes still in cache.
const bufferLen = 256 << 10

var le, be = binary.LittleEndian, binary.BigEndian

// An encoder buffers output and keeps its checksum. After an error it drops everything.
type encoder struct {
	out    io.Writer
	buffer []byte
	crc    uint64 // of what has left the buffer
	err    error

	format  Format
	packer  packer
	untried int // how many more elements are written without trying to compress them
	// scratch holds a value that has to be built before it is written.
	scratch []byte
	offsets []uint16
	digits  collection.Digits
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// spill empties a full buffer, and reports whether it is worth going on.
func (e *encoder) spill() bool {
	if len(e.buffer) >= bufferLen {
		e.flush()
	}
	return e.err == nil
}

func (e *encoder) flush() {
	if e.err == nil {
		e.crc = simd.CRC64(e.crc, e.buffer)
		_, e.err = e.out.Write(e.buffer)
	}
	e.buffer = e.buffer[:0]
}

// finish writes the checksum and flushes.
func (e *encoder) finish() error {
	e.uint64(simd.CRC64(e.crc, e.buffer))
	e.flush()
	return e.err
}

func (e *encoder) byte(b byte)     { e.buffer = append(e.buffer, b) }
func (e *encoder) uint64(n uint64) { e.buffer = le.AppendUint64(e.buffer, n) }
func (e *encoder) length(n int)    { e.number(uint64(n)) }

// number writes n in the encoding of lengths.
func (e *encoder) number(n uint64) {
	switch {
	case n < length14:
		e.byte(byte(n))
	case n < 1<<14:
		e.buffer = be.AppendUint16(e.buffer, length14<<8|uint16(n))
	case n <= math.MaxUint32:
		e.buffer = be.AppendUint32(append(e.buffer, length32), uint32(n))
	default:
		e.buffer = be.AppendUint64(append(e.buffer, length64), n)
	}
}
