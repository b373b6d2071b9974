package list

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// A pair is a list and the slice that it should equal.
type pair struct {
	*List
	model []string
}

func walk(l *List, from End, skip, count int) []string {
	elements := []string{}
	l.Walk(from, skip, count, func(element []byte) bool {
		elements = append(elements, string(element))
		return true
	})
	return elements
}

func (p *pair) check(t *testing.T, r *rand.Rand) {
	t.Helper()
	require.Equal(t, len(p.model), p.Len())
	require.True(t, slices.Equal(p.model, walk(p.List, Left, 0, p.Len())))
	skip, count := r.IntN(p.Len()+1), r.IntN(50)
	want := slices.Clone(p.model[max(p.Len()-skip-count, 0) : p.Len()-skip])
	slices.Reverse(want)
	require.True(t, slices.Equal(want, walk(p.List, Right, skip, count)))
	if skip < p.Len() {
		require.Equal(t, []string{p.model[0], p.model[skip], p.model[p.Len()-1]},
			[]string{string(p.Peek(Left)), string(p.At(skip)), string(p.Peek(Right))})
	}
	require.NoError(t, p.Check())
}

// from runs change on the model as seen from one end.
func (p *pair) from(end End, change func()) {
	if end == Right {
		slices.Reverse(p.model)
		defer func() { slices.Reverse(p.model) }()
	}
	change()
}

func (p *pair) step(r *rand.Rand, lengths []int) {
	element := strings.Repeat(string(rune('a'+r.IntN(3))), lengths[r.IntN(len(lengths))])
	end, index := End(r.IntN(2)), r.IntN(p.Len()+1)
	switch choice := r.IntN(16); {
	case choice < 6:
		n := 1 + r.IntN(6)
		p.Push(end, slices.Repeat([][]byte{[]byte(element)}, n)...)
		p.model = slices.Insert(p.model, int(end)*len(p.model), slices.Repeat([]string{element}, n)...)
	case choice < 9:
		p.Insert(index, []byte(element))
		p.model = slices.Insert(p.model, index, element)
	case choice < 12 && index < p.Len():
		p.Set(index, []byte(element))
		p.model[index] = element
	case choice < 14:
		if r.IntN(20) > 0 {
			index = min(index, 3)
		}
		p.Drop(end, index)
		p.from(end, func() { p.model = p.model[index:] })
	default:
		limit := []int{1, 1, 2, 1000}[r.IntN(4)]
		p.Remove(end, []byte(element), limit)
		p.from(end, func() {
			p.model = slices.DeleteFunc(p.model, func(e string) bool {
				if e == element {
					limit--
				}
				return e == element && limit >= 0
			})
		})
	}
}

func TestRandomChangesToAListAndItsClonesAgreeWithSlices(t *testing.T) {
	for round, lengths := range [][]int{{0, 1, 5}, {3, 60, 127, 128}, {1, 300, 900}, {2, 9, 2040, 4092, 4093, 16383, 16384}} {
		t.Run(strconv.Itoa(round), func(t *testing.T) {
			t.Parallel()
			r := seeded.Stream(t, round)
			family := []*pair{{List: new(List)}}
			for range 1500 {
				i := r.IntN(len(family))
				switch p := family[i]; {
				case r.IntN(40) == 0 && len(family) < 3:
					family = append(family, &pair{p.Clone().(*List), slices.Clone(p.model)})
				case r.IntN(30) == 0 && len(family) > 1:
					p.Release()
					family = slices.Delete(family, i, i+1)
				default:
					p.step(r, lengths)
					p.check(t, r)
				}
			}
		})
	}
}

func filled(n int) *List {
	l := new(List)
	for i := range n {
		l.Push(Right, []byte(strconv.Itoa(1e9+i)))
	}
	return l
}

func TestMemoryFollowsTheContents(t *testing.T) {
	const n, each = 100_000, 12
	l := filled(n)
	assert.Less(t, l.Size(), n*each*105/100)
	for i := range 2000 {
		l.Insert(i*37, []byte("0123456789"))
	}
	assert.Less(t, l.Size(), l.Len()*each*3/2)
	l.Drop(Left, l.Len()-8)
	assert.LessOrEqual(t, l.Size(), 64+8*each)

	long := bytes.Repeat([]byte("x"), 1<<20)
	l.Push(Left, long)
	l.Set(0, []byte("short"))
	assert.Less(t, l.Size(), 1000)

	mixed := new(List)
	for range 100 {
		mixed.Push(Right, long[:4094], long[:1])
	}
	assert.Less(t, mixed.Size(), 100*4100*5/4)
}

func TestAQueueOfSteadyLengthDoesNotAllocate(t *testing.T) {
	element := []byte("0123456789")
	for _, n := range []int{1, 8, 341, 342, 5000} {
		for _, ends := range [][2]End{{Left, Right}, {Right, Left}, {Right, Right}} {
			l := filled(n)
			assert.Zero(t, heaptest.Allocations(t, 3, func() {
				for range 10_000 {
					l.Push(ends[0], element)
					l.Drop(ends[1], 1)
				}
			}), "%d elements, ends %v", n, ends)
		}
	}
}
