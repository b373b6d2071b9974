package bitmap

import (
	"iter"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// An evaluator applies operators to the chunks at one index of several bitmaps.
// It stores nothing: a result is one of the operands, a constant, or a view of a
// register, and so can be counted, kept, or be the operand of another operator.
// Operand slices leave out absent chunks.
type evaluator struct {
	tally   tally
	sources [][]byte
	lists   []*chunk
	packed  []*chunk
	union   register
}

// A register holds one result until it is used for the next.
type register struct {
	chunk chunk
	block *block
	list  [maxList + listStep]uint16
}

func (r *register) holdList(list []uint16) *chunk {
	r.chunk = listChunk(list, 0)
	return &r.chunk
}

func (r *register) room() *block {
	if r.block == nil {
		r.block = newBlock()
	}
	return r.block
}

func (r *register) holdBoolean(op simd.BoolOp, first []byte, rest ...[]byte) *chunk {
	r.chunk = denseChunk(r.room(), simd.Boolean(op, r.room()[:], first, rest...), 0)
	return &r.chunk
}

// unpacked returns c as a list or a plain chunk, for a caller that reads it more than once.
func (r *register) unpacked(c *chunk) *chunk {
	if c.isList() || c.isPlain() {
		return c
	}
	r.chunk = denseChunk(c.bytes(r.room()), int(c.count), 0)
	return &r.chunk
}

// keep returns a chunk with the contents of result and memory of its own.
func (r *register) keep(result *chunk) chunk {
	if result != &r.chunk || result.count <= maxBusyList || result.count == chunkBits || result.isList() {
		return result.trimmed(0)
	}
	r.block = nil
	return *result
}

// apply applies any operator but Not. It reads first only if op singles that out, and
// may overwrite rest. The result of Diff1 or AndOr lasts only until the next of them.
func (e *evaluator) apply(out *register, op Op, first *chunk, rest []*chunk) *chunk {
	switch op {
	case And:
		return e.intersect(out, rest)
	case Diff:
		return e.subtract(out, first, rest)
	case Diff1:
		return e.subtract(out, e.merge(&e.union, simd.Or, rest), []*chunk{first})
	case AndOr:
		return e.intersect(out, []*chunk{first, e.merge(&e.union, simd.Or, rest)})
	default:
		return e.merge(out, op.kernel(), rest)
	}
}

// merge applies Or, Xor or ExactlyOne.
func (e *evaluator) merge(out *register, op simd.BoolOp, operands []*chunk) *chunk {
	if len(operands) == 1 {
		return operands[0]
	}
	total := 0
	for _, c := range operands {
		if c.kind == fullKind && op == simd.Or {
			return c
		}
		total += int(c.count) + chunkBits*oneIf(!c.isList())
	}
	if total > maxBusyList {
		return e.fold(out, op, nil, operands)
	}
	n := 0
	for _, c := range operands {
		list := c.list()
		for i := 0; i < len(list); i += listStep {
			*(*[listStep]uint16)(out.list[n+i:]) = [listStep]uint16(list[i : i+listStep])
		}
		n += len(list)
	}
	simd.Sort((*[simd.MaxSort]uint16)(out.list[:]), n)
	return out.holdList(compact(op, out.list[:n]))
}

// intersect returns the bits that are in every operand. It overwrites operands.
func (e *evaluator) intersect(out *register, operands []*chunk) *chunk {
	// The smallest list leads, if there is one. Full chunks change nothing.
	lead, others := &fullChunk, operands[:0]
	for _, c := range operands {
		if lead.kind == fullKind || c.isList() && (!lead.isList() || c.count < lead.count) {
			lead, c = c, lead
		}
		if c.kind != fullKind {
			others = append(others, c)
		}
	}
	return e.narrow(out, simd.And, lead, others)
}

// subtract returns the bits of first that are in none of others.
func (e *evaluator) subtract(out *register, first *chunk, others []*chunk) *chunk {
	for _, c := range others {
		if c.kind == fullKind {
			return &absentChunk
		}
	}
	return e.narrow(out, simd.AndNot, first, others)
}

// narrow applies And or AndNot, whose results lie within first. Under And, others
// may hold lists only if first is one.
func (e *evaluator) narrow(out *register, op simd.BoolOp, first *chunk, others []*chunk) *chunk {
	if len(others) == 0 {
		return first
	}
	if !first.isList() {
		return e.fold(out, op, first, others)
	}
	list := first.list()
	for _, c := range others {
		if len(list) == 0 {
			break
		}
		list = e.tally.filter(out.list[:], list, c, op == simd.And)
	}
	return out.holdList(list)
}

// preloadChunks stay in the cache together.
const preloadChunks = 16

// preloading yields the chunks, for a caller that reads all of each in turn. Memory is
// much quicker at several streams than at one, so it first reads a few side by side.
func (e *evaluator) preloading(chunks []*chunk) iter.Seq2[int, *chunk] {
	return func(yield func(int, *chunk) bool) {
		for i, c := range chunks {
			if i%preloadChunks == 0 {
				e.preload(chunks[i:min(i+preloadChunks, len(chunks))])
			}
			if !yield(i, c) {
				return
			}
		}
	}
}

func (e *evaluator) preload(chunks []*chunk) {
	e.sources = e.sources[:0]
	for _, c := range chunks {
		if c.kind == denseKind {
			e.sources = append(e.sources, c.block()[:])
		}
	}
	if len(e.sources) > 2 {
		e.union.holdBoolean(simd.Or, e.sources[0], e.sources[1:]...)
	}
}

// fold applies op with the vector kernel, to first unless that is nil, and to
// others, which enter through the tally unless they are plain.
func (e *evaluator) fold(out *register, op simd.BoolOp, first *chunk, others []*chunk) *chunk {
	e.sources = e.sources[:0]
	if first != nil {
		e.sources = append(e.sources, first.bytes(out.room())[:])
	}
	e.lists, e.packed = e.lists[:0], e.packed[:0]
	offsets := 0
	for _, c := range others {
		switch {
		case c.isPlain():
			e.sources = append(e.sources, c.block()[:])
		case c.isList():
			e.lists, offsets = append(e.lists, c), offsets+int(c.count)
		default:
			e.packed = append(e.packed, c)
		}
	}
	if len(e.lists)+len(e.packed) > 0 {
		defer e.tally.reset(op)
		e.tally.addAll(op, e.lists, offsets)
		e.tally.addPacked(op, e.packed)
		e.sources = e.tally.appendPlanes(e.sources, op)
	}
	return out.holdBoolean(op, e.sources[0], e.sources[1:]...)
}
