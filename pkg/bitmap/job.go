package bitmap

import (
	"iter"
	"math/bits"
	"slices"
)

// A job is one call of Combine on long sources.
type job struct {
	op    Op
	first *directory // empty unless op singles it out
	rest  []*directory
	yield func()
}

func (j *job) run(length int) *directory {
	pages, work := len(j.first.pages), j.first.work()
	for _, d := range j.rest {
		pages, work = max(pages, len(d.pages)), work+d.work()
	}
	results := make([]*page, pages)
	share(pages, work, j.yield, func(w *worker, claims iter.Seq[int]) {
		readers := j.coldReaders()
		for index := range claims {
			results[index] = w.combinePage(j, index, readers)
		}
	})
	return directoryOf(results, length)
}

// coldReaders returns one for each of the rest and then one for the first, or nil if none is cold.
func (j *job) coldReaders() []coldReader {
	if j.first.file == nil && !slices.ContainsFunc(j.rest, func(d *directory) bool { return d.file != nil }) {
		return nil
	}
	return coldReaders(append(slices.Clone(j.rest), j.first))
}

// directoryOf returns the string with the given pages, less the empty ones.
func directoryOf(pages []*page, length int) *directory {
	d := &directory{pages: pages, length: length}
	for index, p := range pages {
		if p == nil || p.present == 0 {
			pages[index] = nil
			continue
		}
		d.count += int(p.count)
		d.pagesSize += p.size()
	}
	return d
}

// combinePage returns the result's page at index, which may be nil if it is empty.
func (w *worker) combinePage(j *job, index int, readers []coldReader) *page {
	first := j.first.page(index)
	inAny, inAll := uint64(0), ^uint64(0)
	w.pages = w.pages[:0]
	for _, d := range j.rest {
		p := d.page(index)
		inAny, inAll = inAny|p.present, inAll&p.present
		if p.present != 0 || readers != nil { // each reader keeps to its own source
			w.pages = append(w.pages, p)
		}
	}
	candidates := j.op.candidates(first.present, inAny, inAll)
	if candidates == 0 {
		return nil
	}

	for _, p := range w.pages {
		p.prefetch()
	}
	result := &page{chunks: make([]chunk, 0, bits.OnesCount64(candidates))}
	for slot := range slots(candidates) {
		w.operands = w.operands[:0]
		for source, p := range w.pages {
			if c := chunkInMemory(p, slot, readers, source); c != &absentChunk {
				w.operands = append(w.operands, c)
				w.turn += c.work()
			}
		}
		lead := chunkInMemory(first, slot, readers, len(j.rest))
		result.put(slot, w.result.keep(w.apply(&w.result, j.op, lead, w.operands)))
		w.spend(lead.work())
	}
	return result
}

// candidates returns the slots of a page where op may leave bits, given the slots
// that the first source has, that any of the rest has, and that all of them have.
func (op Op) candidates(inFirst, inAny, inAll uint64) uint64 {
	switch op {
	case And:
		return inAll
	case Diff:
		return inFirst
	case AndOr:
		return inFirst & inAny
	default:
		return inAny
	}
}
