package bitmap

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/simd"
)

// Work is measured in bytes of dense input.
const (
	// listCost is how many of those a byte of a list or a header is worth.
	listCost = 16
	// workPerTurn is worth another goroutine, and is done between two yields.
	workPerTurn = 4 << 20
)

// A job is one call of Combine on long sources. Workers claim it page by page.
type job struct {
	op    Op
	first *directory // empty unless op singles it out
	rest  []*directory
	yield func()

	pages   []*page
	claimed atomic.Int64
}

func (j *job) run(length int) *directory {
	pages, work := len(j.first.pages), j.first.work()
	for _, d := range j.rest {
		pages, work = max(pages, len(d.pages)), work+d.work()
	}
	j.pages = make([]*page, pages)

	var helpers sync.WaitGroup
	if wanted := min(pages, work/workPerTurn); wanted > 1 {
		for range min(wanted, runtime.GOMAXPROCS(0)) - 1 {
			helpers.Go(j.work)
		}
	}
	j.work()
	helpers.Wait()

	result := &directory{pages: j.pages, length: length}
	for _, p := range j.pages {
		if p != nil {
			result.count += int(p.count)
			result.pagesSize += p.size()
		}
	}
	return result
}

// work estimates what it takes to combine d.
func (d *directory) work() int { return min(d.length, listCost*d.pagesSize) }

func (c *chunk) work() int { return min(chunkBytes, listCost*(chunkHeaderSize+int(c.count))) }

func (j *job) work() {
	w := workers.Get().(*worker)
	defer workers.Put(w)
	w.turn = 0
	for {
		index := int(j.claimed.Add(1)) - 1
		if index >= len(j.pages) {
			return
		}
		j.pages[index] = w.combinePage(j, index)
	}
}

// A worker is the memory that one goroutine needs for a job.
type worker struct {
	evaluator
	result, union scratch
	pages         []*page
	operands      []*chunk
	turn          int // work done since the last yield
}

var workers = sync.Pool{New: func() any { return new(worker) }}

// combinePage returns the result's page at index, or nil if it is empty.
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

	result := &page{chunks: make([]chunk, 0, bits.OnesCount64(candidates))}
	for slot := range slots(candidates) {
		w.operands = w.operands[:0]
		for _, p := range w.pages {
			if i, present := p.position(slot); present {
				w.operands = append(w.operands, &p.chunks[i])
				w.turn += p.chunks[i].work()
			}
		}
		result.put(slot, w.result.keep(w.evaluate(j.op, first.chunk(slot), w.operands)))
		if w.turn += first.chunk(slot).work(); w.turn >= workPerTurn {
			w.turn = 0
			j.yield()
		}
	}
	if result.present == 0 {
		return nil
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

// evaluate applies op to the chunks in one of its candidate slots.
func (w *worker) evaluate(op Op, first *chunk, rest []*chunk) *chunk {
	switch op {
	case And:
		return w.intersect(&w.result, rest)
	case Diff:
		return w.subtract(&w.result, first, rest)
	case Diff1:
		return w.subtract(&w.result, w.merge(&w.union, simd.Or, rest), []*chunk{first})
	case AndOr:
		return w.intersect(&w.result, []*chunk{first, w.merge(&w.union, simd.Or, rest)})
	default:
		return w.merge(&w.result, op.kernel(), rest)
	}
}
