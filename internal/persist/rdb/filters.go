package rdb

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// A Bloom filter is a value of RedisBloom's module type, with these fields:
//
//	items, links, flags, expansion
//	each link: capacity, error rate, hashes, bits per item, bits, 0, array, items
var bloomID = ModuleID("MBbloom--", 4)

func encodeBloom(e *Encoder, f *bloom.Filter) {
	if e.InPayload() {
		e.SetCompression(false) // until it is nearly empty, a filter is slow to compress and shrinks little
	}
	layout, next := f.Layout(), FirstArray(f.Storage())
	chain := layout.Chain
	e.Number(bloomID)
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
	e.EndModule()
}

func decodeBloom(d *Decoder) value.Object {
	var c Contents
	l := bloom.Layout{Chain: bloom.ChainRecord{
		Items: d.Unsigned(), Links: Narrow[uint32](d), Flags: Narrow[uint32](d), Expansion: Narrow[uint32](d),
	}}
	for len(l.Links) < int(l.Chain.Links) && d.OK() {
		l.Links = append(l.Links, bloom.LinkRecord{
			Capacity: d.Unsigned(), ErrorRate: d.Double(), Hashes: Narrow[uint32](d), BitsPerItem: d.Double(),
			Bits: d.Unsigned(), Log2Bits: Narrow[uint8](d), Bytes: d.Array(&c), Items: d.Unsigned(),
		})
	}
	f, err := bloom.LoadLayout(l, d.ReserveErr)
	d.Fill(f, err, &c)
	return value.Bloom{Filter: f}
}
