package tdigestsketch

import (
	"slices"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/tdigest"
)

// A t-digest is a value of RedisBloom's module type, with these fields:
//
//	compression, min, max, capacity, merged centroids, buffered ones, compressions,
//	merged weight, buffered weight, each merged centroid's mean, each one's weight
//
// Counts are unsigned fields, and the rest are doubles. The buffer itself is not stored.
var tag = codec.ModuleTag(name, 0)

func encode(e *codec.Encoder, o value.Object) {
	v := o.(*Value)
	l := v.Layout()
	e.Double(float64(l.Compression))
	e.Double(l.Min)
	e.Double(l.Max)
	e.Unsigned(uint64(v.Stats().Capacity()), uint64(len(l.Centroids)), 0, uint64(l.Compressions))
	e.Double(l.Weight)
	e.Double(0)
	for _, c := range l.Centroids {
		e.Double(c.Mean)
		e.Spill()
	}
	for _, c := range l.Centroids {
		e.Double(c.Weight)
		e.Spill()
	}
}

func decode(d *codec.Decoder, _ codec.Tag) value.Object {
	compression := d.Double()
	if compression > tdigest.MaxCompression {
		d.Fail(codec.Unsupported("t-digest with a compression of %.0f", compression))
	}
	l := tdigest.Layout{Compression: int(compression), Min: d.Double(), Max: d.Double()}
	d.Unsigned() // the capacity follows from the compression
	merged := d.Unsigned()
	d.Unsigned() // the buffer's weight says enough
	l.Compressions, l.Weight = int64(d.Unsigned()), d.Double()
	buffered := d.Double()
	for ; merged > 0 && d.Reserve(2*len(l.Centroids)*tdigest.CentroidSize); merged-- {
		l.Centroids = append(l.Centroids, tdigest.Centroid{Mean: d.Double()})
	}
	for i := range l.Centroids {
		l.Centroids[i].Weight = d.Double()
	}

	// RedisBloom leaves a lone value in the buffer, and so does not save it, but it is also the
	// minimum. Where RedisBloom has loaded such a digest, a centroid without weight has taken its place.
	l.Centroids = slices.DeleteFunc(l.Centroids, func(c tdigest.Centroid) bool { return c.Weight == 0 })
	if l.Weight += buffered; len(l.Centroids) == 0 && buffered == 1 {
		l.Centroids = append(l.Centroids, tdigest.Centroid{Mean: l.Min, Weight: 1})
	}
	digest, err := tdigest.LoadLayout(l)
	if d.Fail(err); d.OK() {
		d.Reserve(digest.Size())
	}
	return &Value{Digest: digest, Inherited: true}
}
