package simd

import (
	"encoding/binary"
	"math/bits"
)

// FunnelStrip divides the width of every Funnel.
const FunnelStrip = stripBytes

// A Funnel follows many ids at once, a bit for each, through steps that must be taken in order
// and within a window of days.
//
// For each id and step, only the latest start of a chain that has got that far matters, since it is
// the last to expire. That day is kept modulo the window and sliced into planes of bits, so a chain
// expires when its day comes round again. The work is the logarithm of the window.
type Funnel struct {
	// reached has a row for each step, of the ids that have ever got that far.
	reached []byte
	// chains has, for each strip and each step but the last, a strip of the ids
	// with an open chain, and then a strip for each plane.
	chains []byte
	// today is such a group of strips, for chains that start now.
	today []byte

	width, planes, window, day int
}

// funnelPlanes needs none for a window that nothing outlasts.
func funnelPlanes(days, window int) int {
	if window >= days {
		return 0
	}
	return bits.Len(uint(window - 1))
}

// FunnelRows returns how many times its width a Funnel holds at most, and goes over each day.
func FunnelRows(steps, days, window int) int { return steps * (2 + funnelPlanes(days, window)) }

// Reset readies f for up to so many days, of width bytes each.
func (f *Funnel) Reset(width, steps, days, window int) {
	if width <= 0 || width%FunnelStrip != 0 || steps < 1 || window < 1 {
		panic("simd: a funnel needs whole strips, a step and a window")
	}
	f.width, f.planes, f.window, f.day = width, funnelPlanes(days, window), window, 0
	f.reached = append(f.reached[:0], make([]byte, steps*width)...)
	f.chains = append(f.chains[:0], make([]byte, (steps-1)*(1+f.planes)*width)...)
	f.today = append(f.today[:0], make([]byte, (1+f.planes)*stripBytes)...)
}

// Reached returns the ids that have got as far as a step, counted from 0.
func (f *Funnel) Reached(step int) []byte { return f.reached[step*f.width:][:f.width] }

// fullStrips are a strip of zeros and a strip of ones.
var fullStrips = func() (strips [2][stripBytes]byte) {
	for i := range strips[1] {
		strips[1][i] = 0xff
	}
	return strips
}()

// Advance takes the next day: for each step, the ids that took it.
// Meanwhile it starts loading the rows that it will be given tomorrow.
func (f *Funnel) Advance(steps, tomorrow [][]byte) {
	// The assembly checks no bounds.
	fits := len(steps) > 0 && len(steps)*f.width == len(f.reached) && len(tomorrow) == len(steps)
	for _, step := range steps {
		fits = fits && len(step) >= f.width
	}
	if !fits {
		panic("simd: the day does not fit the funnel")
	}
	openAndDay := 1 | f.day%f.window<<1
	for i := range 1 + f.planes {
		copy(f.today[i*stripBytes:], fullStrips[openAndDay>>i&1][:])
	}
	var spared uint64 // all chains are, until the first window has passed
	if f.day < f.window {
		spared = ^spared
	}
	if level == Portable {
		advancePortable(f, steps, spared)
	} else {
		advanceVector(f, steps, tomorrow, spared)
	}
	f.day++
}

func advancePortable(f *Funnel, steps [][]byte, spared uint64) {
	le, group := binary.LittleEndian, len(f.today)
	for at := 0; at < f.width; at += 8 {
		within := at % stripBytes
		today, chains := f.today[within:], at/stripBytes*(len(steps)-1)*group+within
		from := today
		for step, took := range steps {
			moved := le.Uint64(took[at:]) & le.Uint64(from)
			reached := f.reached[step*f.width+at:]
			le.PutUint64(reached, le.Uint64(reached)|moved)
			if step == len(steps)-1 {
				break
			}
			to, unexpired := f.chains[chains+step*group:], spared
			for plane := stripBytes; plane < group; plane += stripBytes {
				start := le.Uint64(to[plane:])
				unexpired |= start ^ le.Uint64(today[plane:])
				le.PutUint64(to[plane:], start&^moved|le.Uint64(from[plane:])&moved)
			}
			le.PutUint64(to, le.Uint64(to)&unexpired|moved)
			from = to
		}
	}
}
