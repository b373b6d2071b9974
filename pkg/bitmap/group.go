package bitmap

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// A Group is bitmaps that are read side by side, a chunk at a time, as sets of offsets.
// Its methods only read them, and run on up to GOMAXPROCS goroutines. A Query must
// have been parsed for as many bitmaps as there are.
type Group struct {
	Bitmaps []*Bitmap
	// Yield is called after every few megabytes of work. Nil means runtime.Gosched.
	Yield func()
}

// mustSuit panics on the caller's goroutine, before a worker would.
func (g Group) mustSuit(q *Query) {
	switch {
	case q == nil || q.root == nil:
		panic(errors.New("bitmap: the query was not made by ParseQuery"))
	case q.bitmaps > len(g.Bitmaps):
		panic(fmt.Errorf("bitmap: the query was parsed for %d bitmaps, and the group has %d", q.bitmaps, len(g.Bitmaps)))
	}
}

func (g Group) yield() {
	if g.Yield != nil {
		g.Yield()
	} else {
		runtime.Gosched()
	}
}

// Count returns the number of bits that q selects.
func (g Group) Count(q *Query) int {
	g.mustSuit(q)
	return g.sum(1, func(w *worker, columns columns, counts []int) {
		r := q.start(w)
		defer r.finish()
		for _, column := range columns {
			counts[0] += int(r.evaluate(q.root, column).count)
		}
	})[0]
}

// Select returns the bits that q selects, in a string as long as the longest of g.
// It shares nothing with them.
func (g Group) Select(q *Query) *Bitmap {
	g.mustSuit(q)
	length := longest(g.Bitmaps)
	pages := make([]*page, units(length, pageBytes))
	g.sweep(1, func(w *worker, columns columns) {
		r := q.start(w)
		defer r.finish()
		for index, column := range columns {
			p := &pages[index/pageChunks]
			if *p == nil {
				*p = new(page)
			}
			// The root is the last operator.
			(*p).put(uint(index%pageChunks), r.registers[q.operators].keep(r.evaluate(q.root, column)))
		}
	})
	result := &Bitmap{long: directoryOf(pages, length)}
	result.settle()
	return result
}

// Retention returns, for each bitmap, how many bits it shares with the first.
func (g Group) Retention() []int {
	return g.sum(len(g.Bitmaps), func(w *worker, columns columns, counts []int) {
		first := register{block: newBlock()}
		defer first.block.recycle()
		for _, column := range columns {
			cohort, chunks := first.unpacked(column[0]), slices.All(column)
			if cohort.kind == denseKind { // any other leaves most of their bytes unread
				chunks = w.preloading(column)
			}
			for i, c := range chunks {
				if i > 0 && cohort.count > 0 && c.count > 0 {
					counts[i] += int(w.intersect(&w.result, []*chunk{cohort, c}).count)
					w.spend(max(cohort.work(), c.work()))
				}
			}
			counts[0] += int(cohort.count)
			w.spend(len(column) * listCost)
		}
	})
}

// Frequency returns how many bits are set in exactly one of the bitmaps, in exactly
// two, and so on up to all of them.
func (g Group) Frequency() []int {
	return g.sum(1+len(g.Bitmaps), func(w *worker, columns columns, counts []int) {
		var c counter
		for _, column := range columns {
			for _, operand := range w.preloading(column) {
				c.add(operand)
				w.spend(operand.work() * len(c.planes))
			}
			c.histogram(counts)
			w.spend(chunkBytes << len(c.planes))
			c.reset()
		}
	})[1:]
}

// WorkSize returns an upper bound on the bytes that a method of g needs while it runs.
// q is nil for one that takes no Query. Select's result is within CombineSize for Or.
func (g Group) WorkSize(q *Query) (size int) {
	const (
		perRegister = int(unsafe.Sizeof(register{})) + chunkBytes
		perOperand  = 128 // in slices, as they grow
	)
	for _, b := range g.Bitmaps {
		if b.long == nil {
			size += 2*perOperand + units(len(b.flat), chunkBytes)*chunkBytes
		}
	}
	operands, registers := len(g.Bitmaps), 3
	if q != nil {
		operands, registers = operands+q.operands, registers+q.operators
	}
	counterBlocks := 2*bits.Len(uint(operands)) + 2
	perWorker := workerSize + registers*perRegister + counterBlocks*chunkBytes + operands*perOperand
	return size + perWorker*mostWorkers(longest(g.Bitmaps)) + coldReadersSize(g.Bitmaps)
}

// columns yields an index at which some bitmap has a chunk, and each one's chunk there.
type columns = iter.Seq2[int, []*chunk]

// sum is sweep for goroutines that each fill in n counts, which it adds up.
func (g Group) sum(n int, count func(w *worker, columns columns, counts []int)) []int {
	return g.sumInParts(1, n, count)
}

func (g Group) sumInParts(parts, n int, count func(w *worker, columns columns, counts []int)) []int {
	var mu sync.Mutex
	totals := make([]int, n)
	g.sweep(parts, func(w *worker, columns columns) {
		counts := make([]int, n)
		count(w, columns, counts)
		mu.Lock()
		defer mu.Unlock()
		for i, part := range counts {
			totals[i] += part
		}
	})
	return totals
}

// sweep shares the columns out among calls of visit, in so many parts of a page, which is a power of two.
func (g Group) sweep(parts int, visit func(*worker, columns)) {
	sources, pages, work := make([]*directory, len(g.Bitmaps)), 0, 0
	for i, b := range g.Bitmaps {
		d := b.long
		if d == nil {
			d = newDirectory(b.flat, maxBusyList)
			defer d.release()
		}
		sources[i], pages, work = d, max(pages, len(d.pages)), work+d.work()
		if d.file != nil { // a reader's runs reach to the end of the page
			parts = 1
		}
	}
	share(pages*parts, work, g.yield, func(w *worker, claims iter.Seq[int]) {
		visit(w, func(yield func(int, []*chunk) bool) {
			column, readers := make([]*chunk, len(sources)), coldReaders(sources)
			for claim := range claims {
				index, inAny := claim/parts, uint64(0)
				for _, d := range sources {
					inAny |= d.page(index).present
					d.page(index).prefetch()
				}
				part := ^uint64(0) >> (pageChunks - pageChunks/parts) << (claim % parts * pageChunks / parts)
				for slot := range slots(inAny & part) {
					for i, d := range sources {
						column[i] = chunkInMemory(d.page(index), slot, readers, i)
					}
					if !yield(index*pageChunks+int(slot), column) {
						return
					}
				}
			}
		})
	})
}
