package hll

import (
	"encoding/binary"
	"errors"
	"slices"
)

// A serialized sketch is a header and then the body, sparse or dense:
//
//	0      4          5          8                               16
//	+------+----------+----------+-------------------------------+------
//	| HYLL | encoding | reserved | cached estimate, stale on top | body
//	+------+----------+----------+-------------------------------+------
const (
	magic          = "HYLL"
	headerLen      = 16
	denseEncoding  = 0
	sparseEncoding = 1
)

// MaxLen is the length of the longest valid serialized form: a sparse one that
// spends two bytes on every register.
const MaxLen = headerLen + 2*Registers

var (
	// ErrNotSketch means that the bytes do not have a sketch's header, or not the
	// length that the header calls for.
	ErrNotSketch = errors.New("hll: not a HyperLogLog")

	// ErrCorrupt means that a sketch's registers cannot have come from adding items.
	ErrCorrupt = errors.New("hll: corrupt HyperLogLog")
)

// Parse returns the sketch that p is the serialized form of, or [ErrNotSketch] or
// [ErrCorrupt]. It keeps no reference to p.
func Parse(p []byte) (*Sketch, error) {
	s, err := parseHeader(p)
	if err != nil {
		return nil, err
	}
	body := p[headerLen:]
	switch {
	case s.dense && len(body) != len(packed{}):
		return nil, ErrNotSketch
	case s.dense && !validRanks((*packed)(body)), !s.dense && !validRuns(body):
		return nil, ErrCorrupt
	case s.dense:
		s.summary = new(summary)
	}
	s.body = slices.Clone(body)
	return s, nil
}

// SparseCached returns the estimate that a serialized sparse sketch has cached, if
// it is up to date, without checking the runs as [Parse] does.
func SparseCached(p []byte) (n int64, ok bool) {
	s, err := parseHeader(p)
	if err != nil || s.dense {
		return 0, false
	}
	return s.Cached()
}

// parseHeader returns a sketch that lacks only its body.
func parseHeader(p []byte) (*Sketch, error) {
	if len(p) < headerLen || string(p[:len(magic)]) != magic || p[4] > sparseEncoding {
		return nil, ErrNotSketch
	}
	return &Sketch{
		dense:       p[4] == denseEncoding,
		reserved:    [3]byte(p[5:]),
		cached:      binary.LittleEndian.Uint64(p[8:]),
		sparseLimit: DefaultSparseLimit,
	}, nil
}

// AppendBytes appends the serialized form of s to dst. For a sketch fresh from
// [Parse], those are the very bytes that were parsed.
func (s *Sketch) AppendBytes(dst []byte) []byte {
	s.mustBeUsable()
	encoding := byte(sparseEncoding)
	if s.dense {
		encoding = denseEncoding
	}
	dst = append(slices.Grow(dst, s.Len()), magic...)
	dst = append(append(dst, encoding), s.reserved[:]...)
	dst = binary.LittleEndian.AppendUint64(dst, s.cached)
	return append(dst, s.body...)
}

// Len returns the length of the serialized form.
func (s *Sketch) Len() int { return headerLen + len(s.body) }
