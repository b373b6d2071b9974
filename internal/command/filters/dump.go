package filters

import (
	"io"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/paged"
	"github.com/bitloom/bitloom/internal/resp"
)

// A dump is a header and then chunks. The iterator that comes with each, and asks
// for the next, is one more than the offset at which it ends.
const (
	startIterator  = 0
	headerIterator = 1
	maxChunk       = 16 << 20
)

// replyDump writes the next iterator and what follows the given one, and reports
// whether anything did. If not, the caller ends the reply with its own empty value.
func replyDump(c *command.Call, f filter, iterator int) bool {
	c.Reply.Array(2)
	if iterator == startIterator {
		c.Reply.Int(headerIterator)
		c.Reply.Bulk(f.Header())
		return true
	}
	offset := iterator - 1
	n := min(f.ChunkLen(offset), maxChunk)
	if n == 0 {
		c.Reply.Int(startIterator)
		return false
	}
	c.Reply.Int(iterator + n)
	if n <= resp.PieceSize {
		c.Reply.Bulk(f.Chunk(offset, n))
	} else {
		clone := f.Clone().(filter)
		clone.KeepChunk(offset, n)
		c.Reply.BulkStream(n, chunkStream{clone, offset, n})
	}
	return true
}

// chunkOffset returns where a chunk starts, or a negative number.
func chunkOffset(iterator int, chunk []byte) int { return max(iterator, 0) - 1 - len(chunk) }

// A chunkStream copies a long chunk out of a clone, after the locks are gone.
type chunkStream struct {
	filter
	offset, length int
}

// Size is what the reply would cost as bytes, and the clone's directory of pages.
func (s chunkStream) Size() int { return s.length + paged.Footprint(s.filter.Size()) - s.filter.Size() }

func (s chunkStream) WriteTo(w io.Writer) (int64, error) {
	written := 0
	for written < s.length {
		n, err := w.Write(s.Chunk(s.offset+written, min(resp.PieceSize, s.length-written)))
		if written += n; err != nil {
			return int64(written), err
		}
	}
	return int64(written), nil
}
