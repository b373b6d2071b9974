package bloom

import (
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Filter.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("bloom: invalid binary form")

// The body is the header and then every chunk, as RedisBloom dumps them.
var form = codec.Form[Filter]{Name: "bloom", Version: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns f in a form that has a version and a checksum, and that is the
// same on every machine.
func (f *Filter) MarshalBinary() ([]byte, error) {
	if len(f.links) == 0 {
		return nil, ErrUnusable
	}
	return form.Marshal(f.size, func(dst []byte) []byte {
		return f.chunks().AppendAll(append(dst, f.Header()...))
	}), nil
}

// UnmarshalBinary replaces f, which may be a zero Filter, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], f is unchanged.
func (f *Filter) UnmarshalBinary(data []byte) error { return form.Unmarshal(f, data) }

func decode(r *codec.Reader) (*Filter, error) {
	f, err := LoadLayout(readLayout(r), r.Budget)
	if err != nil {
		return nil, err
	}
	return f, f.chunks().Fill(r.Rest())
}
