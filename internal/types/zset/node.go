package zset

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

const maxChildren = 32

// A node is a leaf, which has a block, or a branch, which has children. It lies in its
// parent's slice, so a search reads what it needs of a child without following a pointer.
// Only the root may be empty.
type node struct {
	least    float64 // the score of its first entry
	count    int     // of the entries under it
	children []node
	block    block
	stamp    cow.Stamp // of the children's slice, or the block
}

func (n *node) isLeaf() bool { return n.children == nil }

// size returns the memory that n points to directly.
func (n *node) size() int { return cap(n.block) + cap(n.children)*int(unsafe.Sizeof(*n)) }

func (n *node) totalSize() int {
	size := n.size()
	for i := range n.children {
		size += n.children[i].totalSize()
	}
	return size
}

// summarize derives count and least from the block or the children.
func (n *node) summarize() {
	n.count = n.block.count()
	for i := range n.children {
		n.count += n.children[i].count
	}
	n.noteLeast()
}

func (n *node) noteLeast() {
	if !n.isLeaf() {
		n.least = n.children[0].least
	} else if n.count > 0 {
		n.least = n.block.score(headerLen)
	}
}

// startsBefore reports whether the first entry is before a bound. Only a tie needs its member.
func (n *node) startsBefore(b *Bound) bool {
	return n.least < b.score || !(n.least > b.score) && n.winsTie(b)
}

// winsTie is apart so that startsBefore is inlined.
func (n *node) winsTie(b *Bound) bool {
	for !n.isLeaf() {
		n = &n.children[0]
	}
	member, end := n.block.bounds(headerLen)
	return b.follows(n.block[member:end])
}

// childAt returns the index of the last child that starts before a bound, or zero.
func (n *node) childAt(b *Bound) int {
	low, high := 0, len(n.children)
	for high-low > 1 {
		if middle := (low + high) / 2; n.children[middle].startsBefore(b) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// before counts the entries before a bound.
func (n *node) before(b *Bound) (rank int) {
	for !n.isLeaf() {
		at := n.childAt(b)
		for i := range at {
			rank += n.children[i].count
		}
		n = &n.children[at]
	}
	n.block.prefetch()
	_, inLeaf := n.block.seek(b)
	return rank + inLeaf
}

// childWith returns the index of the child that has a rank, and the rank of its first entry.
func (n *node) childWith(rank int) (at, start int) {
	if rank > n.count/2 {
		for at, start = len(n.children), n.count; start > rank; start -= n.children[at].count {
			at--
		}
		return at, start
	}
	for ; start+n.children[at].count <= rank; at++ {
		start += n.children[at].count
	}
	return at, start
}

// walk yields a range that is not empty, and reports whether yield wants more.
func (n *node) walk(from, to int, backward bool, yield func(Entry) bool) bool {
	if n.isLeaf() {
		n.block.prefetch()
		return n.block.walk(from, to, backward, yield)
	}
	for from < to {
		next := from
		if backward {
			next = to - 1
		}
		at, start := n.childWith(next)
		child := &n.children[at]
		if !child.walk(max(from-start, 0), min(to-start, child.count), backward, yield) {
			return false
		}
		if backward {
			to = start
		} else {
			from = start + child.count
		}
	}
	return true
}

// fitsWith reports whether n and its neighbour would make a node with room to spare.
func (n *node) fitsWith(next *node) bool {
	return fitsLeaf((n.block.count()+next.block.count())*4/3, (len(n.block)+len(next.block))*4/3) &&
		len(n.children)+len(next.children) <= maxChildren*3/4
}

// halves returns the contents of two nodes that together equal n.
func (n *node) halves() (left, right node) {
	if n.isLeaf() {
		left.block, right.block = n.block.halves()
	} else {
		middle := len(n.children) / 2
		left.children, right.children = slices.Clone(n.children[:middle]), slices.Clone(n.children[middle:])
	}
	return left, right
}

// joined returns the contents of a node that equals n and its neighbour.
func (n *node) joined(next *node) node {
	if n.isLeaf() {
		return node{block: n.block.joined(next.block)}
	}
	return node{children: slices.Concat(n.children, next.children)}
}
