// Package value defines what a key can hold.
//
// A short string is packed in the keyspace's table and has no Object. A longer
// one is a String, an HLL or a Lazy, which no command can tell apart.
package value

import (
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/bloom"
	"github.com/bitloom/bitloom/pkg/cuckoo"
	"github.com/bitloom/bitloom/pkg/hll"
)

// An Object is any value but a short string.
type Object = table.Object

// An Expiring object has parts with deadlines of their own.
type Expiring interface {
	// NextExpiry returns a time before which no part expires, or zero if none will.
	NextExpiry() int64
}

// TypeName returns what TYPE calls the value.
func TypeName(o Object) string {
	if named, ok := o.(interface{ TypeName() string }); ok {
		return named.TypeName()
	}
	return "string"
}

// A String is a string or bitmap that is too long to be packed.
type String struct{ *bitmap.Bitmap }

// Clone implements Object.
func (s String) Clone() Object { return String{s.Bitmap.Clone()} }

// An HLL is a string that a HyperLogLog command has parsed.
type HLL struct{ *hll.Sketch }

// Clone implements Object.
func (h HLL) Clone() Object { return HLL{h.Sketch.Clone()} }

// Release implements Object.
func (HLL) Release() {}

// A Bloom is a Bloom filter.
type Bloom struct{ *bloom.Filter }

// Clone implements Object.
func (b Bloom) Clone() Object { return Bloom{b.Filter.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (Bloom) TypeName() string { return "MBbloom--" }

// A Cuckoo is a cuckoo filter.
type Cuckoo struct{ *cuckoo.Filter }

// Clone implements Object.
func (c Cuckoo) Clone() Object { return Cuckoo{c.Filter.Clone()} }

// TypeName returns RedisBloom's name for the type.
func (Cuckoo) TypeName() string { return "MBbloomCF" }
