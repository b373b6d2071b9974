package filters

import (
	"io"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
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
	n := min(f.Storage().Len(offset), maxChunk)
	if n == 0 {
		c.Reply.Int(startIterator)
		return false
	}
	c.Reply.Int(iterator + n)
	if n <= resp.PieceSize {
		c.Reply.Bulk(f.Chunk(offset, n))
	} else {
		clone := f.Clone().(filter)
		clone.Storage().Keep(offset, n)
		c.Reply.BulkStream(n, chunkStream{clone, offset, n})
	}
	return true
}

// loadChunk ends a LOADCHUNK that carries a chunk. Its errors are the filter's own.
func loadChunk(c *command.Call, key keyspace.Key, f filter, iterator int, chunk []byte) error {
	if err := f.LoadChunk(max(iterator, 0)-1-len(chunk), chunk); err != nil {
		return err
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	c.Reply.OK()
	return nil
}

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
