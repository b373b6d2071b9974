package list

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestABuiltListBehavesAsOneThatWasPushed(t *testing.T) {
	r := seeded.Rand(t)
	for _, lengths := range [][]int{{0, 1, 5}, {3, 127, 128}, {2, 2040, 4092, 4093, 16384}} {
		for _, n := range []int{0, 1, 2, 8, 600} {
			b, pushed, p := NewBuilder(), new(List), new(pair)
			for range n {
				element := strings.Repeat(strconv.Itoa(r.IntN(10)), lengths[r.IntN(len(lengths))])
				b.Add([]byte(element))
				pushed.Push(Right, []byte(element))
				p.model = append(p.model, element)
			}
			p.List = b.Finish()
			assert.LessOrEqual(t, p.Size(), pushed.Size()*21/20)
			for range 30 {
				p.check(t, r)
				p.step(r, lengths)
			}
		}
	}
}

func TestPagesThatACloneCanSeeAreNotUsedAgain(t *testing.T) {
	for _, n := range []int{300, 5000} {
		l := filled(n)
		want, clone := walk(l, Left, 0, n), l.Clone().(*List)
		l.Push(Right, []byte("more"))
		l.Drop(Left, n/2)
		l.Release()
		for range n {
			l.Push(Left, []byte("overwritten"))
		}
		assert.Equal(t, want, walk(clone, Left, 0, n))
	}
}
