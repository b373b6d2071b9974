package topk

import (
	"bytes"
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Sketch.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("topk: invalid binary form")

// The body is a header; then for each place in the heap a fingerprint, a count and an
// item; and then the cells.
var form = codec.Form[Sketch]{Name: "topk", Version: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns s in a form that has a version and a checksum, and that is the
// same on every machine. It includes the state of the generator.
func (s *Sketch) MarshalBinary() ([]byte, error) {
	if !s.cells.Usable() {
		return nil, ErrUnusable
	}
	l := s.Layout()
	return form.Marshal(s.Size(), func(dst []byte) []byte {
		dst = codec.AppendRecord(dst, header{uint32(l.K), uint32(l.Width), uint32(l.Depth), l.Decay, l.Seed})
		for _, e := range l.Heap {
			dst = codec.AppendBytes(le.AppendUint32(le.AppendUint32(dst, e.Fingerprint), e.Count), e.Item)
		}
		return s.cells.Chunks().AppendAll(dst)
	}), nil
}

// UnmarshalBinary replaces s, which may be a zero Sketch, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], s is unchanged.
func (s *Sketch) UnmarshalBinary(data []byte) error { return form.Unmarshal(s, data) }

type header struct {
	K, Width, Depth uint32
	Decay           float64
	Seed            uint64
}

func decode(r *codec.Reader) (*Sketch, error) {
	var h header
	r.Record(&h)
	l := Layout{Shape: Shape{K: int(h.K), Width: int(h.Width), Depth: int(h.Depth), Decay: h.Decay}, Seed: h.Seed}
	for len(l.Heap) < min(l.K, MaxK) && r.More() {
		var e Entry
		r.Record(&e.Fingerprint)
		r.Record(&e.Count)
		e.Item = bytes.Clone(r.Bytes())
		l.Heap = append(l.Heap, e)
	}
	s, err := LoadLayout(l, r.Budget)
	if err != nil {
		return nil, err
	}
	return s, s.cells.Chunks().Fill(r.Rest())
}
