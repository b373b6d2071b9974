package simd

import (
	"encoding/binary"
	"math/bits"
)

const (
	// RollingDays is how many days a Rolling takes in one pass.
	RollingDays = 4
	// rollingStrip divides the width of every Rolling.
	rollingStrip = 64
)

// A Rolling counts the ids, a bit for each, that were seen within a window of days.
//
// As in a [Funnel], each id's last day is kept modulo the window and sliced into planes of bits, so
// the id expires when that day comes round again. The state is small and is read once for several days,
// which leaves the caches to the input. It takes so many operations that only AVX-512 has a kernel.
type Rolling struct {
	// state has, for each strip, a strip for each plane and then one of the ids in the window.
	state []byte
	// today has, for each plane, the bit of each day of the pass, as a word of zeros or ones.
	today [][RollingDays]uint64

	width, window, day int
}

// RollingRows returns how many times its width a Rolling holds.
func RollingRows(window int) int { return 1 + bits.Len(uint(window-1)) }

// Reset readies r for days of width bytes each.
func (r *Rolling) Reset(width, window int) {
	if width <= 0 || width%rollingStrip != 0 || window < 2 {
		panic("simd: a rolling count needs whole strips and a window of two days or more")
	}
	rows := RollingRows(window)
	r.width, r.window, r.day = width, window, 0
	r.state = append(r.state[:0], make([]byte, rows*width)...)
	r.today = append(r.today[:0], make([][RollingDays]uint64, rows-1)...)
}

// Advance takes the next days, and counts the window that ends with each. Meanwhile it
// starts loading a day's width from each address of ahead that is not nil.
func (r *Rolling) Advance(days *[RollingDays][]byte, ahead [RollingDays]*byte) (counts [RollingDays]int) {
	for i, day := range days {
		if r.width == 0 || len(day) < r.width { // the assembly checks no bounds
			panic("simd: the day does not fit the rolling count")
		}
		if ahead[i] == nil {
			ahead[i] = &day[0]
		}
		for plane := range r.today {
			r.today[plane][i] = -uint64(r.day >> plane & 1)
		}
		if r.day++; r.day == r.window {
			r.day = 0
		}
	}
	rollVector(r, days, &ahead, &counts)
	return counts
}

func rollPortable(r *Rolling, days *[RollingDays][]byte, counts *[RollingDays]int) {
	le, planes := binary.LittleEndian, len(r.today)
	for i, day := range days {
		for at := 0; at < r.width; at += 8 {
			state := r.state[at/rollingStrip*(planes+1)*rollingStrip+at%rollingStrip:]
			seen, unexpired := le.Uint64(day[at:]), uint64(0)
			for _, today := range r.today {
				last := le.Uint64(state)
				unexpired |= last ^ today[i]
				le.PutUint64(state, last&^seen|today[i]&seen)
				state = state[rollingStrip:]
			}
			inWindow := le.Uint64(state)&unexpired | seen
			le.PutUint64(state, inWindow)
			counts[i] += bits.OnesCount64(inWindow)
		}
	}
}
