// Package poll serves many sockets from a few goroutines.
//
// A goroutine for each socket costs a tenth more than Redis's loop when requests come
// one at a time: Go's poller adds a read that finds nothing, and every request runs on
// a cold stack. So on Linux a socket's goroutine lends it to a Loop, whose workers give
// it a turn whenever input arrives.
//
// A turn may wait for as long as it likes. While sockets are queued, one spare worker
// is kept runnable, which the scheduler starts as soon as a processor has nothing else to
// do. That is how a waiting turn holds up nobody, and how the work spreads over cores.
package poll

// A Client is what a socket is served for.
type Client interface {
	// Turn reads from the socket without blocking, and acts on it. One socket's turns
	// never overlap. It is othersQueued if other sockets are waiting for theirs.
	Turn(othersQueued bool) Next
}

// Next says when a socket wants its next turn.
type Next int

// The outcomes of a turn.
const (
	Drained Next = iota // its last read took all that had arrived
	Unread              // more may have arrived
	Soon                // after the sockets that are waiting now, to finish this one
	Never
)
