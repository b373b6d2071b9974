package zset

import (
	"bytes"
	"math"
)

// Compare orders entries as a Set does.
func Compare(a, b Entry) int {
	switch {
	case a.Score < b.Score:
		return -1
	case a.Score > b.Score:
		return 1
	}
	return bytes.Compare(a.Member, b.Member)
}

// A Bound is a place between entries: just before those that it names, or just after them.
type Bound struct {
	score     float64 // NaN names any, as it is neither less nor greater
	member    []byte
	anyMember bool
	after     bool
}

// AtScore returns the bound next to the members with a score.
func AtScore(score float64, after bool) Bound {
	return Bound{score: score, anyMember: true, after: after}
}

// AtMember returns the bound next to where a member would be. It means little unless all scores are equal.
func AtMember(member []byte, after bool) Bound {
	return Bound{score: math.NaN(), member: member, after: after}
}

// AtEnd returns the bound before or after all members.
func AtEnd(after bool) Bound { return AtScore(math.NaN(), after) }

// isEnd reports whether b is before all possible entries, or after them.
func (b *Bound) isEnd() bool {
	return b.anyMember && (math.IsNaN(b.score) || b.score == math.Inf(1) && b.after || b.score == math.Inf(-1) && !b.after)
}

// follows reports whether b lies after an entry whose score does not decide it.
func (b *Bound) follows(member []byte) bool {
	if b.anyMember {
		return b.after
	}
	order := bytes.Compare(member, b.member)
	return order < 0 || order == 0 && b.after
}
