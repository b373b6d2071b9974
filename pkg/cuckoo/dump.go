package cuckoo

import (
	"errors"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/pkg/internal/codec"
	"github.com/bitloom/bitloom/pkg/storage"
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
		r.Tables >= 1 && (r.Tables == 1 || r.Expansion > 0)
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
func (f *Filter) Header() []byte { return codec.AppendRecord(nil, f.Layout()) }

// LoadHeader returns the filter that a header describes, with every slot empty
// until [Filter.LoadChunk] fills it in.
func LoadHeader(header []byte, budgets ...Budget) (*Filter, error) {
	var layout Layout
	r := codec.NewReader(header)
	r.Record(&layout)
	if r.Done() != nil {
		return nil, ErrHeader
	}
	return LoadLayout(layout, budgets...)
}

// LoadLayout is [LoadHeader] for a header that has been decoded. Both take at most
// [MaxLoadedTables], where [Filter.UnmarshalBinary] takes as many as a filter can have.
func LoadLayout(layout Layout, budgets ...Budget) (*Filter, error) {
	return load(layout, MaxLoadedTables, budgets)
}

func load(r Layout, mostTables uint64, budgets []Budget) (*Filter, error) {
	s := settings{bucketSize: int(r.BucketSize), kicks: int(r.Kicks), expansion: int(r.Expansion), budgets: budgets}
	if !r.valid() || r.Tables > mostTables || s.check() != nil {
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
func (f *Filter) Chunk(offset, limit int) []byte { return f.chunks().Copy(offset, limit) }

// LoadChunk writes back what [Filter.Chunk] returned for an offset. After an
// error, [ErrOffset] or [ErrOverrun], the filter is unchanged.
func (f *Filter) LoadChunk(offset int, chunk []byte) error { return f.chunks().Write(offset, chunk) }

// Storage gives direct access to what [Filter.Chunk] copies.
func (f *Filter) Storage() storage.Chunks { return f.chunks() }

func (f *Filter) chunks() paged.Chunks { return paged.Chunks{Owner: &f.owner, Arrays: f.arrays} }

func (f *Filter) arrays(yield func(*paged.Array) bool) {
	for i := range f.tables {
		if !yield(&f.tables[i].slots) {
			return
		}
	}
}
