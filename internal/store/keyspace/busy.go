package keyspace

import (
	"sync"
	"sync/atomic"
)

// A gate is shut by a Tx that holds every shard and will for long. It then lets go of
// the mutexes, so that those who wait for them wake, find the gate shut, and can tell
// their clients. The gate changes only under every mutex.
type gate struct {
	opens   atomic.Pointer[chan struct{}] // nil while it is open
	torn    atomic.Bool
	refusal atomic.Pointer[error]
	_       [64]byte // every command reads the above, and every script writes the token
	token   sync.Mutex
	_       [64]byte
}

// Busy returns nil, unless a Tx is between BeginBusy and EndBusy. That closes the result.
func (s *Store) Busy() <-chan struct{} {
	if opens := s.gate.opens.Load(); opens != nil {
		return *opens
	}
	return nil
}

// BusyError returns what clients are told once the store has been found Busy.
func (s *Store) BusyError() error { return *s.gate.refusal.Load() }

// Torn reports whether the data holds half of an atomic change, so must not be saved.
func (s *Store) Torn() bool { return s.gate.torn.Load() }

// BeginBusy makes LockUnlessBusy fail, even where it is waiting already. The Tx must
// be able to Extend, and from now on has the use of every shard.
func (l *Locker) BeginBusy(refusal error) {
	all := l.store.AllShards()
	l.Extend(all)
	l.store.gate.refusal.Store(&refusal)
	l.store.gate.opens.Store(new(make(chan struct{})))
	l.release()
	l.held, l.hasToken = all, true
}

// EndBusy undoes BeginBusy. If the work was left torn, the store is fit only for
// shutting down: it stays busy, and journals nothing more.
func (l *Locker) EndBusy(torn bool) {
	g := &l.store.gate
	l.held = Shards{}
	l.acquire(l.store.AllShards(), true)
	close(*g.opens.Load())
	if g.torn.Store(torn); !torn {
		g.opens.Store(nil)
	}
}
