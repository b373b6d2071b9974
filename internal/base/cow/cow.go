// Package cow decides who may change the parts that clones of a structure share.
//
// A structure holds one Owner and stamps every part (a chunk, page or segment)
// that it allocates. Cloning forks the Owner, which gives both sides a new stamp,
// so every existing part becomes foreign to both without being visited. A writer
// copies a foreign part before changing it. Once all other clones have left, the
// one that remains owns everything again, so a short-lived clone costs writers
// nothing after it ends.
package cow

import "sync/atomic"

// A Stamp records which Owner allocated a part.
type Stamp uint64

// An Owner is one member of a family of clones. The zero value is alone.
//
// Different members may be used from different goroutines; one member may not.
type Owner struct {
	stamp  Stamp
	family *family
}

type family struct {
	members   atomic.Int64
	lastStamp atomic.Uint64
}

// Stamp returns the stamp for a part that o has just allocated or copied.
func (o *Owner) Stamp() Stamp { return o.stamp }

// Owns reports whether no other clone can see a part with the given stamp, so
// that o may change it in place or recycle it.
func (o *Owner) Owns(part Stamp) bool {
	return part == o.stamp || o.Alone()
}

// Alone reports whether every other clone has left.
func (o *Owner) Alone() bool { return o.family == nil || o.family.members.Load() == 1 }

// Fork returns the Owner for a new clone. It changes o too.
func (o *Owner) Fork() Owner {
	if o.family == nil {
		o.family = new(family)
		o.family.members.Store(1)
	}
	o.family.members.Add(1)
	last := Stamp(o.family.lastStamp.Add(2))
	o.stamp = last - 1
	return Owner{stamp: last, family: o.family}
}

// Leave ends o's membership; its structure must drop every part it holds.
// Leaving is optional: without it, the others copy each shared part once.
func (o *Owner) Leave() {
	if o.family != nil {
		o.family.members.Add(-1)
	}
	*o = Owner{}
}

var onCopy atomic.Pointer[func()]

// OnCopy makes Copying call wait from now on. Nil is none.
func OnCopy(wait func()) { onCopy.Store(&wait) }

// Copying comes before a writer copies a shared part, or a page of zeros. One command can copy all of
// a large value, so this is where a process that is short of memory holds it up.
func Copying() {
	if wait := onCopy.Load(); wait != nil && *wait != nil {
		(*wait)()
	}
}
