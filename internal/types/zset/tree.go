package zset

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A tree is a counted B-tree that copies on write. A node that is too large splits, and
// neighbours that are small enough join; entries are never lent to even nodes out.
type tree struct {
	root  node
	size  int
	owner cow.Owner
}

// adopt makes a node of a block or of children that nothing else points to.
func (t *tree) adopt(n node) node {
	n.stamp = t.owner.Stamp()
	n.summarize()
	t.size += n.size()
	return n
}

// retire undoes adopt, for a node that is about to be replaced or removed.
func (t *tree) retire(n *node) {
	if t.size -= n.size(); t.owner.Owns(n.stamp) {
		n.block.recycle()
	}
}

// own lets n's block or children be changed, by copying them if a clone can see them.
func (t *tree) own(n *node) {
	if !t.owner.Owns(n.stamp) {
		cow.Copying()
		t.size -= n.size()
		*n = t.adopt(node{block: slices.Clone(n.block), children: slices.Clone(n.children)})
	}
}

var nodePool scratch.Slices[node]

// fill gives an empty tree the entries, which are in order.
func (t *tree) fill(entries []Entry) {
	loan := nodePool.Borrow(min(len(entries), 4*maxChildren))
	defer loan.Return()
	t.raise(t.appendLeaves(loan.Items, entries))
}

// appendLeaves packs entries that are in order.
func (t *tree) appendLeaves(level []node, entries []Entry) []node {
	for len(entries) > 0 {
		count, size := 1, headerLen+entries[0].size()
		for ; count < len(entries) && fitsLeaf(count+1, size+entries[count].size()); count++ {
			size += entries[count].size()
			simd.Prefetch(unsafe.SliceData(entries[count].Member)) // sorting has scattered them
		}
		leaf := newLeaf(size)
		for _, e := range entries[:count] {
			leaf = leaf.appended(e)
		}
		level, entries = append(level, t.adopt(node{block: leaf})), entries[count:]
	}
	return level
}

// raise makes the tree of its leaves, whose slice it uses up.
func (t *tree) raise(level []node) {
	for len(level) > 1 {
		parents := level[:0]
		for children := range slices.Chunk(level, maxChildren) {
			parents = append(parents, t.adopt(node{children: slices.Clone(children)}))
		}
		level = parents
	}
	if len(level) > 0 {
		t.root = level[0]
	}
}

// insert adds an entry that is not there.
func (t *tree) insert(e Entry) {
	if right, split := t.insertUnder(&t.root, &Bound{score: e.Score, member: e.Member}); split {
		t.root = t.adopt(node{children: []node{t.root, right}})
	}
}

// insertUnder adds the entry that place names. If n splits, it returns the second part.
func (t *tree) insertUnder(n *node, place *Bound) (right node, split bool) {
	if n.isLeaf() {
		return t.insertInLeaf(n, place)
	}
	t.own(n)
	at := n.childAt(place)
	if right, split = t.insertUnder(&n.children[at], place); split {
		t.size -= n.size()
		n.children = slices.Insert(n.children, at+1, right)
		t.size += n.size()
		t.join(n, at+2)
		t.join(n, at)
	}
	n.count++
	n.noteLeast()
	if len(n.children) < maxChildren {
		return node{}, false
	}
	return t.split(n), true
}

func (t *tree) insertInLeaf(n *node, place *Bound) (right node, split bool) {
	e := Entry{place.member, place.score}
	n.block.prefetch()
	at, rank := n.block.seek(place)
	switch {
	case n.count == 0 || fitsLeaf(n.count+1, len(n.block)+e.size()):
		t.insertAt(n, at, e)
		return node{}, false
	case rank == 0 || rank == n.count:
		// Entries that come in order leave full leaves behind, and a long one is not copied again.
		// One long member among short ones is no sign of more, so the last leaf bounds the room too.
		room := max(headerLen+e.size(), leafBytes, min(leafRoom(e.size()), len(n.block)))
		right = t.adopt(node{block: newLeaf(room).appended(e)})
		if rank == 0 {
			*n, right = right, *n
		}
	default:
		// One that falls between the halves joins the smaller.
		if right = t.split(n); rank > n.count || rank == n.count && len(right.block) < len(n.block) {
			t.insertAt(&right, headerLen+at-len(n.block), e)
		} else {
			t.insertAt(n, at, e)
		}
	}
	return right, true
}

// insertAt adds e at an offset in a leaf.
func (t *tree) insertAt(n *node, at int, e Entry) {
	t.own(n)
	if need := n.block.lenWith(e); need > cap(n.block) {
		grown := n.block.grown(max(need, min(len(n.block)+len(n.block)/4, leafRoom(e.size()))))
		t.retire(n)
		*n = t.adopt(node{block: grown})
	}
	n.block.insert(at, e)
	n.summarize()
}

// split leaves n its first half, and returns the second.
func (t *tree) split(n *node) node {
	left, right := n.halves()
	t.retire(n)
	*n = t.adopt(left)
	return t.adopt(right)
}

// join makes one of the child at an index and the one before it, if both exist and are small.
func (t *tree) join(n *node, at int) {
	if at <= 0 || at >= len(n.children) {
		return
	}
	if left, right := &n.children[at-1], &n.children[at]; left.fitsWith(right) {
		both := left.joined(right)
		t.retire(left)
		t.retire(right)
		*left = t.adopt(both)
		n.children = slices.Delete(n.children, at, at+1)
	}
}
