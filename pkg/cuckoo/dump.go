package cuckoo

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/bitloom/bitloom/internal/paged"
)

// HeaderSize is the length of every header.
const HeaderSize = 38

var (
	// ErrHeader reports a header that describes no valid filter.
	ErrHeader = errors.New("cuckoo: invalid header")
	// ErrOffset reports a chunk that starts outside the filter.
	ErrOffset = paged.ErrOffset
	// ErrOverrun reports a chunk that runs past the end of its table.
	ErrOverrun = paged.ErrOverrun
)

// A Layout is all of a filter but its fingerprints. A header is its fields in order,
// little-endian and without padding.
type Layout struct {
	Items, Buckets, Deletes, Tables uint64
	BucketSize, Kicks, Expansion    uint16
}

const (
	// MaxLoadedTables bounds compaction, whose work grows with the square of the
	// number of tables. So many full tables would claim to hold any item.
	MaxLoadedTables = 1024
	// maxLoadedCount leaves the counters room to count on.
	maxLoadedCount = 1 << 62
)

func (r Layout) valid() bool {
	return r.Items <= maxLoadedCount && r.Deletes <= maxLoadedCount &&
		bits.OnesCount64(r.Buckets) == 1 && bits.OnesCount16(r.Expansion) <= 1 &&
		r.Tables >= 1 && r.Tables <= MaxLoadedTables && (r.Tables == 1 || r.Expansion > 0)
}

// Layout returns what [Filter.Header] encodes.
func (f *Filter) Layout() Layout {
	info := f.Info()
	return Layout{
		Items: uint64(info.Items), Buckets: uint64(info.Buckets), Deletes: uint64(info.Deletes), Tables: uint64(info.Tables),
		BucketSize: uint16(info.BucketSize), Kicks: f.kicks, Expansion: f.expansion,
	}
}

// Header returns all of f but its fingerprints, which [Filter.Chunk] returns.
func (f *Filter) Header() []byte {
	// Append fails only for types without a fixed size.
	header, _ := binary.Append(nil, binary.LittleEndian, f.Layout())
	return header
}

// LoadHeader returns the filter that a header describes, with every slot empty
// until [Filter.LoadChunk] fills it in. If admit is not nil, LoadHeader first
// asks it for the memory, and gives up with its error.
func LoadHeader(header []byte, admit func(bytes int) error) (*Filter, error) {
	var r Layout
	if n, err := binary.Decode(header, binary.LittleEndian, &r); err != nil || n != len(header) {
		return nil, ErrHeader
	}
	return LoadLayout(r, admit)
}

// LoadLayout is [LoadHeader] for a header that has been decoded.
func LoadLayout(r Layout, admit func(bytes int) error) (*Filter, error) {
	s := settings{bucketSize: int(r.BucketSize), kicks: int(r.Kicks), expansion: int(r.Expansion), admit: admit}
	if !r.valid() || !s.valid() {
		return nil, ErrHeader
	}
	f, err := s.build(r.Buckets, int(r.Tables))
	if err != nil {
		return nil, err
	}
	f.items, f.deletes = int(r.Items), int(r.Deletes)
	return f, nil
}

// Chunk returns a copy of up to limit bytes from an offset into the slots of all
// tables, oldest first. A chunk never spans tables. Outside the filter it is nil.
func (f *Filter) Chunk(offset, limit int) []byte { return paged.ReadChunk(f.arrays, offset, limit) }

// ChunkLen returns the bytes from an offset to the end of its table, or zero.
func (f *Filter) ChunkLen(offset int) int { return paged.ChunkLen(f.arrays, offset) }

// LoadChunk writes back what [Filter.Chunk] returned for an offset. After an
// error, [ErrOffset] or [ErrOverrun], the filter is unchanged.
func (f *Filter) LoadChunk(offset int, chunk []byte) error {
	return paged.WriteChunk(&f.owner, f.arrays, offset, chunk)
}

// ViewChunk is [Filter.Chunk] without the copy. It may return fewer bytes, and they
// are for reading only, until f changes.
func (f *Filter) ViewChunk(offset, limit int) []byte { return paged.ViewChunk(f.arrays, offset, limit) }

// AdoptChunk is [Filter.LoadChunk] for a chunk that f may keep instead of copying.
func (f *Filter) AdoptChunk(offset int, chunk []byte) error {
	return paged.AdoptChunk(&f.owner, f.arrays, offset, chunk)
}

// KeepChunk is for a clone that will only be asked for the n bytes from an offset. It
// lets go of the rest, which may then read as zero.
func (f *Filter) KeepChunk(offset, n int) { paged.KeepChunk(f.arrays, offset, n) }

func (f *Filter) arrays(yield func(*paged.Array) bool) {
	for i := range f.tables {
		if !yield(&f.tables[i].slots) {
			return
		}
	}
}
