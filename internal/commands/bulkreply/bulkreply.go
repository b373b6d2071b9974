// Package bulkreply writes stored strings as replies, without copying the long ones.
package bulkreply

import (
	"io"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Range writes the bytes of s from from up to to. A long range is sent straight from
// the chunks of a clone, after the locks are gone.
func Range(c *command.Call, s *bitmap.Bitmap, from, to int) {
	if c.Reply.Drops(to - from) {
		return
	}
	if to-from >= resp.MinViewed {
		var stream resp.Stream = stringStream{s.CloneRange(from, to), from, to}
		if s.Cold() != nil { // only a Stream that is no View may wait for the disk, or fail
			stream = struct{ resp.Stream }{stream}
		}
		c.Reply.BulkStream(to-from, stream)
		return
	}
	c.Reply.BulkFunc(to-from, func(dst []byte) []byte { return s.AppendRange(dst, from, to) })
}

// A stringStream is a [resp.View] of a clone.
type stringStream struct {
	*bitmap.Bitmap
	from, to int
}

// Size is what the reply would cost as bytes, or less for a sparse string.
func (s stringStream) Size() int { return min(s.Bitmap.Size(), s.to-s.from) }

func (s stringStream) Len() int { return s.to - s.from }

func (s stringStream) Span(at int, room []byte) (span []byte, built bool) {
	return s.Bitmap.Span(s.from+at, s.to, room)
}

func (s stringStream) WriteTo(w io.Writer) (int64, error) {
	return int64(s.to - s.from), s.WriteRange(w, s.from, s.to)
}
