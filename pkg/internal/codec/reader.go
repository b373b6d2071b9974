package codec

import (
	"encoding/binary"
	"errors"
)

var (
	errForeign  = errors.New("it was not written by MarshalBinary")
	errChecksum = errors.New("its checksum is wrong, so it was changed or cut short")
	errShort    = errors.New("it ends too soon")
	errLong     = errors.New("it has bytes left over")
)

// A Reader reads a body. Once the body has run out, it reads only zeros and nil.
type Reader struct {
	rest []byte
	size int
	err  error
}

// NewReader returns a Reader at the start of a body.
func NewReader(body []byte) *Reader { return &Reader{rest: body, size: len(body)} }

// Record reads what [AppendRecord] wrote into a pointer or a slice.
func (r *Reader) Record(record any) {
	n, err := binary.Decode(r.rest, le, record)
	if err != nil {
		r.runOut()
		return
	}
	r.rest = r.rest[n:]
}

// Bytes reads what [AppendBytes] wrote. The result is part of the body.
func (r *Reader) Bytes() []byte {
	length, n := binary.Uvarint(r.rest)
	if n <= 0 || length > uint64(len(r.rest)-n) {
		r.runOut()
		return nil
	}
	p := r.rest[n:][:length]
	r.rest = r.rest[n+len(p):]
	return p
}

// Rest reads all that remains. The result is part of the body.
func (r *Reader) Rest() []byte {
	rest := r.rest
	r.rest = nil
	return rest
}

// More reports whether anything remains.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Done returns an error unless exactly the whole body has been read.
func (r *Reader) Done() error {
	if r.More() {
		return errLong
	}
	return r.err
}

// Budget refuses a structure that is too large to have been marshalled as this body,
// so that a short one cannot make its reader allocate much.
func (r *Reader) Budget(bytes int) error {
	const overhead = 8 << 20 // the most that a structure holds besides its arrays
	if bytes > 2*r.size+overhead {
		return errShort
	}
	return nil
}

func (r *Reader) runOut() { r.rest, r.err = nil, errShort }
