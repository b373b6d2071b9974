package cuckoofilter

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// A cuckoo filter is a value of RedisBloom's module type, with these fields:
//
//	tables, buckets, items, deletes, bucket size, kicks, expansion
//	each table: buckets, array
var tag = codec.ModuleTag(name, 4)

func encode(e *codec.Encoder, o value.Object) {
	f := o.(Value).Filter
	l, next := f.Layout(), codec.FirstArray(f.Storage())
	e.Unsigned(l.Tables, l.Buckets, l.Items, l.Deletes, uint64(l.BucketSize), uint64(l.Kicks), uint64(l.Expansion))
	for range l.Tables {
		e.Unsigned(uint64(next.Len() / int(l.BucketSize)))
		e.Array(next)
	}
}

func decode(d *codec.Decoder, _ codec.Tag) value.Object {
	var c codec.Contents
	l := cuckoo.Layout{
		Tables: d.Unsigned(), Buckets: d.Unsigned(), Items: d.Unsigned(), Deletes: d.Unsigned(),
		BucketSize: codec.Narrow[uint16](d), Kicks: codec.Narrow[uint16](d), Expansion: codec.Narrow[uint16](d),
	}
	for i, buckets := uint64(0), l.Buckets; i < l.Tables && d.OK(); i, buckets = i+1, buckets*uint64(l.Expansion) {
		declared, length := d.Unsigned(), d.Array(&c)
		d.Check(declared == buckets && buckets <= length && length == buckets*uint64(l.BucketSize), "cuckoo table of the wrong size")
	}
	f, err := cuckoo.LoadLayout(l, d.ReserveErr)
	d.Fill(f, err, &c)
	return Value{Filter: f}
}
