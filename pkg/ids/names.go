package ids

import (
	"bytes"
	"encoding/binary"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// A group is one cache line that says where 28 ids lie in the text:
//
//	6 bytes       the position of the first
//	29 × 2 bytes  zero, and then the end of each, counted from that position
const (
	groupLen  = 64
	groupIDs  = 28
	boundsAt  = 6
	startMask = 1<<(8*boundsAt) - 1
)

const _ uint16 = groupIDs * MaxIDLen // the last end fits

var le = binary.LittleEndian

// names holds the ids in the order of their offsets.
type names struct {
	text tape // the ids, end to end; one may straddle two pages
	ends tape // groups
	len  int
}

func (n *names) append(id []byte) {
	var word [8]byte
	spare := n.len / 8
	if n.len%groupIDs == 0 {
		n.ends.append(le.AppendUint64(word[:0], uint64(n.text.len())), spare)
	}
	n.text.append(id, spare)
	end := n.text.len() - startOf(n.groupOf(uint32(n.len)))
	n.ends.append(le.AppendUint16(word[:0], uint16(end)), spare)
	n.len++
}

func (n *names) groupOf(offset uint32) []byte { return n.ends.from(int(offset/groupIDs) * groupLen) }

func startOf(group []byte) int { return int(le.Uint64(group) & startMask) }

// pieces returns an id as the part on its first page, and any rest.
func (n *names) pieces(offset uint32) (head, rest []byte) {
	group := n.groupOf(offset)
	bounds := group[boundsAt+2*(offset%groupIDs):]
	from, to := int(le.Uint16(bounds)), int(le.Uint16(bounds[2:]))
	position, length := startOf(group)+from, to-from
	if head = n.text.from(position); length <= len(head) {
		return head[:length], nil
	}
	return head, n.text.from(position + len(head))[:length-len(head)]
}

func (n *names) equal(offset uint32, id []byte) bool {
	head, rest := n.pieces(offset)
	return len(id) == len(head)+len(rest) && bytes.Equal(id[:len(head)], head) && bytes.Equal(id[len(head):], rest)
}

func (n *names) appendTo(dst []byte, offset uint32) []byte {
	head, rest := n.pieces(offset)
	return append(append(dst, head...), rest...)
}

// appendHashes appends the hash of the id at each offset.
func (n *names) appendHashes(hashes []uint64, offsets []uint32) []uint64 {
	var room [MaxIDLen]byte
	for i, offset := range offsets {
		if i%window == 0 {
			n.prefetch(offsets[i:min(i+window, len(offsets))])
		}
		hashes = append(hashes, hashOf(n.appendTo(room[:0], offset)))
	}
	return hashes
}

// prefetch passes over offsets that have no id.
func (n *names) prefetch(offsets []uint32) {
	for _, offset := range offsets {
		if int(offset) < n.len {
			simd.Prefetch(&n.groupOf(offset)[0])
		}
	}
	for _, offset := range offsets {
		if int(offset) >= n.len {
			continue
		}
		if head, _ := n.pieces(offset); len(head) > 0 {
			simd.PrefetchAll([]*byte{&head[0], &head[len(head)-1]})
		}
	}
}

func (n *names) clone() names { return names{text: n.text.clone(), ends: n.ends.clone(), len: n.len} }
