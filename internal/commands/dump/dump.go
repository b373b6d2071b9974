package dump

import (
	"bytes"
	"io"
	"sync"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(b *bytes.Buffer) {
	if b.Reset(); b.Cap() <= 2*resp.MaxCopied {
		buffers.Put(b)
	}
}

func dump(c *command.Call) error {
	item, found := c.Tx.Get(c.Args.Key())
	switch reply := c.Reply; {
	case !found:
		reply.Null()
	case isLarge(item.Object):
		// BulkStream would need the length now, and finding it is half the work.
		reply.Stream(payloadStream{item.Object.Clone()})
	default:
		payload := buffers.Get().(*bytes.Buffer)
		defer recycle(payload)
		if err := rdb.WritePayload(payload, item); err != nil {
			return err
		}
		reply.Bulk(payload.Bytes())
	}
	return nil
}

func isLarge(o value.Object) bool {
	if s, ok := o.(value.String); ok {
		return s.Len() > resp.PieceSize
	}
	return o != nil && o.Size() > resp.MaxCopied
}

// A payloadStream is a whole reply, made from a clone after the locks are gone.
type payloadStream struct{ value.Object }

func (s payloadStream) WriteTo(w io.Writer) (int64, error) {
	return rdb.WriteBulkPayload(w, keyspace.Item{Object: s.Object})
}
