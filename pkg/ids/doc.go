// Package ids implements a dictionary that numbers ids densely, so that ids of any
// spelling (64-bit numbers, UUIDs, addresses) can be the offsets of a bitmap. Each
// new id gets the next offset from 0. An id can be forgotten, but its offset is not
// given out again, so an offset never changes its meaning.
//
// The ids lie in three columns, in the order of their offsets:
//
//   - A UUID, with its four hyphens and all its letters in one case, takes 16 bytes.
//   - A decimal integer of up to 64 bits, with a minus sign or none and without leading
//     zeros, takes 8.
//   - Any other id takes its own length, and 2.3 bytes that say where it ends.
//
// Each comes back spelled as it went in. Half a byte for each offset says which column
// has its id, so the kinds may be mixed at no cost.
//
// An index from hashes to offsets takes 7.1 to 8.3 bytes more. It is made of segments of
// at most 2,304 ids, which grow by a sixth at most and then split, so it is never half
// empty and never pauses to rehash more than one. From 4,000 ids up, a UUID costs at
// most 26 bytes in all, a number 18, and any other id its length and 14. The hash has a
// secret seed, so nobody can choose ids that collide. Only the directories of pages and
// segments hold pointers.
//
// In a large dictionary a lookup is a chain of cache misses. [Dict.AssignMany] and
// [Dict.Offsets] overlap those of many ids.
//
// Any number of goroutines may read a dictionary that none is writing. To read one
// that is being written, read a [Dict.Clone].
package ids
