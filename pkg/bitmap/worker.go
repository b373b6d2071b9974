package bitmap

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// Work is measured in bytes of dense input.
const (
	// listCost is how many of those a byte of a list or a header is worth.
	listCost = 16
	// workPerTurn is worth another goroutine, and is done between two yields.
	workPerTurn = 4 << 20
)

// work estimates what it takes to combine d.
func (d *directory) work() int {
	if d.file != nil {
		return d.length
	}
	return min(d.length, listCost*d.pagesSize)
}

func (c *chunk) work() int { return min(chunkBytes, listCost*(chunkHeaderSize+int(c.count))) }

// A worker is the memory that one goroutine needs for its share of some work.
type worker struct {
	evaluator
	result   register
	pages    []*page
	operands []*chunk
	yield    func()
	turn     int // work done since the last yield
}

const workerSize = int(unsafe.Sizeof(worker{})) + len(simd.Marks{})

var workers scratch.Pool[worker]

// spend counts work that has been done, and yields if that ends a turn.
func (w *worker) spend(work int) {
	if w.turn += work; w.turn >= workPerTurn {
		w.turn = 0
		w.yield()
	}
}

// mostWorkers returns how many goroutines may work on strings of that length.
func mostWorkers(length int) int { return max(1, min(units(length, pageBytes), runtime.GOMAXPROCS(0))) }

// share calls run on as many goroutines as the work is worth. Between them, their
// claims give the index of each page once.
func share(pages, work int, yield func(), run func(w *worker, claims iter.Seq[int])) {
	var claimed atomic.Int64
	var failure atomic.Pointer[error]
	claims := func(visit func(int) bool) {
		for {
			if index := int(claimed.Add(1)) - 1; index >= pages || !visit(index) {
				return
			}
		}
	}
	take := func() {
		w := workers.Get()
		defer workers.Put(w)
		w.turn, w.yield = 0, yield
		if err := Try(func() { run(w, claims) }); err != nil {
			failure.Store(new(err))
			claimed.Store(int64(pages))
		}
	}
	var helpers sync.WaitGroup
	if wanted := min(pages, work/workPerTurn); wanted > 1 {
		for range min(wanted, runtime.GOMAXPROCS(0)) - 1 {
			helpers.Go(take)
		}
	}
	take()
	helpers.Wait()
	if err := failure.Load(); err != nil {
		panic(*err) // on the caller's goroutine
	}
}
