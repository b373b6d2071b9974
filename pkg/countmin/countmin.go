// Package countmin implements the Count-Min sketch, which estimates how often each
// item of a stream has occurred, in memory that does not grow with the items.
//
// A sketch is rows of 32-bit counters. An item adds to one counter in each row, and
// its estimate is the least of them. Other items share those counters, so an estimate
// may be too high but is never too low. Wider rows make the excess smaller, and more
// rows make a large one rarer: see [Dimensions].
//
// The counters are those of RedisBloom's CMS commands, bit for bit. A Sketch may be
// read from several goroutines, but not while it is written.
package countmin

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/paged/grid"
)

const (
	// MaxCount is where a counter stops.
	MaxCount = math.MaxUint32
	// MaxDepth is the most rows that a sketch may have.
	MaxDepth = grid.MaxDepth

	counterSize = 4
	overhead    = int(unsafe.Sizeof(Sketch{}))
)

// Errors of [New].
var (
	ErrWidth    = grid.ErrWidth
	ErrDepth    = grid.ErrDepth
	ErrTooLarge = grid.ErrTooLarge
)

// ErrUnusable reports a sketch that is a zero value or has been released. A method
// that returns no error panics with it.
var ErrUnusable = errors.New("countmin: sketch was not made by New, or has been released")

// A Budget is an optional last argument for a program that limits its memory. It is
// asked before an allocation, and its error ends the call with nothing changed.
// It is not kept. A nil Budget allows everything.
type Budget func(bytes int) error

var le = binary.LittleEndian

// A Sketch is a Count-Min sketch. Make one with [New] or [Sketch.UnmarshalBinary].
type Sketch struct {
	counters grid.Grid
	total    int64
}

// New returns an empty sketch of depth rows with width counters each.
func New(width, depth int, budgets ...Budget) (*Sketch, error) {
	counters, err := grid.New("countmin", width, depth, counterSize, overhead, budgets)
	if err != nil {
		return nil, err
	}
	return &Sketch{counters: counters}, nil
}

// Dimensions returns the shape of a sketch in which an estimate is too high by more than
// errorRate times the total with at most the given probability. Both lie between 0 and 1.
// A dimension that cannot be worked out is zero.
func Dimensions(errorRate, probability float64) (width, depth int) {
	// RedisBloom works out the depth in single precision.
	log := func(x float64) float32 { return float32(math.Log10(float64(float32(x)))) }
	return roundUp(2 / errorRate), roundUp(float64(log(probability) / log(0.5)))
}

func roundUp(x float64) int {
	if x > 0 && x < math.MaxInt {
		return int(math.Ceil(x))
	}
	return 0
}

// Add counts n more occurrences of an item, and returns its new estimate.
func (s *Sketch) Add(item []byte, n uint64) uint32 {
	s.mustBeUsable()
	s.total += int64(min(n, uint64(math.MaxInt64-s.total)))
	n = min(n, MaxCount)
	least := uint32(MaxCount)
	for offset := range s.counters.Cells(item) {
		counter := s.counters.Edit(offset)
		count := uint32(min(uint64(le.Uint32(counter))+n, MaxCount))
		le.PutUint32(counter, count)
		least = min(least, count)
	}
	return least
}

// Count estimates the occurrences of an item.
func (s *Sketch) Count(item []byte) uint32 {
	s.mustBeUsable()
	least := uint32(MaxCount)
	for offset := range s.counters.Cells(item) {
		least = min(least, le.Uint32(s.counters.View(offset)))
	}
	return least
}

// Width returns the number of counters in a row.
func (s *Sketch) Width() int { return s.counters.Width() }

// Depth returns the number of rows.
func (s *Sketch) Depth() int { return s.counters.Depth() }

// Total returns the occurrences of all items. It stops at the largest int64.
func (s *Sketch) Total() int64 { return s.total }

func (s *Sketch) mustBeUsable() {
	if !s.counters.Usable() {
		panic(ErrUnusable)
	}
}

// Prefetch starts loading the memory that adding or counting an item will need.
func (s *Sketch) Prefetch(item []byte) { s.counters.Prefetch(item) }

// Size returns the heap bytes that s holds, with those that it shares or has yet to write.
func (s *Sketch) Size() int { return overhead + s.counters.Size() }

// Clone returns an independent sketch with the same contents. The two share memory
// until either writes to it, and may be used on different goroutines.
func (s *Sketch) Clone() *Sketch { return &Sketch{counters: s.counters.Clone(), total: s.total} }

// Release ends the life of s, which spares its clones some copying. It is optional.
func (s *Sketch) Release() { s.counters.Release() }
