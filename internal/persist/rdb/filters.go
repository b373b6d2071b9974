package rdb

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
	"github.com/bitloom/bitloom/pkg/cuckoo"
	"github.com/bitloom/bitloom/pkg/storage"
)

// RedisBloom's types have these fields:
//
//	Bloom   items, links, flags, expansion
//	        each link: capacity, error rate, hashes, bits per item, bits, 0, array, items
//	cuckoo  tables, buckets, items, deletes, bucket size, kicks, expansion
//	        each table: buckets, array

// An array is one of a filter's or a sketch's, as a source. No chunk of a source spans two pages.
type array struct {
	chunks storage.Chunks
	start  int
}

func (a array) Len() int { return a.chunks.Len(a.start) }

func (a array) AppendRange(dst []byte, from, to int) []byte {
	return append(dst, a.chunks.View(a.start+from, to-from)...)
}

func (a array) CountRange(from, to int) int {
	return simd.PopCount(a.chunks.View(a.start+from/8, (to-from)/8))
}

// array writes a, and moves it on to the next.
func (e *encoder) array(a *array) {
	e.byte(fieldString)
	e.longString(a)
	a.start += a.Len()
}

func (e *encoder) bloom(f *bloom.Filter) {
	layout, next := f.Layout(), &array{chunks: f.Storage()}
	chain := layout.Chain
	e.number(bloomID)
	e.unsigned(chain.Items, uint64(chain.Links), uint64(chain.Flags), uint64(chain.Expansion))
	for _, link := range layout.Links {
		e.unsigned(link.Capacity)
		e.double(link.ErrorRate)
		e.unsigned(uint64(link.Hashes))
		e.double(link.BitsPerItem)
		e.unsigned(link.Bits, uint64(link.Log2Bits))
		e.array(next)
		e.unsigned(link.Items)
	}
	e.byte(fieldEnd)
}

func (e *encoder) cuckoo(f *cuckoo.Filter) {
	l, next := f.Layout(), &array{chunks: f.Storage()}
	e.number(cuckooID)
	e.unsigned(l.Tables, l.Buckets, l.Items, l.Deletes, uint64(l.BucketSize), uint64(l.Kicks), uint64(l.Expansion))
	for range l.Tables {
		e.unsigned(uint64(next.Len() / int(l.BucketSize)))
		e.array(next)
	}
	e.byte(fieldEnd)
}

// A contents is the arrays of a filter that does not exist yet: it is made only once
// the data has borne out its sizes.
type contents struct {
	arrays, total int
	pages         []page // those that are not all zeros
}

type page struct {
	offset int
	data   []byte
}

// array reads the next array into c, and returns its length.
func (d *decoder) array(c *contents) uint64 {
	const maxArrays = 1 << 11 // more than either kind of filter may have
	d.check(c.arrays < maxArrays, "too many arrays in a filter")
	d.expect(fieldString)
	h := d.stringHeader(paged.MaxLen)
	d.pieces(h, func(at int, piece []byte) {
		if d.admit(c.total+at+len(piece)) && !isZero(piece) {
			c.pages = append(c.pages, page{c.total + at, bytes.Clone(piece)})
		}
	})
	c.arrays, c.total = c.arrays+1, c.total+h.length
	return uint64(h.length)
}

// fillFilter hands c to f, unless making that failed.
func (d *decoder) fillFilter(f interface{ Storage() storage.Chunks }, err error, c *contents) {
	if d.fail(err); !d.ok() {
		return
	}
	chunks := f.Storage()
	for _, p := range c.pages {
		d.fail(chunks.Adopt(p.offset, p.data))
	}
}

func (d *decoder) admitFilter(size int) error {
	d.admit(size)
	return d.err
}

func (d *decoder) bloom() value.Object {
	var c contents
	l := bloom.Layout{Chain: bloom.ChainRecord{
		Items: d.unsigned(), Links: narrow[uint32](d), Flags: narrow[uint32](d), Expansion: narrow[uint32](d),
	}}
	for len(l.Links) < int(l.Chain.Links) && d.ok() {
		l.Links = append(l.Links, bloom.LinkRecord{
			Capacity: d.unsigned(), ErrorRate: d.double(), Hashes: narrow[uint32](d), BitsPerItem: d.double(),
			Bits: d.unsigned(), Log2Bits: narrow[uint8](d), Bytes: d.array(&c), Items: d.unsigned(),
		})
	}
	f, err := bloom.LoadLayout(l, d.admitFilter)
	d.fillFilter(f, err, &c)
	return value.Bloom{Filter: f}
}

func (d *decoder) cuckoo() value.Object {
	var c contents
	l := cuckoo.Layout{
		Tables: d.unsigned(), Buckets: d.unsigned(), Items: d.unsigned(), Deletes: d.unsigned(),
		BucketSize: narrow[uint16](d), Kicks: narrow[uint16](d), Expansion: narrow[uint16](d),
	}
	for i, buckets := uint64(0), l.Buckets; i < l.Tables && d.ok(); i, buckets = i+1, buckets*uint64(l.Expansion) {
		declared, length := d.unsigned(), d.array(&c)
		d.check(declared == buckets && buckets <= length && length == buckets*uint64(l.BucketSize), "cuckoo table of the wrong size")
	}
	f, err := cuckoo.LoadLayout(l, d.admitFilter)
	d.fillFilter(f, err, &c)
	return value.Cuckoo{Filter: f}
}
