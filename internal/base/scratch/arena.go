package scratch

import "github.com/bitloom/bitloom/internal/base/invariants"

// chunkLen is how many bytes an Arena takes at once. A long string gets its own.
const chunkLen = 32 << 10

type chunk [chunkLen]byte

var chunks Pool[chunk]

// An Arena holds many short strings until it is released. The zero value is empty.
type Arena struct {
	free     []byte
	borrowed [16]*chunk // any more are left to the collector
	count    int
}

// Cost returns how much more memory a Clone of n bytes would take.
func (a *Arena) Cost(n int) int {
	switch {
	case n <= len(a.free):
		return 0
	case n > chunkLen/8:
		return n
	}
	return chunkLen
}

// Clone returns a copy of p, which is never nil.
func (a *Arena) Clone(p []byte) []byte {
	n := len(p)
	if cost := a.Cost(n); cost == n {
		return append(make([]byte, 0, n), p...)
	} else if cost > 0 {
		c := chunks.Get()
		if a.free = c[:]; a.count < len(a.borrowed) {
			a.borrowed[a.count] = c
			a.count++
		}
	}
	room := a.free[:0:n]
	a.free = a.free[n:]
	return append(room, p...)
}

// Release ends the life of all the strings.
func (a *Arena) Release() {
	for _, c := range a.borrowed[:a.count] {
		invariants.Poison(c[:])
		chunks.Put(c)
	}
	*a = Arena{}
}
