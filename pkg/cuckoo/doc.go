// Package cuckoo implements a cuckoo filter: a multiset that may wrongly say
// that it holds an item, but never wrongly says that it does not. Unlike a Bloom
// filter it can delete and count items, but its error rate is not freely chosen.
//
// An item is stored as a one-byte fingerprint in one of two buckets. Either
// bucket follows from the other and the fingerprint, so when both are full the
// filter can make room by kicking a resident over to its other bucket, and so
// on. If a few kicks find no room, the filter appends another table.
//
// A lookup compares with two buckets in every table, so each full table adds
// about 2·[BucketSize]/255 to the error rate: 1.6 % by default. Larger buckets
// and more [Kicks] fill a table further before the filter grows. A filter that
// may outgrow its capacity should have an [Expansion] of 2 or more, which keeps
// the tables few.
//
// Delete only items that were added. Deleting a false positive takes the
// fingerprint of another item, which the filter then denies holding.
//
// In a large filter every bucket is a cache miss. [Filter.ContainsEach] and
// [Filter.Hashes] overlap the misses of many items. For items that come one by
// one, take [HashOf] each, call [Filter.Prefetch] a few items ahead, and then
// [Filter.AddHash] or [Filter.ContainsHash].
//
// [Filter.MarshalBinary] and [Filter.UnmarshalBinary] save and load a filter.
// Hashes, sizes and placement are those of RedisBloom, and [Filter.Header] and
// [Filter.Chunk] give the bytes of its CF.SCANDUMP command.
//
// Any number of goroutines may read a filter that none is writing. To read one
// that is being written, read a [Filter.Clone].
package cuckoo
