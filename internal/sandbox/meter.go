package sandbox

import (
	"context"
	"math"
	"runtime"
	"runtime/metrics"
	"time"

	lua "github.com/yuin/gopher-lua"
)

const (
	// fuelPerLook is the number of instructions between looks at the clock.
	fuelPerLook = 64
	// bytesPerFuel is about how many bytes a library function handles in an instruction's time.
	bytesPerFuel = 64
	pollInterval = time.Millisecond
	// unweighed is how much library functions may allocate between looks at the heap.
	unweighed = 1 << 20
	// copies leaves room for gopher-lua to quote a string in an error, which it does unasked.
	copies = 3
	// garbageShare bounds the garbage of earlier scripts, as a share of one's limit. It is
	// part of the baseline, so once it has been collected the script can take its place.
	garbageShare = 4
)

// A meter is what one script has used. A short script reads neither clock nor heap.
type meter struct {
	fuel     int
	reserved int
	started  time.Time
	polled   time.Duration
	baseline int64 // the heap when it was first weighed
	peak     int64 // of its growth since
	stopped  error
}

// interrupter is the context of every thread. The virtual machine calls Done before
// each instruction, and raises an error if the channel is closed.
type interrupter struct {
	context.Context
	m *Machine
}

var closed = make(chan struct{})

func init() { close(closed) }

func (i *interrupter) Done() <-chan struct{} {
	if i.m.fuel--; i.m.fuel < 0 && i.m.look() != nil {
		return closed
	}
	return nil
}

func (i *interrupter) Err() error { return i.m.stopped }

// look refuels the script, unless it must stop.
func (m *Machine) look() error {
	if m.stopped != nil {
		return m.stopped
	}
	m.fuel = fuelPerLook
	if m.started.IsZero() {
		m.started = time.Now()
	} else if elapsed := time.Since(m.started); elapsed-m.polled >= pollInterval {
		m.polled = elapsed
		m.stop(m.host.Poll(elapsed))
		m.stop(m.weigh(0))
	}
	return m.stopped
}

func (m *Machine) stop(reason error) {
	if reason != nil && m.stopped == nil {
		m.stopped, m.fuel = reason, 0
	}
}

// weigh asks the host for the heap's growth so far and more. Go does not say who holds
// what, but little else allocates while a script runs.
func (m *Machine) weigh(more int64) error {
	if m.reserved = 0; m.baseline == 0 {
		m.baseline = heapInUse()
	}
	growth := heapInUse() - m.baseline
	if m.peak = max(m.peak, growth+more); m.host.Afford(growth, more, false) == nil {
		return nil
	}
	m.collect()
	return m.host.Afford(heapInUse()-m.baseline, more, true)
}

func (m *Machine) collect() {
	runtime.GC()
	runtime.GC() // what deleted keys have left in pools survives one
	m.garbage = 0
}

// collectLeftovers comes before a script, while the stack is not in use. It repeats,
// because a collection only halves a stack that recursion has grown.
func (m *Machine) collectLeftovers() {
	if m.garbage == 0 || m.host.Afford(0, garbageShare*m.garbage, false) == nil {
		return
	}
	for before := int64(math.MaxInt64); before-heapInUse() > maxLitter/garbageShare; m.collect() {
		before = heapInUse()
	}
}

func heapInUse() int64 {
	samples := [...]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples[:])
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// Spend accounts for allocating and filling so many bytes. It returns the error that
// ends the script, if there is one, and then they must not be allocated.
func (m *Machine) Spend(bytes int) error {
	if m.reserved += bytes; m.reserved > unweighed && m.stopped == nil {
		m.stop(m.weigh(copies * min(int64(bytes), math.MaxInt64/2/copies)))
	}
	return m.burn(1 + bytes/bytesPerFuel)
}

func (m *Machine) burn(fuel int) error {
	if m.fuel -= fuel; m.fuel < 0 {
		return m.look()
	}
	return nil
}

// Spent returns about how many bytes the latest script has allocated.
func (m *Machine) Spent() int64 { return m.peak + int64(m.reserved) }

// Reserve is Spend that raises its error.
func (c Call) Reserve(bytes int) { c.check(c.m.Spend(bytes)) }

// Work accounts for about so many instructions' time, and raises the error that ends the script.
func (c Call) Work(fuel int) { c.check(c.m.burn(fuel)) }

// Stop ends the script, whatever pcall and coroutines do.
func (c Call) Stop(reason error) {
	c.m.stop(reason)
	c.check(reason)
}

func (c Call) check(stopped error) {
	if stopped != nil {
		c.Throw(lua.LString(stopped.Error()))
	}
}
