package countmin

import (
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Sketch.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("countmin: invalid binary form")

// The body is a header and then the counters.
var form = codec.Form[Sketch]{Name: "countmin", Version: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns s in a form that has a version and a checksum, and that is the
// same on every machine.
func (s *Sketch) MarshalBinary() ([]byte, error) {
	if !s.counters.Usable() {
		return nil, ErrUnusable
	}
	return form.Marshal(s.Size(), func(dst []byte) []byte {
		dst = codec.AppendRecord(dst, header{uint32(s.Width()), uint32(s.Depth()), uint64(s.total)})
		return s.counters.Chunks().AppendAll(dst)
	}), nil
}

// UnmarshalBinary replaces s, which may be a zero Sketch, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], s is unchanged.
func (s *Sketch) UnmarshalBinary(data []byte) error { return form.Unmarshal(s, data) }

type header struct {
	Width, Depth uint32
	Total        uint64
}

func decode(r *codec.Reader) (*Sketch, error) {
	var h header
	r.Record(&h)
	s, err := LoadLayout(Layout{Width: int(h.Width), Depth: int(h.Depth), Total: h.Total}, r.Budget)
	if err != nil {
		return nil, err
	}
	return s, s.counters.Chunks().Fill(r.Rest())
}
