package bitmap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

// A Frozen is the chunks that Freeze has written.
type Frozen struct {
	file   *ColdFile
	source *directory
	chunks []indexedChunk
}

type indexedChunk struct {
	index int
	chunk
}

// chunks yields the chunks that are not absent, with their indexes.
func (d *directory) chunks(yield func(int, *chunk) bool) {
	for n := range d.pages {
		p := d.page(n)
		for slot := range slots(p.present) {
			if !yield(n*pageChunks+int(slot), p.chunk(slot)) {
				return
			}
		}
	}
}

// Freeze writes the contents of a new cold file to w, and only reads b. That should be a clone,
// which is released after its original has been given the result through [Bitmap.Adopt].
func (b *Bitmap) Freeze(w io.Writer, file *ColdFile) (*Frozen, error) {
	if b.long == nil || b.Len() <= maxFlat {
		return nil, errors.New("bitmap: only a long string can go cold")
	}
	f, out := &Frozen{file: file, source: b.long}, bufio.NewWriterSize(w, maxRun)
	room, spare, reader, at := make([]byte, packingRoom), newBlock(), coldReader{longest: maxRun}, coldAlign
	defer spare.recycle()
	copy(room, coldHeader)
	_, err := out.Write(room[:coldAlign])
	unread := Try(func() {
		for index, c := range b.long.chunks {
			if c.count == 0 || c.count == chunkBits || err != nil {
				continue
			}
			stored := reader.load(b.long.page(index/pageChunks), uint(index)).store(room, spare)
			where := place{uint32(at), crc32.ChecksumIEEE(stored), uint16(len(stored))}
			f.chunks, at = append(f.chunks, indexedChunk{index, coldChunk(file, where, c.count)}), where.end()
			_, err = out.Write(stored)
		}
	})
	if unread != nil {
		return nil, unread
	}
	return f, out.Flush()
}

// Adopt lets go of the memory of every chunk that b still shares with the clone that was frozen.
// It is a write that leaves the contents as they are, and reports whether there was any such chunk.
func (b *Bitmap) Adopt(f *Frozen) bool {
	d := b.long
	if d == nil || d.length <= maxFlat {
		return false
	}
	for index, c := range d.chunks {
		if c.kind == coldKind && *c != *f.source.chunk(index) { // b would need two files
			return false
		}
	}
	adopted := false
	for _, c := range f.chunks {
		if *d.chunk(c.index) == *f.source.chunk(c.index) {
			d.replace(c.index, c.chunk)
			adopted = true
		}
	}
	return adopted
}

// Thaw does a short step of bringing the cold chunks back into memory, and reports whether more remains.
// It allocates up to [RepackLen] bytes that it keeps, and is a write that leaves the contents as they are.
func (b *Bitmap) Thaw() (more bool) {
	if b.Cold() == nil {
		return false
	}
	d, reader := b.long, coldReader{longest: maxRun}
	index := slices.IndexFunc(d.pages, func(p *page) bool { return p != nil && p.cold > 0 })
	p := d.writablePage(index)
	for slot := range slots(p.present) {
		if p.chunk(slot).kind == coldKind {
			d.replace(index*pageChunks+int(slot), reader.load(p, slot).trimmed(d.owner.Stamp()))
		}
	}
	d.repack(index)
	return d.file != nil
}

// forgetUnusedFile follows the loss of cold chunks.
func (d *directory) forgetUnusedFile() {
	if d.file != nil && !slices.ContainsFunc(d.pages, func(p *page) bool { return p != nil && p.cold > 0 }) {
		d.file = nil
	}
}

// ErrColdIndex reports an index that [Bitmap.AttachCold] cannot use.
var ErrColdIndex = errors.New("bitmap: invalid index of a cold file")

// An index has a record for each cold chunk, in order, and is little-endian:
//
//	4 bytes   the chunk's index
//	4 bytes   its offset in the file
//	4 bytes   the CRC-32 (IEEE) of its bytes there
//	2 bytes   their number
//	2 bytes   its count of set bits
const coldRecordLen = 16

// MaxColdIndexLen is the length of the longest index.
const MaxColdIndexLen = (MaxLen/chunkBytes + 1) * coldRecordLen

// AppendColdIndex appends what AttachCold needs to find the cold chunks of b again. It reads no file.
func (b *Bitmap) AppendColdIndex(dst []byte) []byte {
	if b.Cold() == nil {
		return dst
	}
	le := binary.LittleEndian
	for index, c := range b.long.chunks {
		if p := c.place(); c.kind == coldKind {
			dst = le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, uint32(index)), p.at), p.checksum)
			dst = le.AppendUint16(le.AppendUint16(dst, p.length), uint16(c.count))
		}
	}
	return dst
}

// AttachCold gives b the cold chunks of an index, and reads no file. b must have its length already,
// and no cold chunks, and zeros where they go. After an error, [ErrColdIndex], it is unchanged.
func (b *Bitmap) AttachCold(file *ColdFile, index []byte) error {
	if b.long == nil || b.Len() <= maxFlat || b.Cold() != nil || len(index)%coldRecordLen != 0 {
		return ErrColdIndex
	}
	previous, end := -1, coldAlign
	for record := range slices.Chunk(index, coldRecordLen) {
		c := parseColdRecord(file, record)
		inOrder := c.index > previous && int(c.place().at) >= end && c.place().end() <= math.MaxUint32
		room := min(chunkBytes, b.Len()-c.index*chunkBytes)
		if !inOrder || int(c.count) > 8*room || !c.hasStoredForm() || !b.long.chunk(c.index).isAbsent() {
			return ErrColdIndex
		}
		previous, end = c.index, c.place().end()
	}
	for record := range slices.Chunk(index, coldRecordLen) {
		c := parseColdRecord(file, record)
		b.long.replace(c.index, c.chunk)
	}
	return nil
}

func parseColdRecord(file *ColdFile, record []byte) indexedChunk {
	le := binary.LittleEndian
	where := place{le.Uint32(record[4:]), le.Uint32(record[8:]), le.Uint16(record[12:])}
	return indexedChunk{int(le.Uint32(record)), coldChunk(file, where, int32(le.Uint16(record[14:])))}
}

// hasStoredForm reports whether the length of a cold chunk suits its count.
func (c *chunk) hasStoredForm() bool {
	length := int(c.room)
	switch {
	case c.count == 0 || length%coldAlign != 0 || c.place().at%coldAlign != 0:
		return false
	case c.count <= maxList:
		return length == units(2*int(c.count), coldAlign)*coldAlign
	default:
		return length == chunkBytes || valuesAt < length && length <= maxPackedLen
	}
}
