package table

import "encoding/binary"

// A record is one key and its value, packed in a segment's arena:
//
//	header   key length   key        expiry        usage        payload
//	2 bytes  1 byte       0 to 254   0, 6 or 8     0 or 3       0 to MaxInline
//
// The header holds the payload's length, the expiry's width and two flags. An
// Object, or a key too long for the record, is kept in one of the segment's
// boxes, and the record holds the box's two-byte index in its place.
type record []byte

const (
	payloadLenMask   = 1<<10 - 1
	objectFlag       = 1 << 10
	usageFlag        = 1 << 11
	expiryWidthShift = 12

	keyAt       = 3
	longKeyMark = 255
	indexLen    = 2
	usageLen    = 3
	shortExpiry = 6 // milliseconds up to the year 10889
)

var le = binary.LittleEndian

func (r record) header() int      { return int(le.Uint16(r)) }
func (r record) hasLongKey() bool { return r[2] == longKeyMark }
func (r record) hasObject() bool  { return r.header()&objectFlag != 0 }
func (r record) hasUsage() bool   { return r.header()&usageFlag != 0 }
func (r record) expiryWidth() int { return r.header() >> expiryWidthShift }

func (r record) expiryAt() int {
	if r.hasLongKey() {
		return keyAt + indexLen
	}
	return keyAt + int(r[2])
}

func (r record) usageAt() int { return r.expiryAt() + r.expiryWidth() }

func (r record) payloadAt() int {
	if r.hasUsage() {
		return r.usageAt() + usageLen
	}
	return r.usageAt()
}

func (r record) len() int { return r.payloadAt() + r.header()&payloadLenMask }

func (r record) payload() []byte {
	start := r.payloadAt()
	end := start + r.header()&payloadLenMask
	return r[start:end:end]
}

func (r record) expiry() int64 {
	switch at := r.expiryAt(); r.expiryWidth() {
	case 0:
		return 0
	case shortExpiry:
		return int64(le.Uint32(r[at:])) | int64(le.Uint16(r[at+4:]))<<32
	default:
		return int64(le.Uint64(r[at:]))
	}
}

func (r record) usage() uint32 {
	if !r.hasUsage() {
		return 0
	}
	at := r.usageAt()
	return uint32(le.Uint16(r[at:])) | uint32(r[at+2])<<16
}

// layout returns the header and the length of the record for key and item.
func layout(key []byte, item *Item) (header, length int) {
	header, length = len(item.Bytes), keyAt+len(key)
	if len(key) >= longKeyMark {
		length = keyAt + indexLen
	}
	if item.Object != nil {
		header = indexLen | objectFlag
	}
	length += header & payloadLenMask
	if item.Usage != 0 {
		header, length = header|usageFlag, length+usageLen
	}
	if item.Expiry != 0 {
		width := shortExpiry
		if item.Expiry>>(8*shortExpiry) != 0 {
			width = 8
		}
		header, length = header|width<<expiryWidthShift, length+width
	}
	return header, length
}

// fill writes everything but the key and the index of an Object.
func (r record) fill(header int, item *Item) {
	le.PutUint16(r, uint16(header))
	copy(r.payload(), item.Bytes) // first, because Bytes may lie in this very record
	if item.Expiry != 0 {
		var field [8]byte
		le.PutUint64(field[:], uint64(item.Expiry))
		copy(r[r.expiryAt():r.usageAt()], field[:])
	}
	if item.Usage != 0 {
		r.setUsage(item.Usage)
	}
}

func (r record) setUsage(usage uint32) {
	at := r.usageAt()
	le.PutUint16(r[at:], uint16(usage))
	r[at+2] = byte(usage >> 16)
}
