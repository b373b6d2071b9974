package bitmap

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// An Op says which bits of its sources Combine keeps.
type Op int

// The operators of Redis's BITOP.
const (
	And   Op = iota // set in every source
	Or              // set in any source
	Xor             // set in an odd number of sources
	Not             // not set in the first source; others are ignored
	Diff            // set in the first source and in no other
	Diff1           // set in any other source but not in the first
	AndOr           // set in the first source and in any other
	One             // set in exactly one source
)

var opNames = [...]string{
	And: "AND", Or: "OR", Xor: "XOR", Not: "NOT", Diff: "DIFF", Diff1: "DIFF1", AndOr: "ANDOR", One: "ONE",
}

// ParseOp returns the operator that BITOP knows by name, in any letter case.
func ParseOp(name string) (op Op, ok bool) {
	i := slices.IndexFunc(opNames[:], func(known string) bool { return len(name) == len(known) && strings.EqualFold(name, known) })
	return Op(max(i, 0)), i >= 0
}

// String returns BITOP's name for op.
func (op Op) String() string {
	if !op.valid() {
		return fmt.Sprintf("Op(%d)", int(op))
	}
	return opNames[op]
}

func (op Op) valid() bool { return op >= 0 && int(op) < len(opNames) }

// SinglesOutFirst reports whether op treats its first source unlike the rest.
func (op Op) SinglesOutFirst() bool { return op == Diff || op == Diff1 || op == AndOr }

// kernel returns how op joins the sources that it treats alike.
func (op Op) kernel() simd.BoolOp {
	switch op {
	case And:
		return simd.And
	case Xor:
		return simd.Xor
	case One:
		return simd.ExactlyOne
	default:
		return simd.Or
	}
}

// Combine applies op to the sources, which it pads with zeros to the longest. It
// only reads them, and the result shares nothing with them. A large job runs on
// up to GOMAXPROCS goroutines, which yield to others as they go.
func Combine(op Op, sources ...*Bitmap) *Bitmap {
	return CombineYielding(runtime.Gosched, op, sources...)
}

// CombineYielding is Combine for a caller with its own way to let other work run.
// Each goroutine of a large job calls yield after every few megabytes it reads.
func CombineYielding(yield func(), op Op, sources ...*Bitmap) *Bitmap {
	if !op.valid() {
		panic(fmt.Errorf("bitmap: %v is not an operator", op))
	}
	if len(sources) == 0 {
		return new(Bitmap)
	}
	if op == Not {
		op, sources = Xor, []*Bitmap{sources[0], allOnes(sources[0].Len())}
		defer sources[1].Release()
	}
	length, flatLength, first := longest(sources), longestFlat(sources), new(Bitmap)
	if op.SinglesOutFirst() {
		first, sources = sources[0], sources[1:]
	}
	rest, flat := foldFlat(op.kernel(), sources, flatLength)
	if len(rest) == 0 && first.long == nil && flat.seen != nil {
		return flat.finish(op, first.flat)
	}

	j := &job{op: op, first: first.long, rest: rest, yield: yield}
	for _, plane := range []*Bitmap{flat.seen, flat.again} {
		if plane != nil {
			d := newDirectory(plane.flat, maxBusyList)
			defer d.release()
			plane.Release()
			j.rest = append(j.rest, d)
		}
	}
	if j.first == nil {
		j.first = newDirectory(first.flat, maxBusyList)
		defer j.first.release()
	}
	result := &Bitmap{long: j.run(length)}
	result.settle()
	return result
}

// CombineSize returns an upper bound on the bytes that Combine allocates. It takes
// time in proportion to the number of sources, and reads none of the long ones.
func CombineSize(op Op, sources ...*Bitmap) int {
	// A chunk of the result is dense only if one of its operands is, or if they
	// have more than maxBusyList bits between them. Not makes every list dense.
	perBit := chunkBytes / maxBusyList
	if op == Not {
		perBit = chunkBytes
	}
	data, flat := 0, 0
	for _, source := range sources {
		if d := source.long; d != nil {
			data += d.size() + perBit*d.count
		} else {
			flat = max(flat, len(source.flat)+chunkBytes)
		}
	}
	length := longest(sources)
	if data == 0 && length <= alwaysFlat {
		return 4 * alwaysFlat // three planes, and their headers
	}
	pages := units(length, pageBytes)
	headers := pages * 2 * (pageHeaderSize + pageChunks*chunkHeaderSize)
	result := min(data+flat, units(length, chunkBytes)*chunkBytes) + min(length, maxFlat)
	if op == Not {
		headers *= 3 // allOnes grows its pages a chunk at a time
		result += 2 * chunkBytes
	}
	const (
		flatCopies = 6 // up to three planes, and three strings cut into chunks
		perWorker  = workerSize + 3*chunkBytes
		perSource  = 256 // in the slices of a worker, as they grow
	)
	return result + headers + flatCopies*flat + mostWorkers(length)*(perWorker+perSource*len(sources)) + coldReadersSize(sources)
}

func longest(sources []*Bitmap) (length int) {
	for _, source := range sources {
		length = max(length, source.Len())
	}
	return length
}

// allOnes returns a string of the given length with every bit set.
func allOnes(length int) *Bitmap {
	if length <= maxFlat {
		return &Bitmap{flat: flatOnes[:length]}
	}
	d := &directory{length: length}
	for index := range length / chunkBytes {
		d.put(index, fullChunk)
	}
	tail := length % chunkBytes
	d.write(length-tail, ones[:tail], maxBusyList)
	return &Bitmap{long: d}
}
