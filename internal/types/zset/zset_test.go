package zset

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var usual = Limits{Entries: 128, Length: 64}

// Put gives a member a score, and reports whether it is new.
func (s *Set) Put(e Entry, limits Limits) (added bool) {
	s.Update([]Entry{e}, limits, func(offered, _ float64, found bool) (float64, bool) {
		added = !found
		return offered, true
	})
	return added
}

// A twin is a set and a plain model of it.
type twin struct {
	*Set
	model []Entry
}

func (w *twin) clone() *twin { return &twin{w.Clone().(*Set), slices.Clone(w.model)} }

func (w *twin) rankOf(member []byte) int {
	return slices.IndexFunc(w.model, func(e Entry) bool { return bytes.Equal(e.Member, member) })
}

func (w *twin) forget(member []byte) (found bool) {
	at := w.rankOf(member)
	if at >= 0 {
		w.model = slices.Delete(w.model, at, at+1)
	}
	return at >= 0
}

func (w *twin) put(t *testing.T, e Entry) {
	t.Helper()
	require.Equal(t, !w.forget(e.Member), w.Put(e, usual))
	at, _ := slices.BinarySearchFunc(w.model, e, Compare)
	w.model = slices.Insert(w.model, at, e)
}

func same(a, b []Entry) bool {
	return slices.EqualFunc(a, b, func(a, b Entry) bool { return Compare(a, b) == 0 })
}

// check compares all of the set with its model, and tests the tree's own rules.
func (w *twin) check(t *testing.T) {
	t.Helper()
	require.True(t, same(w.model, slices.Collect(w.All)))
	var scanned []Entry
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		cursor = w.Scan(cursor, 500, func(e Entry) { scanned = append(scanned, e) })
	}
	slices.SortFunc(scanned, Compare)
	require.True(t, same(w.model, scanned))
	require.NoError(t, w.Check())
}

// A style is a way to draw entries.
type style struct {
	population, padding int
	score               func(r *rand.Rand, step int) float64
}

var styles = map[string]style{
	"small":        {100, 1, func(r *rand.Rand, _ int) float64 { return float64(r.IntN(20)) / 3 }},
	"equal scores": {3000, 1, func(*rand.Rand, int) float64 { return 1 }},
	"ascending":    {3000, 60, func(_ *rand.Rand, step int) float64 { return float64(step) }},
	"descending":   {3000, 60, func(_ *rand.Rand, step int) float64 { return float64(-step << 20) }},
	"jobs":         {3000, 300, func(r *rand.Rand, step int) float64 { return float64(step + r.IntN(100)) }},
	"long members": {3000, 1200, func(r *rand.Rand, _ int) float64 {
		return []float64{math.Inf(-1), math.Inf(1), 0, r.NormFloat64(), r.NormFloat64()}[r.IntN(5)]
	}},
}

func (s style) draw(r *rand.Rand, step int) Entry {
	id := r.IntN(s.population)
	member := append([]byte(strconv.Itoa(id)), make([]byte, id%s.padding)...)
	return Entry{member[:min(id, len(member))], s.score(r, step)}
}

func (w *twin) step(t *testing.T, r *rand.Rand, e Entry, shrinking bool) {
	t.Helper()
	from := r.IntN(len(w.model) + 1)
	to := min(from+r.IntN(1<<r.IntN(10)), len(w.model))
	switch choice := r.IntN(20); {
	case choice == 0:
		require.Equal(t, w.forget(e.Member), w.Remove(e.Member))
	case choice == 1:
		rank, score, found := w.Rank(e.Member)
		require.Equal(t, w.rankOf(e.Member) >= 0, found)
		require.True(t, !found || Compare(w.model[rank], Entry{e.Member, score}) == 0)
	case choice == 2:
		var walked []Entry
		w.Walk(from, to, true, func(e Entry) bool {
			walked = slices.Insert(walked, 0, e)
			return len(walked) < 100
		})
		require.True(t, same(w.model[max(from, to-100):to], walked))
	case choice == 3:
		w.checkBounds(t, e, r.IntN(2) == 0)
	case choice == 4 && shrinking:
		w.Cut(from, to)
		w.model = slices.Delete(w.model, from, to)
	default:
		w.put(t, e)
	}
}

func (w *twin) checkBounds(t *testing.T, e Entry, after bool) {
	t.Helper()
	lower, earlier := 0, 0
	for _, held := range w.model {
		if held.Score < e.Score || after && held.Score == e.Score {
			lower++
		}
		if order := bytes.Compare(held.Member, e.Member); order < 0 || after && order == 0 {
			earlier++
		}
	}
	require.Equal(t, lower, w.Before(AtScore(e.Score, after)))
	require.Equal(t, []int{0, w.Len()}, []int{w.Before(AtEnd(false)), w.Before(AtEnd(true))})
	if n := len(w.model); n > 0 && w.model[0].Score == w.model[n-1].Score {
		require.Equal(t, earlier, w.Before(AtMember(e.Member, after)))
	}
}

func TestASetAndItsClonesAgreeWithTheirModels(t *testing.T) {
	for name, s := range styles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, twins := seeded.Stream(t, len(name)), []*twin{{Set: new(Set)}}
			for round := range 60 {
				at := r.IntN(len(twins))
				w := twins[at]
				for step := range 200 {
					w.step(t, r, s.draw(r, round*200+step), round > 40)
				}
				for _, w := range twins {
					w.check(t)
				}
				switch {
				case round == 30:
					w.Set = Of(w.model, usual)
				case len(twins) == 1 || len(twins) == 2 && r.IntN(2) == 0:
					twins = append(twins, w.clone())
				default:
					at = (at + 1) % len(twins)
					twins[at].Release()
					twins = slices.Delete(twins, at, at+1)
				}
			}
		})
	}
}

func numbered(count int) []Entry {
	entries := make([]Entry, count)
	for i := range entries {
		entries[i] = Entry{fmt.Appendf(nil, "user:%d", i), float64(i)}
	}
	return entries
}

func TestACloneIsReadWhileItsSetChanges(t *testing.T) {
	entries := numbered(5000)
	s := Of(entries, usual)
	clone, read := s.Clone().(*Set), make(chan []Entry)
	go func() { read <- slices.Collect(clone.All) }()
	for _, e := range entries {
		s.Put(Entry{e.Member, -e.Score}, usual)
	}
	s.Cut(10, 4000)
	assert.True(t, same(entries, <-read))
}

func TestMemoryFollowsTheNumberOfMembers(t *testing.T) {
	entries, s := numbered(20_000), new(Set)
	for _, at := range seeded.Rand(t).Perm(len(entries)) {
		s.Put(entries[at], usual)
	}
	assert.Less(t, s.Size(), Footprint(entries))
	for i, e := range entries {
		if i%20 != 0 {
			s.Remove(e.Member)
		}
	}
	assert.Less(t, s.Size(), Footprint(entries)/8)
}

func TestAVeryLongMemberIsNotCopiedWithEachNeighbour(t *testing.T) {
	s, long := Of(numbered(200), usual), bytes.Repeat([]byte("m"), 1<<20)
	s.Put(Entry{long, 100.5}, usual)
	copies, place := 0, &long[0]
	for i := range 200 {
		s.Put(Entry{[]byte(strconv.Itoa(i)), 100.5 + float64(i%2*2-1)/float64(i+3)}, usual)
		rank, _, _ := s.Rank(long)
		if now := &s.At(rank).Member[0]; now != place {
			copies, place = copies+1, now
		}
	}
	assert.Less(t, copies, 10)
}

func TestTheRoomOfAVeryLongMemberLeavesWithIt(t *testing.T) {
	for score := range 200 {
		s, long := Of(numbered(200), usual), make([]byte, 100_000)
		s.Put(Entry{long, float64(score) + 0.5}, usual)
		s.Remove(long)
		require.Less(t, s.Size(), 20_000, score)
	}
}

// lengthened returns entries in order, of which about one in so many has a longer member.
func lengthened(r *rand.Rand, oneIn, by int) []Entry {
	entries := make([]Entry, 5000)
	for i := range entries {
		entries[i] = Entry{fmt.Appendf(nil, "user:%020d", i), float64(i)}
		if r.IntN(oneIn) == 0 {
			entries[i].Member = append(entries[i].Member, make([]byte, by)...)
		}
	}
	return entries
}

// slack returns the size of a large set's tree over that of one packed with the same entries.
func slack(s *Set) float64 {
	var packed tree
	packed.fill(slices.Collect(s.All))
	return float64(s.large().size) / float64(packed.size)
}

func TestAFewLongMembersThatComeInOrderWasteLittleRoom(t *testing.T) {
	s := new(Set)
	for _, e := range lengthened(seeded.Rand(t), 20, 250) {
		s.Put(e, usual)
	}
	assert.Less(t, slack(s), 1.15)
}

func TestTheRoomOfLongMembersLeavesWithThem(t *testing.T) {
	entries := lengthened(seeded.Rand(t), 10, 2600)
	s := Of(entries, usual)
	for _, e := range entries {
		if len(e.Member) > usual.Length {
			s.Remove(e.Member)
		}
	}
	assert.Less(t, slack(s), 1.5)
}

func TestJobsDoNotKeepTheRoomOfALongerOne(t *testing.T) {
	entries, longer := lengthened(seeded.Rand(t), 1, 180), make([]byte, 3500)
	s := Of(entries, usual)
	for i := 3; i < len(entries); i += longLeafCount {
		s.Put(Entry{longer, float64(i) + 0.5}, usual)
		s.Remove(longer)
	}
	assert.Less(t, slack(s), 1.5)
}

func TestAQueueReusesItsLeaves(t *testing.T) {
	for _, length := range []int{12, 200} {
		s, job, added := new(Set), make([]byte, length), uint32(0)
		assert.Less(t, heaptest.Allocations(t, 3, func() {
			for range 5000 {
				added++
				le.PutUint32(job, added)
				if s.Put(Entry{job, 1.8e9 + float64(added)/7}, usual); s.Len() > 200 {
					s.Cut(0, 1)
				}
			}
		}), 150, "members of %d bytes", length)
	}
}

func TestManyEntriesAtOnceEndAsTheyWouldOneByOne(t *testing.T) {
	for name, s := range styles {
		for rule, decide := range map[string]Decider{
			"the last":  func(offered, _ float64, _ bool) (float64, bool) { return offered, true },
			"the first": func(offered, _ float64, found bool) (float64, bool) { return offered, !found },
			"none":      func(offered, _ float64, found bool) (float64, bool) { return offered, found },
		} {
			t.Run(name+", keeping "+rule, func(t *testing.T) {
				r, entries := seeded.Rand(t), make([]Entry, 2000)
				oneByOne, atOnce := new(Set), new(Set)
				for i := range entries {
					entries[i] = s.draw(r, i)
					oneByOne.Update(entries[i:i+1], usual, decide)
				}
				atOnce.Update(entries, usual, decide)
				w := &twin{atOnce, slices.Collect(oneByOne.All)}
				w.check(t)
				w.put(t, s.draw(r, 0))
				w.check(t)
			})
		}
	}
}

func TestEveryMemberIsSampledAndNoneTwiceAtOnce(t *testing.T) {
	s := Of(numbered(200), usual)
	for _, count := range []int{2, 50} {
		seen := map[float64]bool{}
		for range 8000 / count {
			picked := map[float64]bool{}
			s.Sample(count, func(e Entry) { picked[e.Score], seen[e.Score] = true, true })
			require.Len(t, picked, count)
		}
		assert.Len(t, seen, 200)
	}
}

func TestALargeSetIsPoppedFromBothEndsUntilItIsEmpty(t *testing.T) {
	entries := numbered(20_000)
	for i := range entries {
		entries[i].Member = append(entries[i].Member, make([]byte, i%2*(i%300))...)
	}
	w := &twin{Of(entries, usual), entries}
	for step := 0; w.Len() > 0; step++ {
		count := min(1+step%7*(step%3), w.Len())
		if step%2 == 0 {
			w.Cut(0, count)
			w.model = w.model[count:]
		} else {
			w.Cut(w.Len()-count, w.Len())
			w.model = w.model[:len(w.model)-count]
		}
		if step%1000 == 0 {
			w.check(t)
		}
	}
	w.put(t, Entry{[]byte("again"), 1})
	w.check(t)
}

func TestALargeSetLosesMembersInAnyOrderUntilItIsEmpty(t *testing.T) {
	entries := numbered(3000)
	for i := range entries {
		entries[i] = Entry{append(entries[i].Member, make([]byte, i%900)...), float64(i / 1000)}
	}
	slices.SortFunc(entries, Compare)
	w := &twin{Of(entries, usual), slices.Clone(entries)}
	clone := w.clone()
	for step, at := range seeded.Rand(t).Perm(len(entries)) {
		require.True(t, w.forget(entries[at].Member) && w.Remove(entries[at].Member))
		if step%500 == 0 {
			w.check(t)
		}
	}
	w.put(t, entries[0])
	w.check(t)
	clone.check(t)
}

func TestMembersThatComeAndGoLeaveLittleGarbage(t *testing.T) {
	s, job := Of(numbered(1000), usual), Entry{bytes.Repeat([]byte("j"), 200), 500.5}
	assert.Less(t, heaptest.Allocations(t, 3, func() {
		for range 2000 {
			s.Put(job, usual)
			s.Remove(job.Member)
		}
	}), 40)
	(&twin{s, numbered(1000)}).check(t)
}

func TestScoresThatChangeByLittleKeepTheOrder(t *testing.T) {
	r, w := seeded.Rand(t), &twin{Of(numbered(2000), usual), numbered(2000)}
	clone := w.clone()
	for range 5000 {
		e := w.model[r.IntN(len(w.model))]
		w.put(t, Entry{e.Member, e.Score + []float64{0.1, 0.25, 0.5, 1, -0.25}[r.IntN(5)]})
	}
	w.check(t)
	clone.check(t)
}
