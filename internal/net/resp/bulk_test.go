package resp

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/redcon"
)

func TestAShortBulkIsWhatTheCodecWritesWhateverTheRoom(t *testing.T) {
	for length := range 110 {
		text := bytes.Repeat([]byte("x"), length)
		for room := length; room < length+10; room++ {
			w := Writer{buffer: make([]byte, 1, 1+room)}
			w.Bulk(text)
			assert.Equal(t, redcon.AppendBulk([]byte{0}, text), w.Take())
		}
	}
}

func TestTheSmallBufferOutlivesALongReply(t *testing.T) {
	w := Writer{Sink: new(recorder)}
	w.Bulk(make([]byte, 1000))
	small := &w.Take()[0]
	w.Bulk(make([]byte, 2*PieceSize))
	w.Take()
	w.Shrink()
	w.OK()
	assert.Same(t, small, &w.Take()[0])
}
