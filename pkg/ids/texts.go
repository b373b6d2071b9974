package ids

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// A group is one cache line that says where 28 texts lie:
//
//	6 bytes       the position of the first
//	29 × 2 bytes  zero, and then the end of each, counted from that position
const (
	groupLen   = 64
	groupTexts = 28
	boundsAt   = 6
	startMask  = 1<<(8*boundsAt) - 1
)

const _ uint16 = groupTexts * MaxIDLen // the last end fits

// texts is the column of the ids that are stored as they are spelled.
type texts struct {
	bytes  tape // end to end; one may straddle two pages
	groups tape
	len    int
}

func (t *texts) append(owner *cow.Owner, id []byte, spare int) {
	if t.len%groupTexts == 0 {
		le.PutUint64(t.groups.extend(owner, groupLen, spare), uint64(t.bytes.len))
	}
	for len(id) > 0 {
		id = id[copy(t.bytes.extend(owner, len(id), spare), id):]
	}
	group := t.groups.edit(owner, groupPosition(t.len))
	le.PutUint16(boundsIn(group, t.len)[2:], uint16(t.bytes.len-startOf(group)))
	t.len++
}

func groupPosition(row int) int { return int(uint(row)/groupTexts) * groupLen }

func startOf(group []byte) int { return int(le.Uint64(group) & startMask) }

func boundsIn(group []byte, row int) []byte { return group[boundsAt+2*(uint(row)%groupTexts):] }

func (t *texts) span(row int) (position, length int) {
	group := t.groups.from(groupPosition(row))
	bounds := boundsIn(group, row)
	from, to := int(le.Uint16(bounds)), int(le.Uint16(bounds[2:]))
	return startOf(group) + from, to - from
}

// pieces returns a text as the part on its first page, and any rest.
func (t *texts) pieces(row int) (head, rest []byte) {
	position, length := t.span(row)
	if length == 0 {
		return nil, nil
	}
	if head = t.bytes.from(position); length <= len(head) {
		return head[:length], nil
	}
	return head, t.bytes.from(position + len(head))[:length-len(head)]
}

func (t *texts) equal(row int, id []byte) bool {
	head, rest := t.pieces(row)
	return len(id) == len(head)+len(rest) && bytes.Equal(id[:len(head)], head) && bytes.Equal(id[len(head):], rest)
}

func (t *texts) appendTo(dst []byte, row int) []byte {
	head, rest := t.pieces(row)
	return append(append(dst, head...), rest...)
}

func (t *texts) erase(owner *cow.Owner, row int) {
	for position, length := t.span(row); length > 0; {
		piece := t.bytes.edit(owner, position)
		piece = piece[:min(len(piece), length)]
		clear(piece)
		position, length = position+len(piece), length-len(piece)
	}
}

func (t *texts) size() int { return t.bytes.size() + t.groups.size() }

func (t *texts) clone() texts {
	return texts{bytes: t.bytes.clone(), groups: t.groups.clone(), len: t.len}
}
