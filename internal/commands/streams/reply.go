package streams

import (
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/stream"
)

func replyID(w *resp.Writer, id stream.ID) {
	var room [stream.MaxIDLen]byte
	w.Bulk(id.Append(room[:0]))
}

// replyEntry leaves room for more elements after the ID and the fields.
func replyEntry(w *resp.Writer, e stream.Entry, more int) {
	var room stream.Digits
	w.Array(2 + more)
	replyID(w, e.ID)
	w.Array(2 * e.Fields)
	for range e.Fields {
		w.Bulk(e.Name(&room))
		w.Bulk(e.Value(&room))
	}
}

// replyRange writes the first entries of a range, or from its end the last.
func replyRange(w *resp.Writer, s *stream.Stream, r stream.Range, most int, backward bool) {
	const betweenChecks = 1024
	left := s.Count(r, most)
	emit := func(e stream.Entry) bool {
		replyEntry(w, e, 0)
		left--
		return left > 0 && (left%betweenChecks != 0 || !w.Broken())
	}
	switch w.Array(left); {
	case left == 0:
	case backward:
		s.Backward(r)(emit)
	default:
		s.Forward(r)(emit)
	}
}

// replyStreams starts the reply to a read of several streams. Each then starts with replyStreamName.
func replyStreams(w *resp.Writer, count int) {
	if w.RESP3 {
		w.Map(count)
	} else {
		w.Array(count)
	}
}

func replyStreamName(w *resp.Writer, name []byte) {
	if !w.RESP3 {
		w.Array(2)
	}
	w.Bulk(name)
}
