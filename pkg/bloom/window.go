package bloom

import (
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// MaxWindow is the longest window in seconds, which is ten years.
const MaxWindow = 3653 * 24 * 60 * 60

const (
	quarters = 4
	// generations are kept: the quarter that is running, and the whole window before it.
	generations = quarters + 1
)

// A Windowed is a Bloom filter that forgets. It finds an item for at least a window after the
// item was last added, and for at most a quarter longer. Make one with [NewWindowed] or
// [Windowed.UnmarshalBinary].
//
// It has no clock: its methods are given the time in Unix milliseconds, and the same calls always
// lead to the same state. Its time never goes back, so one before that of an add is taken as that.
//
// Time is cut into quarters of the window, counted from 1970, and each of the last five has a
// generation of bits. All the items of a window may arrive in one quarter, so each generation is
// sized for the whole capacity. The generations share their probes, so the oldest four together
// err no more than one that held all their items, which are one window's. They get half the error
// rate and the newest gets the other half. A rate of 1 % costs 64 bits for each item of capacity.
//
// One cache line has the same cells of all five generations, and takes four of an item's probes.
// A line drops its old generations when it is next written, so no moment costs more than another.
type Windowed struct {
	array  paged.Array
	owner  cow.Owner
	layout WindowLayout
}

// An Outcome is what adding an item to a [Windowed] did.
type Outcome uint8

const (
	// Added means that the item was not found.
	Added Outcome = iota
	// Renewed means that it was found, and will now be kept for longer.
	Renewed
	// Unchanged means that it was found, and had been added in the same quarter.
	Unchanged
)

// NewWindowed returns an empty filter whose error rate holds while at most capacity distinct
// items arrive in any window. With more, it errs more often, but still finds all that it should.
// The rate is as for [New].
func NewWindowed(capacity int, errorRate float64, seconds int, budgets ...Budget) (*Windowed, error) {
	switch {
	case capacity < 1 || capacity > maxCapacity:
		return nil, fmt.Errorf("%w: capacity %d is not from 1 to %d", ErrParameter, capacity, maxCapacity)
	case !isRate(errorRate):
		return nil, fmt.Errorf("%w: error rate %v is not between 0 and 1", ErrParameter, errorRate)
	case seconds < 1 || seconds > MaxWindow:
		return nil, fmt.Errorf("%w: window of %d seconds is not from 1 to %d", ErrParameter, seconds, MaxWindow)
	}
	errorRate = min(errorRate, MaxErrorRate)
	lines, linesPerItem := linesFor(capacity, errorRate)
	return LoadWindowLayout(WindowLayout{
		Seconds: uint64(seconds), Capacity: uint64(capacity), ErrorRate: errorRate,
		Lines: uint64(lines), LinesPerItem: uint64(linesPerItem),
	}, budgets...)
}

func (w *Windowed) mustBeUsable() {
	if w.array.Len() == 0 {
		panic(ErrUnusable)
	}
}

// quarterAt returns the number of the quarter that is running.
func (w *Windowed) quarterAt(now int64) uint64 {
	w.mustBeUsable()
	return max(w.layout.Quarter, uint64(max(now, 0))/(w.layout.Seconds*(1000/quarters)))
}

// Advance moves the time of w on, as an add does, and reports whether that began a new quarter.
// A log need keep only those times, and can replay the adds with a time of zero.
func (w *Windowed) Advance(now int64) (changed bool) {
	l := &w.layout
	passed := w.quarterAt(now) - l.Quarter
	if passed == 0 {
		return false
	}
	var items [generations]uint64
	copy(items[min(passed, generations):], l.Items[:])
	l.Quarter, l.Items = l.Quarter+passed, items
	return true
}

// Add adds an item, or renews it. A false positive counts as found.
func (w *Windowed) Add(item []byte, now int64) Outcome { return w.AddHash(HashOf(item), now) }

// AddHash is Add for an item's hash.
func (w *Windowed) AddHash(h Hash, now int64) Outcome {
	w.Advance(now)
	return w.add(h)
}

func (w *Windowed) add(h Hash) Outcome {
	held, l := everyAge, &w.layout
	for range l.LinesPerItem {
		i := w.positionOf(h.start)
		if !w.array.Claimed(&w.owner, i) {
			w.array.Claim(&w.owner, i)
		}
		held &= w.lineAt(i).add(h.start, uint32(l.Quarter))
		h.start += h.step
	}
	if held&1 != 0 {
		return Unchanged
	}
	l.Items[0]++
	if held == 0 {
		return Added
	}
	if last := &l.Items[bits.TrailingZeros64(held)/8]; *last > 0 { // a false positive was never counted
		*last--
	}
	return Renewed
}

// Contains reports whether an item was probably added within the window.
func (w *Windowed) Contains(item []byte, now int64) bool {
	return w.ContainsHash(HashOf(item), now)
}

// ContainsHash is Contains for an item's hash.
func (w *Windowed) ContainsHash(h Hash, now int64) bool { return w.contains(h, w.quarterAt(now)) }

func (w *Windowed) contains(h Hash, quarter uint64) bool {
	held := everyAge
	for range w.layout.LinesPerItem {
		if held &= w.lineAt(w.positionOf(h.start)).holders(h.start, uint32(quarter)); held == 0 {
			return false
		}
		h.start += h.step
	}
	return true
}

func (w *Windowed) positionOf(probe uint64) int {
	n, _ := bits.Mul64(probe, w.layout.Lines)
	return int(n) * LineLen
}

func (w *Windowed) lineAt(position int) *line { return (*line)(w.array.From(position)) }

// AddEach adds the items in order, and appends to dst what [Windowed.Add] would say of each.
// It overlaps their cache misses.
func (w *Windowed) AddEach(dst []Outcome, items [][]byte, now int64) []Outcome {
	w.Advance(now)
	w.eachHash(items, func(h Hash) { dst = append(dst, w.add(h)) })
	return dst
}

// ContainsEach appends to dst what [Windowed.Contains] says of each item. It overlaps their cache misses.
func (w *Windowed) ContainsEach(dst []bool, items [][]byte, now int64) []bool {
	quarter := w.quarterAt(now)
	w.eachHash(items, func(h Hash) { dst = append(dst, w.contains(h, quarter)) })
	return dst
}

// eachHash visits the hash of each item, some time after its lines have been prefetched.
func (w *Windowed) eachHash(items [][]byte, visit func(Hash)) {
	const itemsAhead = 12
	b := batches.Get()
	defer batches.Put(b)
	for some := range slices.Chunk(items, batchSize) {
		b.hash(some)
		for i := range len(some) + itemsAhead {
			if i < len(some) {
				w.Prefetch(Hash{b.starts[i], b.steps[i]})
			}
			if due := i - itemsAhead; due >= 0 {
				visit(Hash{b.starts[due], b.steps[due]})
			}
		}
	}
}

// Prefetch starts loading the memory that adding or testing h will need.
func (w *Windowed) Prefetch(h Hash) {
	if !w.array.OutgrowsCache() {
		return
	}
	var room [mostPrefetched / 2]*byte
	lines := room[:min(w.layout.LinesPerItem, uint64(len(room)))]
	for i := range lines {
		lines[i] = w.array.At(w.positionOf(h.start))
		h.start += h.step
	}
	simd.PrefetchAll(lines)
}

// Len returns about how many distinct items w holds. It misses those that were false positives.
func (w *Windowed) Len(now int64) int {
	passed, n := w.quarterAt(now)-w.layout.Quarter, 0
	for _, items := range w.layout.Items[:generations-min(passed, generations)] {
		n += int(items)
	}
	return n
}

// Size returns the heap bytes that w holds, as [Filter.Size] does. It never changes.
func (w *Windowed) Size() int { return windowedSize(w.array.Len()) }

func windowedSize(bytes int) int { return int(unsafe.Sizeof(Windowed{})) + paged.Footprint(bytes) }

// Clone is as [Filter.Clone].
func (w *Windowed) Clone() *Windowed {
	w.mustBeUsable()
	return &Windowed{array: w.array.Clone(), owner: w.owner.Fork(), layout: w.layout}
}

// Release is as [Filter.Release].
func (w *Windowed) Release() {
	w.array = paged.Array{}
	w.owner.Leave()
}
