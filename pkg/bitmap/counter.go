package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// A counter knows how many of the chunks added to it have each offset. The numbers
// are sliced: plane p holds bit p of them all, so one vector adds hundreds at once.
type counter struct {
	planes []*block
}

func (c *counter) reset() {
	for _, plane := range c.planes {
		plane.recycle()
	}
	c.planes = c.planes[:0]
}

func (c *counter) plane(p int) *block {
	if p == len(c.planes) {
		c.planes = append(c.planes, newBlock())
		clear(c.planes[p][:])
	}
	return c.planes[p]
}

func (c *counter) add(operand *chunk) {
	if operand.isList() {
		for _, offset := range operand.list() {
			for p, carry := 0, true; carry; p++ {
				plane := c.plane(p)
				carry = plane.has(offset)
				plane[offset/8] ^= bitMask(offset)
			}
		}
		return
	}
	spare := [2]*block{newBlock(), newBlock()}
	for p, carry, carried := 0, operand.bytes(spare[1]), int(operand.count); carried > 0; p++ {
		plane, next := c.plane(p)[:], spare[p%2]
		carried = simd.Boolean(simd.And, next[:], plane, carry[:])
		simd.Boolean(simd.Xor, plane, plane, carry[:])
		carry = next
	}
	spare[0].recycle()
	spare[1].recycle()
}

// atLeast returns the offsets whose number is n or more. n must be positive.
func (c *counter) atLeast(out *register, n int) *chunk {
	if n>>len(c.planes) > 0 {
		return &absentChunk
	}
	// After each plane, result is the offsets whose low bits are no less than n's.
	result := &fullChunk
	for p, plane := range c.planes {
		op := simd.Or
		if n>>p&1 == 1 {
			op = simd.And
		}
		result = out.holdBoolean(op, result.block()[:], plane[:])
	}
	return result
}

// histogram adds to counts[n] how many offsets have the number n.
func (c *counter) histogram(counts []int) { split(counts, c.planes, ones, chunkBits) }

// split is histogram for the size offsets in within, which agree in all higher planes.
func split(counts []int, planes []*block, within *block, size int) {
	if len(planes) == 0 {
		counts[0] += size
		return
	}
	top, part := len(planes)-1, newBlock()
	defer part.recycle()
	high := simd.Boolean(simd.And, part[:], within[:], planes[top][:])
	if high > 0 {
		split(counts[1<<top:], planes[:top], part, high)
	}
	if high < size {
		simd.Boolean(simd.AndNot, part[:], within[:], planes[top][:])
		split(counts, planes[:top], part, size-high)
	}
}
