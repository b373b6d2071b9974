package zset

import "slices"

// cut deletes a range of ranks that is not empty.
func (t *tree) cut(from, to int) {
	if to-from == t.root.count {
		t.root, t.size = node{}, 0
		return
	}
	t.cutUnder(&t.root, from, to)
	t.lower()
}

// lower drops roots that have one child.
func (t *tree) lower() {
	for len(t.root.children) == 1 {
		t.size -= t.root.size()
		t.root = t.root.children[0]
	}
}

// cutUnder deletes some of the entries under n, but not all.
func (t *tree) cutUnder(n *node, from, to int) {
	t.own(n)
	if n.isLeaf() {
		t.cutInLeaf(n, n.block.skip(headerLen, from), to-from)
		return
	}
	at, start := n.childWith(from)
	first := at
	for start < to {
		child := &n.children[at]
		end := start + child.count
		if from <= start && end <= to {
			t.dropChild(n, at)
		} else {
			t.cutUnder(child, max(from-start, 0), min(to, end)-start)
			at++
		}
		start = end
	}
	for ; at >= first; at-- {
		t.join(n, at)
	}
	n.count -= to - from
	n.noteLeast()
}

func (t *tree) cutInLeaf(n *node, at, count int) {
	t.size -= n.size()
	// Any other leaf that is mostly unused is soon joined, dropped or filled again.
	if n.block.remove(at, count); n == &t.root || n.block.isOversized() {
		n.block.shrink()
	}
	t.size += n.size()
	n.summarize()
}

// remove deletes an entry that is there, and whose rank is not known. If it would have the same
// place with another score, which NaN never has, it gets that instead and is kept.
func (t *tree) remove(e Entry, score float64) (kept bool) {
	if t.root.count == 1 {
		t.cut(0, 1)
		return false
	}
	kept = t.removeUnder(&t.root, e, score)
	t.lower()
	return kept
}

// removeUnder requires that n has other entries too.
func (t *tree) removeUnder(n *node, e Entry, score float64) (kept bool) {
	if t.own(n); n.isLeaf() {
		n.block.prefetch()
		at, _ := n.block.seek(&Bound{score: e.Score, member: e.Member})
		if kept = n.block.rescore(at, score); !kept {
			t.cutInLeaf(n, at, 1)
		}
		n.noteLeast()
		return kept
	}
	at := n.childAt(&Bound{score: e.Score, member: e.Member, after: true})
	if child := &n.children[at]; child.count == 1 {
		t.dropChild(n, at)
	} else if kept = t.removeUnder(child, e, score); !kept {
		t.join(n, at+1)
	}
	if !kept {
		t.join(n, at)
		n.count--
	}
	n.noteLeast()
	return kept
}

func (t *tree) dropChild(n *node, at int) {
	child := &n.children[at]
	t.size -= child.totalSize() - child.size()
	t.retire(child)
	n.children = slices.Delete(n.children, at, at+1)
}
