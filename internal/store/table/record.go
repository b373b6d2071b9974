package table

import "encoding/binary"

// A record is one key and its value, packed in a segment's arena:
//
//	header   key length   key        payload          expiry      usage
//	2 bytes  1 byte       0 to 255   0 to MaxInline   0, 6 or 8   0 or 3
//
// The header holds the payload's length and six flags. An
// Object, or a key too long for the record, is kept in one of the segment's
// boxes, and the record holds the box's two-byte index in its place.
type record []byte

const (
	payloadLenMask = 1<<10 - 1
	objectFlag     = 1 << 10
	usageFlag      = 1 << 11
	longKeyFlag    = 1 << 12
	growingFlag    = 1 << 13
	expiryFlag     = 1 << 14
	longExpiryFlag = 1 << 15

	keyAt       = 3
	maxKeyLen   = 255
	indexLen    = 2
	usageLen    = 3
	shortExpiry = 6 // milliseconds up to the year 10889
)

var le = binary.LittleEndian

func (r record) header() int      { return int(le.Uint16(r)) }
func (r record) hasLongKey() bool { return r.header()&longKeyFlag != 0 }
func (r record) hasObject() bool  { return r.header()&objectFlag != 0 }
func (r record) hasUsage() bool   { return r.header()&usageFlag != 0 }
func (r record) expiryWidth() int { return expiryWidth(r.header()) }
func (r record) payloadAt() int   { return keyAt + int(r[2]) }
func (r record) expiryAt() int    { return r.payloadAt() + payloadRoom(r.header()) }
func (r record) usageAt() int     { return r.expiryAt() + r.expiryWidth() }

func (r record) len() int {
	if r.hasUsage() {
		return r.usageAt() + usageLen
	}
	return r.usageAt()
}

// index returns the field that holds the place of the Object's box.
func (r record) index() index { return index(r[r.payloadAt():]) }

func (r record) payload() []byte {
	end := r.payloadAt() + r.header()&payloadLenMask
	return r[r.payloadAt():end:end]
}

// expiry requires that there is one.
func (r record) expiry() int64 {
	field := r[r.expiryAt():]
	if r.expiryWidth() == shortExpiry {
		return int64(le.Uint32(field)) | int64(le.Uint16(field[4:]))<<32
	}
	return int64(le.Uint64(field))
}

func (r record) usage() uint32 {
	if !r.hasUsage() {
		return 0
	}
	at := r.usageAt()
	return uint32(le.Uint16(r[at:])) | uint32(r[at+2])<<16
}

func expiryWidth(header int) int {
	return int("\x00\x06\x00\x08"[uint16(header)/expiryFlag])
}

// payloadRoom rounds a growing payload up to four bytes, which is a month of days.
func payloadRoom(header int) int {
	slack := header & growingFlag / growingFlag * 3
	return (header&payloadLenMask + slack) &^ slack
}

// layout returns the header and the length of the record for key and item.
func layout(key []byte, item *Item) (header, length int) {
	header, length = len(item.Bytes), keyAt+len(key)
	if item.Object != nil {
		header = indexLen | objectFlag
	}
	if len(key) > maxKeyLen {
		header, length = header|longKeyFlag, keyAt+indexLen
	}
	if item.Growing {
		header |= growingFlag
	}
	length += payloadRoom(header)
	if item.Usage != 0 {
		header, length = header|usageFlag, length+usageLen
	}
	if item.Expiry != 0 {
		if header |= expiryFlag; item.Expiry>>(8*shortExpiry) != 0 {
			header |= longExpiryFlag
		}
	}
	return header, length + expiryWidth(header)
}

// RecordLen returns the bytes that a key without a value takes in an arena.
func RecordLen(key []byte) int {
	_, length := layout(key, new(Item))
	return length
}

// fill writes everything but the key and the index of an Object.
func (r record) fill(header int, item *Item) {
	le.PutUint16(r, uint16(header))
	copy(r.payload(), item.Bytes)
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
