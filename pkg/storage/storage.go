// Package storage describes direct access to the bytes of a Bloom filter, a cuckoo
// filter, a Count-Min sketch or a Top-K sketch.
//
// Most programs do not need it: MarshalBinary and UnmarshalBinary save and load any of
// them. It is for a program that cannot afford their copy of a large one. Such a program
// saves the Layout and then each chunk, and loads with LoadLayout and [Chunks.Adopt].
package storage

// Chunks are the arrays of a filter or sketch, addressed as if they were laid end to
// end. A chunk is a range of bytes in one array.
type Chunks interface {
	// Len returns the number of bytes from an offset to the end of its array.
	// Outside the arrays it is zero.
	Len(offset int) int

	// View returns up to limit bytes from an offset, and often fewer. They are for
	// reading only, and valid until the filter or sketch changes.
	View(offset, limit int) []byte

	// Adopt writes a chunk at an offset, and may keep it instead of copying it.
	// After an error nothing has changed.
	Adopt(offset int, chunk []byte) error

	// Keep frees all but the n bytes from an offset. The others may then read as
	// zero, so it is only for a clone that will be asked for nothing else.
	Keep(offset, n int)
}
