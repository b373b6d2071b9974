package bloom

import (
	"errors"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/pkg/internal/codec"
	"github.com/bitloom/bitloom/pkg/storage"
)

var (
	// ErrHeader reports a header that describes no valid filter.
	ErrHeader = errors.New("bloom: invalid header")
	// ErrLegacy reports a header with 32-bit hashes or sizes rounded to a power
	// of two.
	ErrLegacy = errors.New("bloom: filters from before RedisBloom 2.0 are not supported")
	// ErrOffset reports a chunk that starts outside the filter.
	ErrOffset = paged.ErrOffset
	// ErrOverrun reports a chunk that runs past the end of its link.
	ErrOverrun = paged.ErrOverrun
)

// A Layout is all of a filter but its bits. A header is its records in order,
// little-endian and without padding.
type Layout struct {
	Chain ChainRecord
	Links []LinkRecord
}

// A ChainRecord describes a filter as a whole.
type ChainRecord struct {
	Items                   uint64
	Links, Flags, Expansion uint32
}

// A LinkRecord describes one link.
type LinkRecord struct {
	Bytes, Bits, Items     uint64
	ErrorRate, BitsPerItem float64
	Hashes                 uint32
	Capacity               uint64
	Log2Bits               uint8 // zero unless the size was rounded
}

const (
	flagUnrounded  = 1
	flagHash64     = 4
	flagNonScaling = 8

	requiredFlags = flagUnrounded | flagHash64
)

// Layout returns what [Filter.Header] encodes.
func (f *Filter) Layout() Layout {
	chain := ChainRecord{Items: uint64(f.Len()), Links: uint32(len(f.links)), Flags: requiredFlags, Expansion: f.expansion}
	if f.nonScaling {
		chain.Flags |= flagNonScaling
	}
	records := make([]LinkRecord, len(f.links))
	for i, l := range f.links {
		records[i] = LinkRecord{
			Bytes: l.bits / 8, Bits: l.bits, Items: uint64(l.items),
			ErrorRate: l.errorRate, BitsPerItem: l.bitsPerItem,
			Hashes: uint32(l.hashes), Capacity: uint64(l.capacity),
		}
	}
	return Layout{chain, records}
}

// Header returns all of f but its bits, which [Filter.Chunk] returns.
func (f *Filter) Header() []byte {
	layout := f.Layout()
	return codec.AppendRecord(codec.AppendRecord(nil, layout.Chain), layout.Links)
}

// LoadHeader returns the filter that a header describes, with every bit clear
// until [Filter.LoadChunk] fills it in.
func LoadHeader(header []byte, budgets ...Budget) (*Filter, error) {
	r := codec.NewReader(header)
	layout := readLayout(r)
	if r.Done() != nil {
		return nil, ErrHeader
	}
	return LoadLayout(layout, budgets...)
}

func readLayout(r *codec.Reader) (layout Layout) {
	r.Record(&layout.Chain)
	layout.Links = make([]LinkRecord, min(layout.Chain.Links, maxLinks))
	r.Record(layout.Links)
	return layout
}

// LoadLayout is [LoadHeader] for a header that has been decoded.
func LoadLayout(layout Layout, budgets ...Budget) (*Filter, error) {
	chain := layout.Chain
	if chain.Links == 0 || chain.Links > maxLinks || int(chain.Links) != len(layout.Links) ||
		chain.Flags&^(requiredFlags|flagNonScaling) != 0 {
		return nil, ErrHeader
	}
	if chain.Flags&requiredFlags != requiredFlags {
		return nil, ErrLegacy
	}
	shapes, ok := shapesOf(layout.Links, chain)
	if !ok {
		return nil, ErrHeader
	}
	f := &Filter{size: filterSize, expansion: chain.Expansion, nonScaling: chain.Flags&flagNonScaling != 0}
	if err := f.extend(budgets, shapes...); err != nil {
		return nil, err
	}
	return f, nil
}

func shapesOf(records []LinkRecord, chain ChainRecord) ([]shape, bool) {
	shapes := make([]shape, len(records))
	var items uint64
	for i, r := range records {
		shapes[i] = shape{
			bits: r.Bits, hashes: int(r.Hashes), items: int(r.Items), capacity: int(r.Capacity),
			errorRate: r.ErrorRate, bitsPerItem: r.BitsPerItem,
		}
		if !shapes[i].valid() || r.Bytes != r.Bits/8 || r.Log2Bits != 0 {
			return nil, false
		}
		items += r.Items
	}
	return shapes, items == chain.Items
}

// Chunk returns a copy of up to limit bytes from an offset into the bits of all
// links, oldest first. A chunk never spans links. Outside the filter it is nil.
func (f *Filter) Chunk(offset, limit int) []byte { return f.chunks().Copy(offset, limit) }

// LoadChunk writes back what [Filter.Chunk] returned for an offset. After an
// error, [ErrOffset] or [ErrOverrun], the filter is unchanged.
func (f *Filter) LoadChunk(offset int, chunk []byte) error { return f.chunks().Write(offset, chunk) }

// Storage gives direct access to what [Filter.Chunk] copies.
func (f *Filter) Storage() storage.Chunks { return f.chunks() }

func (f *Filter) chunks() paged.Chunks { return paged.Chunks{Owner: &f.owner, Arrays: f.arrays} }

func (f *Filter) arrays(yield func(*paged.Array) bool) {
	for i := range f.links {
		if !yield(&f.links[i].array) {
			return
		}
	}
}
