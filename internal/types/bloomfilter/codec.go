package bloomfilter

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// A Bloom filter is a value of RedisBloom's module type, with these fields:
//
//	items, links, flags, expansion
//	each link: capacity, error rate, hashes, bits per item, bits, 0, array, items
var tag = codec.ModuleTag(name, 4)

func encode(e *codec.Encoder, o value.Object) {
	f := o.(Value).Filter
	if e.InPayload() {
		e.SetCompression(false) // until it is nearly empty, a filter is slow to compress and shrinks little
	}
	layout, next := f.Layout(), codec.FirstArray(f.Storage())
	chain := layout.Chain
	e.Unsigned(chain.Items, uint64(chain.Links), uint64(chain.Flags), uint64(chain.Expansion))
	for _, link := range layout.Links {
		e.Unsigned(link.Capacity)
		e.Double(link.ErrorRate)
		e.Unsigned(uint64(link.Hashes))
		e.Double(link.BitsPerItem)
		e.Unsigned(link.Bits, uint64(link.Log2Bits))
		e.Array(next)
		e.Unsigned(link.Items)
	}
}

func decode(d *codec.Decoder, _ codec.Tag) value.Object {
	var c codec.Contents
	l := bloom.Layout{Chain: bloom.ChainRecord{
		Items: d.Unsigned(), Links: codec.Narrow[uint32](d), Flags: codec.Narrow[uint32](d), Expansion: codec.Narrow[uint32](d),
	}}
	for len(l.Links) < int(l.Chain.Links) && d.OK() {
		l.Links = append(l.Links, bloom.LinkRecord{
			Capacity: d.Unsigned(), ErrorRate: d.Double(), Hashes: codec.Narrow[uint32](d), BitsPerItem: d.Double(),
			Bits: d.Unsigned(), Log2Bits: codec.Narrow[uint8](d), Bytes: d.Array(&c), Items: d.Unsigned(),
		})
	}
	f, err := bloom.LoadLayout(l, d.ReserveErr)
	d.Fill(f, err, &c)
	return Value{Filter: f}
}
