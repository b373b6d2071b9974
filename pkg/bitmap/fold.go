package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// A fold stands for all the flat sources of Combine. However many short strings there
// are, they then cost no more than their bytes.
type fold struct {
	seen  *Bitmap // their And, Or or Xor
	again *Bitmap // under ExactlyOne, the bits that more than one has
}

// foldFlat returns the directories of the long sources, and a fold of the given length for the others.
func foldFlat(op simd.BoolOp, sources []*Bitmap, length int) (long []*directory, f fold) {
	var both *Bitmap
	live := 0 // under And, the bytes that every source so far has
	for _, source := range sources {
		switch p := source.flat; {
		case source.long != nil:
			long = append(long, source.long)
		case f.seen == nil:
			f.seen, live = newFlat(length), len(p)
			clear(f.seen.flat[copy(f.seen.flat, p):])
		case op == simd.And:
			clear(f.seen.flat[min(live, len(p)):live])
			live = min(live, len(p))
			f.seen.join(op, p[:live])
		case op == simd.ExactlyOne:
			if f.again == nil {
				f.again, both = newFlat(length), newFlat(length)
				clear(f.again.flat)
			}
			copy(both.flat, p)
			both.join(simd.And, f.seen.flat[:len(p)])
			f.again.join(simd.Or, both.flat[:len(p)])
			f.seen.join(simd.Or, p)
		default:
			f.seen.join(op, p)
		}
	}
	if both != nil {
		both.Release()
	}
	return long, f
}

// join applies op to p and as many bytes of a flat string.
func (b *Bitmap) join(op simd.BoolOp, p []byte) { simd.Join(op, b.flat, p) }

// finish turns f into the result of op, if no source was long.
func (f fold) finish(op Op, first []byte) *Bitmap {
	result := f.seen
	switch {
	case f.again != nil:
		result.join(simd.AndNot, f.again.flat)
		f.again.Release()
	case op == Diff1:
		result.join(simd.AndNot, first)
	case op == AndOr || op == Diff:
		result.join(simd.And, first)
		clear(result.flat[len(first):])
		if op == Diff {
			result.join(simd.Xor, first)
		}
	}
	if !suitsFlat(result.flat) {
		long := newDirectory(result.flat, maxBusyList)
		result.Release()
		result.long = long
		result.settle()
	}
	return result
}

func longestFlat(sources []*Bitmap) (length int) {
	for _, source := range sources {
		length = max(length, len(source.flat))
	}
	return length
}
