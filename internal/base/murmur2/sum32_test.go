package murmur2

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSum32GivesTheSMHasherVerificationValue(t *testing.T) {
	var key, hashes []byte
	for i := range 256 {
		hashes = binary.LittleEndian.AppendUint32(hashes, Sum32(key, uint32(256-i)))
		key = append(key, byte(i))
	}
	assert.Equal(t, uint32(0x27864C1E), Sum32(hashes, 0))
}

func TestFourSumsAreThoseOfFourSeeds(t *testing.T) {
	for data := []byte("four at a time"); len(data) > 0; data = data[1:] {
		a, b, c, d := FourSums32(data, 6)
		assert.Equal(t, []uint32{Sum32(data, 6), Sum32(data, 7), Sum32(data, 8), Sum32(data, 9)}, []uint32{a, b, c, d})
	}
}
