package ids

import (
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Dict.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("ids: invalid binary form")

// The body is each id with its length, in the order of their offsets. The index is built
// again, because its hash is a secret of the process.
var form = codec.Form[Dict]{Name: "ids", Version: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns d in a form that has a version and a checksum, and that is the
// same on every machine.
func (d *Dict) MarshalBinary() ([]byte, error) {
	if !d.usable() {
		return nil, ErrUnusable
	}
	return form.Marshal(d.names.text.len()+d.Len(), func(dst []byte) []byte {
		var room [MaxIDLen]byte
		for offset := range d.Len() {
			dst = codec.AppendBytes(dst, d.names.appendTo(room[:0], uint32(offset)))
		}
		return dst
	}), nil
}

// UnmarshalBinary replaces d, which may be a zero Dict, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], d is unchanged.
func (d *Dict) UnmarshalBinary(data []byte) error { return form.Unmarshal(d, data) }

func decode(r *codec.Reader) (*Dict, error) {
	d, batch := New(), make([][]byte, 0, window)
	for r.More() {
		batch = batch[:0]
		for len(batch) < window && r.More() {
			batch = append(batch, r.Bytes())
		}
		want := d.Len() + len(batch)
		if err := d.AssignAll(batch, nil, func(int, uint32) {}); err != nil {
			return nil, err
		}
		if d.Len() != want {
			return nil, errors.New("it has an id twice")
		}
	}
	return d, nil
}
