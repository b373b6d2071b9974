// Package codec provides the envelope that every MarshalBinary in pkg puts around its body:
//
//	| "BL" | length of name | name | version | body | CRC-32C of all that |
//
// The length and the version are a byte each. Numbers here and in the bodies are
// little-endian.
package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

const magic = "BL"

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// A Form is the binary form of a T.
type Form[T any] struct {
	Name    string // of T's package
	Version byte
	// Earliest, if set, is the first of the versions that Decode reads.
	Earliest byte
	Err      error // what every error of Unmarshal wraps
	// Decode builds a T that shares no memory with the body. It need not check r.
	Decode func(r *Reader) (*T, error)
}

// Marshal returns the envelope around what appendBody appends, which is about size bytes.
func (f Form[T]) Marshal(size int, appendBody func(dst []byte) []byte) []byte {
	const envelopeRoom = 32
	data := append(make([]byte, 0, size+envelopeRoom), magic...)
	data = appendBody(append(AppendBytes(data, []byte(f.Name)), f.Version))
	return le.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// Unmarshal replaces *into by what data holds, and releases the old value if T has a
// Release method. After an error *into is unchanged.
func (f Form[T]) Unmarshal(into *T, data []byte) error {
	body, err := f.open(data)
	if err != nil {
		return fmt.Errorf("%w: %w", f.Err, err)
	}
	r := NewReader(body)
	decoded, err := f.Decode(r)
	if err = cmp.Or(r.err, err, r.Done()); err != nil {
		return fmt.Errorf("%w: %w", f.Err, err)
	}
	if old, ok := any(into).(interface{ Release() }); ok {
		old.Release()
	}
	*into = *decoded
	return nil
}

func (f Form[T]) open(data []byte) (body []byte, err error) {
	end := len(data) - crc32.Size
	if end < len(magic) || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errForeign
	}
	if crc32.Checksum(data[:end], castagnoli) != le.Uint32(data[end:]) {
		return nil, errChecksum
	}
	var version byte
	r := NewReader(data[len(magic):end])
	name := string(r.Bytes())
	r.Record(&version)
	switch {
	case r.err != nil:
		return nil, r.err
	case name != f.Name:
		return nil, fmt.Errorf("it is from package %.20q", name)
	case version > f.Version || version < cmp.Or(f.Earliest, f.Version):
		return nil, fmt.Errorf("it has version %d, and this release reads version %d", version, f.Version)
	}
	return r.Rest(), nil
}

// AppendRecord appends a value of a fixed size, or a slice of them, without padding.
func AppendRecord(dst []byte, record any) []byte {
	dst, err := binary.Append(dst, le, record)
	if err != nil {
		panic(err) // the type has no fixed size
	}
	return dst
}

// AppendBytes appends the length of p as an unsigned varint, and then p.
func AppendBytes(dst, p []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(p))), p...)
}
