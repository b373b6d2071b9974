package bitmap

import (
	"errors"
	"fmt"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Bitmap.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("bitmap: invalid binary form")

// The body is the length in four bytes, the bits within MaxLen in the Roaring format,
// and then any bytes past MaxLen.
var form = codec.Form[Bitmap]{Name: "bitmap", Version: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns b in a form that has a version and a checksum, and that is the
// same on every machine. Unlike [Bitmap.ToRoaring], it keeps Len.
func (b *Bitmap) MarshalBinary() ([]byte, error) {
	length := b.Len()
	if length > MaxLen+maxOverhang {
		return nil, fmt.Errorf("bitmap: length %d is over MaxLen", length)
	}
	set, err := b.encodeRoaring(func() {})
	if err != nil {
		return nil, err
	}
	return form.Marshal(len(set), func(dst []byte) []byte {
		dst = codec.AppendBytes(codec.AppendRecord(dst, uint32(length)), set)
		return b.AppendRange(dst, min(length, MaxLen), length)
	}), nil
}

// UnmarshalBinary replaces b, which may be a zero Bitmap, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], b is unchanged.
func (b *Bitmap) UnmarshalBinary(data []byte) error { return form.Unmarshal(b, data) }

// maxOverhang is how far past MaxLen a field may end.
const maxOverhang = 8

func decode(r *codec.Reader) (*Bitmap, error) {
	var length uint32
	r.Record(&length)
	b, err := FromRoaring(r.Bytes())
	if err != nil {
		return nil, err
	}
	overhang := r.Rest()
	if b.Len() > int(length) || len(overhang) > maxOverhang || len(overhang) != max(int(length)-MaxLen, 0) {
		return nil, fmt.Errorf("its bits do not fit its length of %d", length)
	}
	b.Grow(int(length))
	b.SetRange(MaxLen, overhang)
	return b, nil
}
