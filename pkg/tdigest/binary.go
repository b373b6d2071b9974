package tdigest

import (
	"errors"

	"github.com/bitloom/bitloom/pkg/internal/codec"
)

// ErrBinary reports data that [Digest.UnmarshalBinary] cannot read.
var ErrBinary = errors.New("tdigest: invalid binary form")

// The body is a header and then the centroids.
var form = codec.Form[state]{Name: "tdigest", Version: 1, Err: ErrBinary, Decode: decode}

type header struct {
	Compression, Centroids uint32
	Compressions           int64
	Min, Max, Weight       float64
}

// MarshalBinary returns d, with its buffer merged, in a form that has a version and a checksum,
// and that is the same on every machine.
func (d *Digest) MarshalBinary() ([]byte, error) {
	l := d.Layout()
	if l.Compression == 0 {
		return nil, ErrUnusable
	}
	return form.Marshal(len(l.Centroids)*CentroidSize, func(dst []byte) []byte {
		dst = codec.AppendRecord(dst, header{uint32(l.Compression), uint32(len(l.Centroids)), l.Compressions, l.Min, l.Max, l.Weight})
		return codec.AppendRecord(dst, l.Centroids)
	}), nil
}

// UnmarshalBinary replaces d, which may be a zero Digest, by what MarshalBinary returned.
// It keeps no reference to data. After an error, [ErrBinary], d is unchanged.
func (d *Digest) UnmarshalBinary(data []byte) error {
	err := form.Unmarshal(&d.state, data)
	if err == nil {
		d.forgetQueries()
	}
	return err
}

func decode(r *codec.Reader) (*state, error) {
	var h header
	r.Record(&h)
	if err := r.Budget(int(h.Centroids) * CentroidSize); err != nil {
		return nil, err
	}
	centroids := make([]Centroid, h.Centroids)
	r.Record(centroids)
	d, err := LoadLayout(Layout{Compression: int(h.Compression), Compressions: h.Compressions, Min: h.Min, Max: h.Max, Weight: h.Weight, Centroids: centroids})
	if err != nil {
		return nil, err
	}
	return &d.state, nil
}
