// Package scratch recycles memory. The collector is given little headroom, so making a value
// and collecting it costs more than most work that is done in it.
//
// A Pool recycles values of one type. Slices and Arena are built on it, and lend slices and
// strings for the length of a command.
package scratch

import "sync"

// A Pool keeps idle values until the collector takes them. The zero value is ready to use.
type Pool[T any] struct {
	// Reset, if set, is called on each value that is put back.
	Reset func(*T)

	idle sync.Pool //nolint:forbidigo // Every other pool is built on this one.
}

// Get returns an idle value, or else a new zero one.
func (p *Pool[T]) Get() *T {
	if v := p.TryGet(); v != nil {
		return v
	}
	return new(T)
}

// TryGet returns an idle value, or nil.
func (p *Pool[T]) TryGet() *T {
	v, _ := p.idle.Get().(*T)
	return v
}

// Put takes a value that nothing uses any more.
func (p *Pool[T]) Put(v *T) {
	if p.Reset != nil {
		p.Reset(v)
	}
	p.idle.Put(v)
}
