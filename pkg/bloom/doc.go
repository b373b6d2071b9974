// Package bloom implements a scalable Bloom filter: a set that may wrongly say
// that it holds an item, at a rate that you choose, but never wrongly says that
// it does not. Items cannot be removed; package cuckoo allows that.
//
// A filter is a chain of links. Each link is an array of bits sized for a
// capacity and an error rate, in which an item sets a few bits picked by its
// hash. When the newest link has taken its capacity, the filter appends a larger
// one with half the error rate. The first link gets half the requested rate, so
// the rates of a chain of any length add up to less than that.
//
// A rate of 1 % costs 11 bits an item, and each tenfold tightening 4.8 more. A
// lookup visits every link, so a filter given its true capacity is both smaller
// and faster than one that grew to it. A [NonScaling] filter saves 1.4 bits an
// item by spending the whole rate on its only link, and so reaches that rate,
// give or take the rounding of its number of hashes, just as it fills up.
//
// Filters that were made alike can be united with [Filter.Merge]. A [Windowed] is a
// filter of another kind, which forgets items after a time.
//
// In a large filter every probe is a cache miss. [Filter.AddEach] and
// [Filter.ContainsEach] overlap the misses of many items. For items that come one by
// one, take [HashOf] each, call [Filter.Prefetch] a few items ahead, and then
// [Filter.AddHash] or [Filter.ContainsHash].
//
// [Filter.MarshalBinary] and [Filter.UnmarshalBinary] save and load a filter.
// Hashes, sizes and bits are those of RedisBloom, and [Filter.Header] and
// [Filter.Chunk] give the bytes of its BF.SCANDUMP command.
//
// Any number of goroutines may read a filter that none is writing. To read one
// that is being written, read a [Filter.Clone].
package bloom
