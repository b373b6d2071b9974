package memory

import (
	"bytes"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

func TestAPassCoversTheHeapAndKeepsItsContents(t *testing.T) {
	data := bytes.Repeat([]byte{7}, 2*minHugeHeap)
	middle := uintptr(unsafe.Pointer(&data[minHugeHeap]))
	start, end := heapRange()
	assert.True(t, start <= middle && middle < end, "%x is not within %x-%x", middle, start, end)

	var g gatherer
	for g.step(Resident()); g.next < g.end; {
		g.step(Resident())
	}
	assert.GreaterOrEqual(t, g.next, end)
	assert.Equal(t, len(data), bytes.Count(data, []byte{7}))
}
