// Package ids implements a dictionary that numbers ids densely, so that ids of any
// spelling (64-bit numbers, UUIDs, addresses) can be the offsets of a bitmap. Each
// new id gets the next offset from 0. Ids cannot be removed, so an offset never
// changes its meaning.
//
// The ids lie end to end in the order of their offsets, and a table of their ends
// takes 2.3 bytes for each. An index from hashes to offsets takes 8 to 9.4 more. It
// is made of segments of at most 2,048 ids, which grow by a sixth at most and then
// split, so it is never half empty and never pauses to rehash more than one. From
// 4,000 ids up, an id costs its own length and at most 14 bytes. The hash has a
// secret seed, so nobody can choose ids that collide. Only the directories of pages
// and segments hold pointers.
//
// In a large dictionary a lookup is a chain of cache misses. [Dict.AssignMany] and
// [Dict.Offsets] overlap those of many ids.
//
// Any number of goroutines may read a dictionary that none is writing. To read one
// that is being written, read a [Dict.Clone].
package ids
