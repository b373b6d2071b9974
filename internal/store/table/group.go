package table

import (
	"math/bits"
	"unsafe"
)

const (
	groupSlots = 8
	slotSize   = 3

	emptyTag   = 0x00
	deletedTag = 0x01
	usedBit    = 0x80

	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// A group is eight slots whose tags are compared at once. A used slot has seven
// bits of its key's hash in its tag, and its record's place in the arena.
type group struct {
	tags    uint64
	offsets [groupSlots]uint16
}

// A slotSet has the high bit of a byte set for each slot in it.
type slotSet uint64

func (s slotSet) first() int    { return bits.TrailingZeros64(uint64(s)) / 8 % groupSlots }
func (s slotSet) rest() slotSet { return s & (s - 1) }

func tagOf(hash uint64) uint8 { return uint8(hash) | usedBit }

// matching may include a used slot with another tag, which the key then rules out.
func (g *group) matching(tag uint8) slotSet {
	x := g.tags ^ lowBits*uint64(tag)
	return slotSet((x - lowBits) &^ x & highBits)
}

func (g *group) used() slotSet { return slotSet(g.tags & highBits) }
func (g *group) free() slotSet { return slotSet(^g.tags & highBits) }

// endsProbe reports whether a slot is empty, so that no key overflowed this group.
func (g *group) endsProbe() bool { return ^(g.tags|g.tags<<7)&highBits != 0 }

func (g *group) tag(slot int) uint8 { return uint8(g.tags >> (8 * slot)) }

func (g *group) setTag(slot int, tag uint8) {
	g.tags ^= uint64(g.tag(slot)^tag) << (8 * slot)
}

func (g *group) firstByte() *byte { return (*byte)(unsafe.Pointer(g)) }
func (g *group) lastByte() *byte  { return (*byte)(unsafe.Pointer(&g.offsets[groupSlots-1])) }
