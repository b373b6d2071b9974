package dump

import (
	"io"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

var payloads scratch.Slices[byte]

// An appender is a writer that only ever appends to its slice.
type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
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
		payload := payloads.Get()
		defer payloads.Put(payload)
		if err := rdb.WritePayload((*appender)(payload), item); err != nil {
			return err
		}
		reply.Bulk(*payload)
	}
	return nil
}

func isLarge(o value.Object) bool {
	if o == nil {
		return false
	}
	if plainLen := o.Type().PlainLen; plainLen != nil {
		return plainLen(o) > resp.PieceSize
	}
	return o.Size() > resp.MaxCopied
}

// A payloadStream is a whole reply, made from a clone after the locks are gone.
type payloadStream struct{ value.Object }

func (s payloadStream) WriteTo(w io.Writer) (int64, error) {
	return rdb.WriteBulk(w, keyspace.Item{Object: s.Object}, rdb.WritePayload)
}
