package resp

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A recorder is a Sink that reads its pieces only at the end, as a slow socket does.
type recorder struct{ pieces [][]byte }

func (r *recorder) Stage(piece []byte) { r.pieces = append(r.pieces, bytes.Clone(piece)) }
func (r *recorder) Broken() bool       { return false }

func (r *recorder) StageStream(s Stream) {
	var whole bytes.Buffer
	_, _ = s.WriteTo(&whole)
	s.Release()
	r.Stage(whole.Bytes())
}

type textStream struct {
	*strings.Reader
	releases *int
}

func (s textStream) Size() int { return s.Len() }
func (s textStream) Release()  { *s.releases++ }

func writeLongReplies(w *Writer) (releases int) {
	for i, length := range []int{1, MaxCopied, MaxCopied + 1, 9 * PieceSize, 1, 9 * PieceSize, 1} {
		text := strings.Repeat(string(rune('a'+i)), length)
		w.Bulk([]byte(text))
		w.Text(text)
		w.BulkFunc(length, func(dst []byte) []byte { return append(dst, text...) })
		w.BulkStream(length, textStream{strings.NewReader(text), &releases})
	}
	return releases
}

func TestLongRepliesReachASinkWholeAndLeaveNoLargeBuffer(t *testing.T) {
	sink := new(recorder)
	plain, pieced, muted := Writer{}, Writer{Sink: sink}, Writer{Sink: sink, Muted: true}
	for _, w := range []*Writer{&plain, &pieced, &muted} {
		assert.Equal(t, 7, writeLongReplies(w), "streams released")
	}
	assert.Zero(t, bytes.Compare(plain.Take(), bytes.Join(append(sink.pieces, pieced.Take()), nil)))
	pieced.Shrink()
	assert.LessOrEqual(t, cap(pieced.buffer), PieceSize)
	assert.Zero(t, muted.Len())
}

func TestLineBreaksCannotSplitAStatusOrAnError(t *testing.T) {
	var w Writer
	w.Status("a\r\nb")
	w.Error("ERR a\r\n+OK")
	assert.Equal(t, "+a  b\r\n-ERR a  +OK\r\n", string(w.Take()))
}
