package ids

import (
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Dict.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("ids: invalid binary form")

// The body is the record of each offset. The index is built again, because its hash is a
// secret of the process. Version 1 is written unless an id has been forgotten.
var form = codec.Form[Dict]{Name: "ids", Version: 2, Earliest: 1, Err: ErrBinary, Decode: decode}

// MarshalBinary returns d in a form that has a version and a checksum, and that is the
// same on every machine.
func (d *Dict) MarshalBinary() ([]byte, error) {
	if !d.usable() {
		return nil, ErrUnusable
	}
	written := form
	if d.forgotten == 0 {
		written.Version = 1
	}
	return written.Marshal(d.names.size(), func(dst []byte) []byte {
		for offset := range d.Len() {
			dst = d.AppendRecord(dst, uint32(offset))
		}
		return dst
	}), nil
}

// UnmarshalBinary replaces d, which may be a zero Dict, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], d is unchanged.
func (d *Dict) UnmarshalBinary(data []byte) error { return form.Unmarshal(d, data) }

func decode(r *codec.Reader) (*Dict, error) {
	d := New()
	return d, d.LoadRecords(r.Rest())
}
