package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func randomBytes(n int) []byte {
	p := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(p)
	return p
}

// encodedLen checks that p reads back as it was written.
func encodedLen(t *testing.T, p []byte) int {
	t.Helper()
	var (
		file bytes.Buffer
		e    Encoder
		d    Decoder
	)
	e.StartFile(&file, Format{})
	e.String(p)
	require.NoError(t, e.Finish())
	length := file.Len()
	d.FromStream(&file)
	require.True(t, bytes.Equal(p, d.String(&d.Text)))
	require.NoError(t, d.Err())
	return length
}

func TestTokensBeyondWhatAPlanKeepsAreFoundAgain(t *testing.T) {
	chunk := bytes.Repeat(randomBytes(chunkLen*2/3), 2)[:chunkLen]
	p := bytes.Repeat(chunk, 13*maxKept/8/chunkLen)
	length := encodedLen(t, p)
	assert.Greater(t, length, maxKept+chunkLen)
	assert.Less(t, length, len(p)*3/4)
}

func TestALongRunOfZerosIsWrittenInSeveralSteps(t *testing.T) {
	assert.Less(t, encodedLen(t, make([]byte, 2*maxZeros+1)), maxZeros/40)
}

func TestATinyStringIsWrittenAsAPlainOneOrNotAtAll(t *testing.T) {
	text, written := randomBytes(20), 0
	for length := range text {
		for room := range 20 {
			for _, p := range [][]byte{text[:length], text[:length:length]} {
				tiny, plain := &Encoder{buffer: make([]byte, 1, 1+room)}, &Encoder{buffer: []byte{0}}
				if tiny.TinyString(p) {
					plain.PlainString(p)
					written++
				}
				require.Equal(t, plain.buffer, tiny.buffer)
			}
		}
	}
	assert.Positive(t, written)
}
