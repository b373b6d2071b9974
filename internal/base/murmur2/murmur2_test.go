package murmur2

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
)

// SMHasher hashes keys of every length up to 255, then hashes the hashes.
func TestSum64GivesTheSMHasherVerificationValue(t *testing.T) {
	var key, hashes []byte
	for i := range 256 {
		hashes = binary.LittleEndian.AppendUint64(hashes, Sum64(key, uint64(256-i)))
		key = append(key, byte(i))
	}
	assert.Equal(t, uint32(0x1F0D3804), uint32(Sum64(hashes, 0)))
}
