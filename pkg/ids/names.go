package ids

import (
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A census is half a cache line that gives the kinds of 64 offsets, and so their rows:
//
//	3 × 8 bytes  for each bit of a kind, a word with that bit of all 64
//	2 × 4 bytes  how many UUIDs, and how many numbers, come before the first
type census [censusLen]byte

const (
	censusLen     = 32
	censusOffsets = 64

	uuidPlane, numberPlane, variantPlane = 0, 8, 16
	uuidsBefore, numbersBefore           = 24, 28
)

// names holds the ids in the order of their offsets.
type names struct {
	censuses tape
	uuids    tape
	numbers  tape
	texts    texts
	len      int
	owner    cow.Owner
	// Until the kinds are mixed, all are the first id's, and reading skips the censuses.
	first kind
	mixed bool
}

func censusPosition(offset uint32) int { return int(offset/censusOffsets) * censusLen }

func (c *census) add(offset uint32, k kind) {
	for bit := range kindBits {
		c[8*bit+int(offset%censusOffsets/8)] |= byte(k) >> bit & 1 << (offset % 8)
	}
}

func (n *names) append(k *key) {
	offset, spare := uint32(n.len), n.len/8
	if offset%censusOffsets == 0 {
		c := n.censuses.extend(&n.owner, censusLen, spare)
		le.PutUint32(c[uuidsBefore:], uint32(n.uuids.len/uuidLen))
		le.PutUint32(c[numbersBefore:], uint32(n.numbers.len/numberLen))
	}
	if offset == 0 {
		n.first = k.kind
	}
	n.mixed = n.mixed || k.kind != n.first
	if k.kind != text {
		n.addKind(offset, k.kind)
	}
	switch k.kind.column() {
	case uuid:
		stored := n.uuids.extend(&n.owner, uuidLen, spare)
		le.PutUint64(stored, k.packed.first)
		le.PutUint64(stored[8:], k.packed.second)
	case number:
		le.PutUint64(n.numbers.extend(&n.owner, numberLen, spare), k.packed.first)
	default:
		n.texts.append(&n.owner, k.text, spare)
	}
	n.len++
}

func (n *names) addKind(offset uint32, k kind) {
	(*census)(n.censuses.edit(&n.owner, censusPosition(offset))).add(offset, k)
}

// A place is where an id is stored.
type place struct {
	kind kind
	row  int // in its column
}

func (n *names) locate(offset uint32) place {
	if !n.mixed {
		return place{n.first, int(offset)}
	}
	return n.locateByCensus(offset)
}

func (n *names) locateByCensus(offset uint32) place {
	c, i := (*census)(n.censuses.from(censusPosition(offset))), offset%censusOffsets
	uuids, numbers, variants := le.Uint64(c[uuidPlane:]), le.Uint64(c[numberPlane:]), le.Uint64(c[variantPlane:])
	k, earlier := kind(uuids>>i&1|numbers>>i&1<<1|variants>>i&1<<2), uint64(1)<<i-1
	uuidRow := int(le.Uint32(c[uuidsBefore:])) + bits.OnesCount64(uuids&earlier)
	numberRow := int(le.Uint32(c[numbersBefore:])) + bits.OnesCount64(numbers&earlier)
	switch k.column() {
	case uuid:
		return place{k, uuidRow}
	case number:
		return place{k, numberRow}
	}
	return place{k, int(offset) - uuidRow - numberRow}
}

// packedAt is zero for a text.
func (n *names) packedAt(p place) packed {
	switch p.kind.column() {
	case uuid:
		stored := n.uuids.from(p.row * uuidLen)
		return packed{le.Uint64(stored), le.Uint64(stored[8:])}
	case number:
		return packed{first: le.Uint64(n.numbers.from(p.row * numberLen))}
	}
	return packed{}
}

func (n *names) equal(p place, k *key) bool {
	switch {
	case p.kind != k.kind:
		return false
	case p.kind == text:
		return n.texts.equal(p.row, k.text)
	}
	return n.packedAt(p) == k.packed
}

// appendTo appends the id at a place, unless that has been forgotten.
func (n *names) appendTo(dst []byte, p place) (extended []byte, found bool) {
	if p.kind == text {
		return n.texts.appendTo(dst, p.row), true
	}
	switch stored := n.packedAt(p); {
	case p.kind&variant != 0 && stored == packed{}:
		return dst, false
	case p.kind.column() == uuid:
		return appendUUID(dst, stored, p.kind), true
	default:
		return appendNumber(dst, stored.first, p.kind), true
	}
}

// erase overwrites an id with zeros, and marks it as forgotten.
func (n *names) erase(offset uint32) {
	switch p := n.locate(offset); p.kind.column() {
	case uuid:
		clear(n.uuids.edit(&n.owner, p.row*uuidLen)[:uuidLen])
	case number:
		clear(n.numbers.edit(&n.owner, p.row*numberLen)[:numberLen])
	default:
		n.texts.erase(&n.owner, p.row)
	}
	n.addKind(offset, variant)
	n.mixed = true
}

// appendHashes appends the hash of the id at each offset. None has been forgotten.
func (n *names) appendHashes(hashes []uint64, offsets []uint32) []uint64 {
	var room [MaxIDLen]byte
	var places [window]place
	for first := 0; first < len(offsets); first += window {
		for _, p := range n.prefetch(places[:0], offsets[first:min(first+window, len(offsets))]) {
			k := key{kind: p.kind, packed: n.packedAt(p)}
			if p.kind == text {
				k.text = n.texts.appendTo(room[:0], p.row)
			}
			hashes = append(hashes, k.hash())
		}
	}
	return hashes
}

// prefetch starts loading the ids at a window of offsets, and appends their places to dst,
// which is empty. It goes a level at a time, so that the misses of each level overlap.
func (n *names) prefetch(dst []place, offsets []uint32) []place {
	var room [2 * window]*byte
	lines := room[:0]
	if n.mixed {
		for _, offset := range offsets {
			lines = append(lines, &n.censuses.from(censusPosition(offset))[0])
		}
		simd.PrefetchAll(lines)
	}

	lines = room[:0]
	for _, offset := range offsets {
		p := n.locate(offset)
		dst, lines = append(dst, p), append(lines, n.firstLine(p))
	}
	simd.PrefetchAll(lines)

	lines = room[:0]
	for _, p := range dst {
		if p.kind != text {
			continue
		}
		if head, _ := n.texts.pieces(p.row); len(head) > 0 {
			lines = append(lines, &head[0], &head[len(head)-1])
		}
	}
	simd.PrefetchAll(lines)
	return dst
}

// firstLine returns the first memory that reading from a place needs.
func (n *names) firstLine(p place) *byte {
	switch p.kind.column() {
	case uuid:
		return &n.uuids.from(p.row * uuidLen)[0]
	case number:
		return &n.numbers.from(p.row * numberLen)[0]
	}
	return &n.texts.groups.from(groupPosition(p.row))[0]
}

func (n *names) size() int {
	return n.censuses.size() + n.uuids.size() + n.numbers.size() + n.texts.size()
}

func (n *names) clone() names {
	return names{
		censuses: n.censuses.clone(), uuids: n.uuids.clone(), numbers: n.numbers.clone(), texts: n.texts.clone(),
		len: n.len, owner: n.owner.Fork(), first: n.first, mixed: n.mixed,
	}
}
