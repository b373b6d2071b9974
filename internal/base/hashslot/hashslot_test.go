package hashslot

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheChecksumIsXMODEM(t *testing.T) {
	assert.Equal(t, uint16(0x31c3), crc16([]byte("123456789")))
}

func TestOnlyTheFirstTagCountsAndOnlyIfItIsNotEmpty(t *testing.T) {
	for key, hashed := range map[string]string{
		"login:{7}:monday": "7", "{a}{b}": "a", "x{{a}}": "{a", "x{}{a}": "x{}{a}", "x{a": "x{a", "}a{": "}a{", "": "",
	} {
		assert.Equal(t, int(crc16([]byte(hashed))%Count), Of([]byte(key)), key)
	}
	assert.Equal(t, 12182, Of([]byte("foo")))
}
