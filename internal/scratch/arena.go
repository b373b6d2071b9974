package scratch

import "sync"

// chunkLen is how many bytes an Arena takes at once. A long string gets its own.
const chunkLen = 32 << 10

type chunk [chunkLen]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// An Arena holds many short strings until it is released. The zero value is empty.
type Arena struct {
	free     []byte
	borrowed [16]*chunk // any more are left to the collector
	count    int
}

// Cost returns how much more memory Room(n) would take.
func (a *Arena) Cost(n int) int {
	switch {
	case n <= len(a.free):
		return 0
	case n > chunkLen/8:
		return n
	}
	return chunkLen
}

// Room returns an empty slice, never nil, to which n bytes can be appended.
func (a *Arena) Room(n int) []byte {
	if cost := a.Cost(n); cost == n {
		return make([]byte, 0, n)
	} else if cost > 0 {
		c := chunks.Get().(*chunk)
		if a.free = c[:]; a.count < len(a.borrowed) {
			a.borrowed[a.count] = c
			a.count++
		}
	}
	room := a.free[:0:n]
	a.free = a.free[n:]
	return room
}

// Clone returns a copy of p.
func (a *Arena) Clone(p []byte) []byte { return append(a.Room(len(p)), p...) }

// Release ends the life of all the strings.
func (a *Arena) Release() {
	for _, c := range a.borrowed[:a.count] {
		chunks.Put(c)
	}
	*a = Arena{}
}
