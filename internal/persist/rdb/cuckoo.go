package rdb

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// A cuckoo filter is a value of RedisBloom's module type, with these fields:
//
//	tables, buckets, items, deletes, bucket size, kicks, expansion
//	each table: buckets, array
var cuckooID = ModuleID("MBbloomCF", 4)

func encodeCuckoo(e *Encoder, f *cuckoo.Filter) {
	l, next := f.Layout(), FirstArray(f.Storage())
	e.Number(cuckooID)
	e.Unsigned(l.Tables, l.Buckets, l.Items, l.Deletes, uint64(l.BucketSize), uint64(l.Kicks), uint64(l.Expansion))
	for range l.Tables {
		e.Unsigned(uint64(next.Len() / int(l.BucketSize)))
		e.Array(next)
	}
	e.EndModule()
}

func decodeCuckoo(d *Decoder) value.Object {
	var c Contents
	l := cuckoo.Layout{
		Tables: d.Unsigned(), Buckets: d.Unsigned(), Items: d.Unsigned(), Deletes: d.Unsigned(),
		BucketSize: Narrow[uint16](d), Kicks: Narrow[uint16](d), Expansion: Narrow[uint16](d),
	}
	for i, buckets := uint64(0), l.Buckets; i < l.Tables && d.OK(); i, buckets = i+1, buckets*uint64(l.Expansion) {
		declared, length := d.Unsigned(), d.Array(&c)
		d.Check(declared == buckets && buckets <= length && length == buckets*uint64(l.BucketSize), "cuckoo table of the wrong size")
	}
	f, err := cuckoo.LoadLayout(l, d.ReserveErr)
	d.Fill(f, err, &c)
	return value.Cuckoo{Filter: f}
}
