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
