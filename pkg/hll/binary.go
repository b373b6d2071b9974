package hll

import (
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Sketch.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("hll: invalid binary form")

// The body is the sparse limit, in two bytes, and then Redis's serialized form.
var form = codec.Form[Sketch]{Name: "hll", Version: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns s in a form that has a version and a checksum, and that is the
// same on every machine. For Redis's own form, use [Sketch.AppendBytes].
func (s *Sketch) MarshalBinary() ([]byte, error) {
	if len(s.body) == 0 {
		return nil, ErrUnusable
	}
	return form.Marshal(s.Len(), func(dst []byte) []byte {
		return s.AppendBytes(codec.AppendRecord(dst, s.sparseLimit))
	}), nil
}

// UnmarshalBinary replaces s, which may be a zero Sketch, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], s is unchanged.
func (s *Sketch) UnmarshalBinary(data []byte) error { return form.Unmarshal(s, data) }

func decode(r *codec.Reader) (*Sketch, error) {
	var sparseLimit uint16
	r.Record(&sparseLimit)
	s, err := Parse(r.Rest())
	if err == nil {
		s.sparseLimit = sparseLimit
	}
	return s, err
}
