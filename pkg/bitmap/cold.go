package bitmap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync/atomic"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A ColdFile holds the cold chunks of a Bitmap and of its clones, and never changes.
//
//	64 bytes   coldHeader, and zeros
//	           then each chunk, padded with zeros to a multiple of 64 bytes:
//	             up to 1,024 set bits: their offsets, little-endian in two bytes each
//	             more: its packed form if that is short enough, or else its 8,192 bytes
//
// The places, counts and checksums of the chunks are not in it. They stay in memory, and
// [Bitmap.AppendColdIndex] saves them.
type ColdFile struct {
	Name string // for errors
	Data io.ReaderAt
	// BufferSize is about how much memory an operation may take to read this file and any others
	// side by side. With less, it reads less at a time, down to a chunk.
	BufferSize int

	failed atomic.Bool
}

// Failed reports whether a read has failed since a bitmap of the file last passed [Bitmap.Verify].
func (f *ColdFile) Failed() bool { return f.failed.Load() }

func (f *ColdFile) fail(err error) {
	f.failed.Store(true)
	panic(&ReadError{f, err})
}

const (
	coldHeader = "Bitloom cold bitmap, version 1\n"
	coldAlign  = 64
)

var errChecksum = errors.New("wrong checksum")

// A ReadError says that a cold chunk could not be read. Most methods of a Bitmap have no error
// to return, so they panic with it, as a read of a mapped file would fault. [Try] returns it.
type ReadError struct {
	File *ColdFile
	Err  error
}

func (e *ReadError) Error() string { return fmt.Sprintf("cold file %s: %v", e.File.Name, e.Err) }
func (e *ReadError) Unwrap() error { return e.Err }

// Try calls use, and returns the [ReadError] that has cut it short, if any.
func Try(use func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *ReadError:
			err = cause
		default:
			panic(cause)
		}
	}()
	use()
	return nil
}

// Cold returns the file that has some of the chunks of b, or nil if they are all in memory.
func (b *Bitmap) Cold() *ColdFile {
	if b.long == nil {
		return nil
	}
	return b.long.file
}

// WasCold reports whether b has ever had cold chunks, even if all have come back.
func (b *Bitmap) WasCold() bool { return b.long != nil && b.long.wasCold }

// IsCold reports whether the chunk at index is in the file.
func (b *Bitmap) IsCold(index int) bool { return b.long != nil && b.long.chunk(index).kind == coldKind }

// TierSizes returns how many bytes of memory [Bitmap.Freeze] could free, and how many are in the file.
func (b *Bitmap) TierSizes() (movable, cold int) {
	if b.Len() <= maxFlat || b.long == nil {
		return 0, 0
	}
	for index := range b.long.pages {
		p := b.long.page(index)
		movable, cold = movable+int(p.data+p.slab), cold+int(p.cold)
	}
	return movable, cold
}

// WriteTime returns what SetWriteTime was last given for b or for the original of a clone.
// It is zero for a flat string.
func (b *Bitmap) WriteTime() int64 {
	if b.long == nil {
		return 0
	}
	return b.long.writeTime
}

// SetWriteTime keeps a time, by any clock, for a caller that decides when b should go cold.
func (b *Bitmap) SetWriteTime(when int64) {
	if b.long != nil {
		b.long.writeTime = when
	}
}

// A place is where a cold chunk lies in its file, and what it must hold.
type place struct {
	at, checksum uint32
	length       uint16
}

// coldChunk keeps the place in the fields that a chunk with no memory does not need.
func coldChunk(file *ColdFile, p place, count int32) chunk {
	stamp := cow.Stamp(p.at)<<32 | cow.Stamp(p.checksum)
	return chunk{data: unsafe.Pointer(file), stamp: stamp, count: count, room: p.length, kind: coldKind}
}

func (c *chunk) file() *ColdFile { return (*ColdFile)(c.data) }
func (c *chunk) place() place    { return place{uint32(c.stamp >> 32), uint32(c.stamp), c.room} }
func (p place) end() int         { return int(p.at) + int(p.length) }

func (c *chunk) coldSize() int { return oneIf(c.kind == coldKind) * int(c.room) }

func (f *ColdFile) read(dst []byte, at int) {
	if n, err := f.Data.ReadAt(dst, int64(at)); n < len(dst) {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		f.fail(err)
	}
}

// store builds the form that a file has for c at the start of room, which has packingRoom bytes.
func (c *chunk) store(room []byte, spare *block) (stored []byte) {
	switch {
	case c.count <= maxList:
		var list [maxList]uint16
		stored, _ = binary.Append(room[:0], binary.LittleEndian, c.offsets(list[:], spare)) // it fails only for other types
	case c.kind == packedKind:
		stored = room[:copy(room, c.packed())]
	case c.isPackable():
		stored = pack(room, c.block())
	}
	if len(stored) == 0 || len(stored) > maxPackedLen {
		return c.block()[:]
	}
	padded := stored[:units(len(stored), coldAlign)*coldAlign]
	clear(padded[len(stored):])
	return padded
}

// loaded returns the chunk that the cold c stands for, as a view of its stored form. That must
// have the capacity that a packed needs.
func (c *chunk) loaded(stored []byte) chunk {
	if p := c.place(); crc32.ChecksumIEEE(stored) != p.checksum {
		c.file().fail(fmt.Errorf("at offset %d: %w", p.at, errChecksum))
	}
	switch {
	case c.count <= maxList:
		list := unsafe.Slice((*uint16)(unsafe.Pointer(&stored[0])), len(stored)/2)[:c.count]
		for i := range list {
			list[i] = binary.LittleEndian.Uint16(stored[2*i:])
		}
		return listChunk(list, 0)
	case len(stored) == chunkBytes:
		return denseChunk((*block)(stored), int(c.count), 0)
	default:
		return packedChunk(stored, c.count)
	}
}

// A block has the capacity for any stored form.
var _ [chunkBytes - maxPackedLen - simd.ExpandSlack]struct{}

// readCold is read for a cold chunk.
func (c *chunk) readCold(dst []byte, at int) {
	room := newBlock()
	defer room.recycle()
	c.file().read(room[:c.room], int(c.place().at))
	loaded := c.loaded(room[:c.room])
	loaded.read(dst, at)
}
