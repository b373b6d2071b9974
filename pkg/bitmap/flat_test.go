package bitmap

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReleasingAViewLeavesItsBytesToTheirOwner(t *testing.T) {
	mine := bytes.Repeat([]byte{0xaa}, 1024)
	for range 10 {
		var view Bitmap
		view.Wrap(mine)
		view.Release()
		FromBytes(bytes.Repeat([]byte{0x55}, len(mine)))
	}
	assert.Equal(t, bytes.Repeat([]byte{0xaa}, 1024), mine)
}

func TestRecycledMemoryShowsNothingOfItsLastString(t *testing.T) {
	for range 10 {
		FromBytes(bytes.Repeat([]byte{0xff}, 1024)).Release()
		b := FromBytes(bytes.Repeat([]byte{0x0f}, 1000))
		b.Grow(1024)
		assert.Equal(t, 4*1000, b.Count())
	}
}
