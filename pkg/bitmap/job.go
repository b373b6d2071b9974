package bitmap

import (
	"iter"
	"math/bits"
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
		for index := range claims {
			results[index] = w.combinePage(j, index)
		}
	})
	return directoryOf(results, length)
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
func (w *worker) combinePage(j *job, index int) *page {
	first := j.first.page(index)
	inAny, inAll := uint64(0), ^uint64(0)
	w.pages = w.pages[:0]
	for _, d := range j.rest {
		p := d.page(index)
		inAny, inAll = inAny|p.present, inAll&p.present
		if p.present != 0 {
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
		for _, p := range w.pages {
			if i, present := p.position(slot); present {
				w.operands = append(w.operands, &p.chunks[i])
				w.turn += p.chunks[i].work()
			}
		}
		result.put(slot, w.result.keep(w.apply(&w.result, j.op, first.chunk(slot), w.operands)))
		w.spend(first.chunk(slot).work())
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
