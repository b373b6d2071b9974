package zset

import (
	"cmp"
	"errors"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check implements invariants.Checker.
func (s *Set) Check() error {
	if s.Small() {
		return cmp.Or(s.packed().check(), s.checkEntries())
	}
	l := s.large()
	if _, err := l.root.check(); err != nil {
		return err
	}
	return cmp.Or(
		invariants.Total("the tree's size", l.size, l.root.totalSize()),
		invariants.Total("the index's count", l.index.Len(), l.root.count),
		l.index.Check(),
		s.checkEntries(),
	)
}

// checkEntries tests their order, and that an index gives each its score.
func (s *Set) checkEntries() error {
	var previous Entry
	first := true
	for e := range s.All {
		if !first && Compare(previous, e) >= 0 {
			return errors.New("the entries are out of order")
		}
		if !s.Small() {
			if score, found := s.large().score(e.Member); !found || score != e.Score {
				return errors.New("the index and the tree disagree on a score")
			}
		}
		previous, first = e, false
	}
	return nil
}

// check returns how many levels lie below n.
func (n *node) check() (height int, err error) {
	for i := range n.children {
		below, err := n.children[i].check()
		switch {
		case err != nil:
			return 0, err
		case n.children[i].count == 0 || len(n.children) >= 2*maxChildren:
			return 0, errors.New("a node is empty or overfull")
		case i > 0 && height != below+1:
			return 0, errors.New("leaves lie at different depths")
		}
		height = below + 1
	}
	summed := *n
	summed.summarize()
	if summed.least != n.least {
		return 0, errors.New("a node has the wrong least score")
	}
	return height, cmp.Or(invariants.Total("a node's count", n.count, summed.count), n.block.check())
}

func (b block) check() error {
	count := 0
	for at := headerLen; at < len(b); count++ {
		if _, at = b.bounds(at); at > len(b) {
			return errors.New("an entry overruns its block")
		}
	}
	return invariants.Total("a block's count", b.count(), count)
}
