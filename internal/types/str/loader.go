package str

import "github.com/bitloom/bitloom/pkg/bitmap"

// A loader builds a string from its start to its end, and packs it on the way. So a
// string that was warm when it was saved never needs the memory of a hot one.
type loader struct {
	*bitmap.Bitmap
	step       int // the one that is being written, in units of bitmap.RepackLen
	packedSize int
}

func newLoader(length int) *loader {
	l := &loader{Bitmap: new(bitmap.Bitmap)}
	l.Grow(length) // zeros take no memory
	return l
}

// reach says that the bytes before at are final.
func (l *loader) reach(at int) {
	const leastGrowth = bitmap.RepackLen / 8 // that repays looking for what to pack
	if step := at / bitmap.RepackLen; step != l.step {
		if l.step = step; l.Size() > l.packedSize+leastGrowth {
			l.packedSize = packed(l.Bitmap).Size()
		}
	}
}

// packed gives b its smallest form.
func packed(b *bitmap.Bitmap) String {
	for more := true; more; {
		more = b.Repack()
	}
	return String{Bitmap: b}
}
