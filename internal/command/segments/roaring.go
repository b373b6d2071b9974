package segments

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const (
	chunkBits = 8 * bitmap.ChunkLen // and those of a Roaring container
	// containerSize is about what a container costs besides its contents.
	containerSize = 128
	// chunksPerTurn are converted between two yields.
	chunksPerTurn = 8

	errNotRoaring command.Error = "ERR not a bitmap in the portable 32-bit Roaring format"
)

func export(c *command.Call) error {
	return report(c, exportSize, func(g bitmap.Group) {
		data, _ := toRoaring(g.Bitmaps[0], g.Yield).ToBytes() // only a writer could fail
		c.Reply.Bulk(data)
	})
}

// exportSize allows for the containers and the encoding, each as it grows, and the reply.
func exportSize(g bitmap.Group) (size int) {
	for _, count := range g.Bitmaps[0].Chunks {
		size += containerSize + 5*min(2*(count%chunkBits), bitmap.ChunkLen)
	}
	return size
}

func toRoaring(bits *bitmap.Bitmap, yield func()) *roaring.Bitmap {
	set, converted := roaring.New(), 0
	var offsets []uint16
	var ids []uint32
	for index, count := range bits.Chunks {
		base := uint64(index) * chunkBits
		if count == chunkBits {
			set.AddRange(base, base+chunkBits)
			continue
		}
		offsets, ids = bits.AppendOffsets(offsets[:0], index), ids[:0]
		for _, offset := range offsets {
			ids = append(ids, uint32(base)+uint32(offset))
		}
		set.AddMany(ids)
		if converted += count; converted >= chunksPerTurn*chunkBits {
			converted = 0
			yield()
		}
	}
	set.RunOptimize()
	return set
}

func importKey(c *command.Call) error {
	key, data := c.Args.Key(), c.Args.Bytes()
	bits, err := fromRoaring(data, c.Tx.Reserve)
	if err != nil {
		return err
	}
	count := bits.Count()
	if count == 0 {
		c.Tx.Delete(key)
	} else {
		c.Tx.PutBitmap(key, bits)
		c.Tx.Changed(key, "set")
	}
	c.Reply.Int(count)
	return nil
}

// fromRoaring decodes untrusted data. A few bytes of runs can stand for a dense chunk,
// so reserve is first asked for the size of the result.
func fromRoaring(data []byte, reserve func(int) error) (*bitmap.Bitmap, error) {
	set := roaring.New()
	if read, err := set.FromBuffer(data); err != nil || read != int64(len(data)) || set.Validate() != nil {
		return nil, errNotRoaring
	}
	if err := reserve(importSize(set)); err != nil {
		return nil, err
	}
	b := builder{bits: new(bitmap.Bitmap)}
	for from, to := range set.Ranges() {
		b.add(int(from), int(to))
	}
	b.flush()
	return b.bits, nil
}

func importSize(set *roaring.Bitmap) (size int) {
	for ids := set.Iterator(); ids.HasNext(); {
		base := uint64(ids.PeekNext()) / chunkBits * chunkBits
		size += containerSize + bitmap.PackedChunkSize(int(set.CardinalityInRange(base, base+chunkBits)))
		if base+chunkBits > math.MaxUint32 {
			break
		}
		ids.AdvanceIfNeeded(uint32(base + chunkBits))
	}
	return size
}

// A builder makes a bitmap from ranges in increasing order, a chunk at a time.
type builder struct {
	bits  *bitmap.Bitmap
	chunk [bitmap.ChunkLen]byte
	index int
	used  int // bytes of chunk
}

func (b *builder) add(from, to int) {
	for from < to {
		if index := from / chunkBits; index != b.index {
			b.flush()
			b.index = index
		}
		at, n := from%chunkBits/8, min(to-from, 8-from%8)
		if whole := min((to-from)/8, len(b.chunk)-at); n == 8 {
			b.chunk[at] = 0xff
			for done := 1; done < whole; done *= 2 {
				copy(b.chunk[at+done:at+whole], b.chunk[at:at+done])
			}
			from, b.used = from+8*whole, at+whole
			continue
		}
		b.chunk[at] |= 0xff << (8 - n) >> (from % 8)
		from, b.used = from+n, at+1
	}
}

func (b *builder) flush() {
	b.bits.SetRange(b.index*bitmap.ChunkLen, b.chunk[:b.used])
	clear(b.chunk[:b.used])
	b.used = 0
}
