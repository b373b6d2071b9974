package collection

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var usual = Limits{Entries: 128, Length: 64, Integers: 512}

type content struct {
	value  string
	expiry int64
}

type model map[string]content

func text(s string) Name { return Text([]byte(s)) }

func spelled(n Name) string { return string(n.Bytes(new(Digits))) }

func modelOf(c *Collection) model {
	m := model{}
	for e := range c.All {
		m[spelled(e.Name)] = content{string(e.Value), e.Expiry}
	}
	return m
}

func namesOf(c *Collection) (names []string) {
	for e := range c.All {
		names = append(names, spelled(e.Name))
	}
	return names
}

func setOf(members ...string) Collection {
	set := New(Set)
	for _, member := range members {
		set.Put(Entry{Name: text(member)}, usual)
	}
	return set
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, prefix+strconv.Itoa(i))
	}
	return names
}

var oddNames = []string{
	"", "-", "-0", "00", "+1", "99999999", "100000000", "-100000000", "\x00\xe1\xf5\x05\x00\x00\x00\x00",
	"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
	"18446744073709551615", "18446744073709551616", "-18446744073709551615", strings.Repeat("n", 127),
	strings.Repeat("n", 128), strings.Repeat("n", 20_000),
}

func randomName(r *rand.Rand, population int, onlyIntegers bool) string {
	n := r.IntN(population)
	switch {
	case onlyIntegers:
		return strconv.Itoa(n << (n % 3 * 20) * (n%2*2 - 1))
	case r.IntN(20) == 0:
		return oddNames[r.IntN(len(oddNames))]
	}
	return []string{"", "f", "1234567890123", "-1234567890123"}[n%4] + strconv.Itoa(n)
}

func TestRandomChangesAgreeWithAMapAndLeaveClonesAlone(t *testing.T) {
	for round := range uint64(48) {
		r, kind := seeded.Stream(t, round), Kind(round%2)
		limits := []Limits{usual, {}, {Entries: 1 << 20, Length: 1 << 20, Integers: 8}}[round%3]
		population, onlyIntegers := []int{6, 60, 600}[r.IntN(3)], r.IntN(3) == 0
		c, want := New(kind), model{}
		var readers sync.WaitGroup
		for step := range 1500 {
			change(t, r, &c, want, randomName(r, population, onlyIntegers), limits)
			c, _ = Open(c.Object())
			require.Equal(t, len(want), c.Len(), "round %d", round)
			if step%500 == 250 {
				object, then := c.Object().Clone(), maps.Clone(want)
				readers.Go(func() {
					clone, _ := Open(object)
					assert.Equal(t, then, modelOf(&clone), "round %d", round)
					object.Release()
				})
			}
		}
		readers.Wait()
		require.Equal(t, want, modelOf(&c), "round %d", round)
	}
}

func change(t *testing.T, r *rand.Rand, c *Collection, want model, name string, limits Limits) {
	t.Helper()
	old, existed := want[name]
	value, expiry, found := c.Find(text(name))
	require.Equal(t, existed, found)
	require.Equal(t, old.value, string(value))
	require.Equal(t, old.expiry, expiry)

	var next content
	if c.Kind() == Hash {
		next = content{strings.Repeat("v", r.IntN([]int{3, 30, 3, 900}[r.IntN(4)])), r.Int64N(2) * r.Int64N(1000)}
	}
	switch choice := r.IntN(20); {
	case choice < 11:
		require.Equal(t, !existed, c.Put(Entry{text(name), []byte(next.value), next.expiry}, limits))
		want[name] = next
	case choice < 16:
		require.Equal(t, existed, c.Remove(text(name)))
		delete(want, name)
	case c.Kind() == Set:
		c.Pop(min(r.IntN(3), c.Len()), func(n Name) {
			require.Contains(t, want, spelled(n))
			delete(want, spelled(n))
		})
	case choice == 16:
		now := r.Int64N(200)
		maps.DeleteFunc(want, func(_ string, f content) bool { return f.expiry != 0 && f.expiry < now })
		require.Equal(t, len(want), c.Live(now))
		for (Entry{Expiry: c.NextExpiry()}).Expired(now) {
			c.RemoveExpired(now)
		}
	case existed:
		c.SetExpiry(text(name), next.expiry)
		want[name] = content{old.value, next.expiry}
	}
}

func TestPackedCollectionsKeepRedisOrder(t *testing.T) {
	set := setOf("3", "-70000", "1", "5000000000")
	assert.Equal(t, []string{"-70000", "1", "3", "5000000000"}, namesOf(&set))
	set = setOf("3", "1", "b", "2", "a")
	assert.Equal(t, []string{"1", "3", "b", "2", "a"}, namesOf(&set))

	hash := New(Hash)
	for _, name := range []string{"d", "c", "b", "a", "d"} {
		hash.Put(Entry{Name: text(name)}, usual)
	}
	hash.SetExpiry(text("a"), 20)
	hash.SetExpiry(text("b"), 10)
	hash.SetExpiry(text("c"), 20)
	assert.Equal(t, []string{"b", "c", "a", "d"}, namesOf(&hash))
	assert.Equal(t, "listpackex", encoding(hash.Object()))

	rebuilt := New(Hash)
	for e := range hash.All {
		rebuilt.Put(e, usual)
	}
	assert.Equal(t, namesOf(&hash), namesOf(&rebuilt))
}

func TestLimitsDecideTheEncoding(t *testing.T) {
	for want, cases := range map[string][][]string{
		"intset":    {numbered("", 512)},
		"listpack":  {numbered("m", 128), append(numbered("", 127), "m"), {strings.Repeat("m", 64)}},
		"hashtable": {numbered("", 513), numbered("m", 129), append(numbered("", 128), "m"), {strings.Repeat("m", 65)}},
	} {
		for _, members := range cases {
			set := setOf(members...)
			assert.Equal(t, want, encoding(set.Object()), "%d members", len(members))
			assert.Equal(t, "set", set.Object().Type().Name)
		}
	}
}

func TestNoLimitOverflowsTheHeader(t *testing.T) {
	boundless := Limits{1 << 30, 1 << 30, 1 << 30}
	set, hash := New(Set), New(Hash)
	for i := range maxPackedEntries + 1 {
		set.Put(Entry{Name: integerName(int64(i))}, boundless)
	}
	for _, name := range numbered("f", 20) {
		hash.Put(Entry{Name: text(name), Value: make([]byte, 1<<20)}, boundless)
	}
	assert.Equal(t, []int{maxPackedEntries + 1, 20}, []int{set.Len(), hash.Len()})
	assert.Equal(t, []string{"hashtable", "hashtable"}, []string{encoding(set.Object()), encoding(hash.Object())})
}

func TestAScanVisitsOnceWhatStaysWhileTheSetGrows(t *testing.T) {
	staying := slices.Concat(numbered("m", 3000), numbered("12345678901", 3000))
	set, seen := setOf(staying...), map[string]int{}
	for cursor, page := uint64(0), 0; page == 0 || cursor != 0; page++ {
		cursor = set.Scan(cursor, 50, func(e Entry) { seen[spelled(e.Name)]++ })
		for _, member := range numbered(fmt.Sprint(page+1, "000000000"), 20) {
			set.Put(Entry{Name: text(member)}, usual)
		}
	}
	for _, member := range staying {
		require.Equal(t, 1, seen[member], member)
	}
}

func TestPicksReachEveryLiveEntryAndNoOther(t *testing.T) {
	const live, now = 40, 100
	for _, expired := range []int{0, 50, 200, 2000} {
		hash := New(Hash)
		names := slices.Concat(numbered("f", live/2), numbered("12345678901", live/2))
		for _, name := range names {
			hash.Put(Entry{Name: text(name)}, usual)
		}
		for _, name := range numbered("gone", expired) {
			hash.Put(Entry{Name: text(name), Expiry: now - 1}, usual)
		}
		drawn, draws := map[string]bool{}, 0
		hash.Draw(now, func(e Entry) bool {
			drawn[spelled(e.Name)], draws = true, draws+1
			return draws < 5000
		})
		assert.ElementsMatch(t, names, slices.Collect(maps.Keys(drawn)))
	}
}

func TestASampleHasNoRepeats(t *testing.T) {
	for _, size := range []int{100, 3000} {
		set := setOf(numbered("m", size)...)
		for _, count := range []int{0, 1, 2, size / 20, size / 2, size} {
			var picks []string
			set.Sample(0, count, func(e Entry) { picks = append(picks, spelled(e.Name)) })
			assert.Len(t, picks, count)
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(picks))), count)
		}
	}
}

func TestAlgebraAgreesWithCounting(t *testing.T) {
	for round := range uint64(100) {
		r := seeded.Stream(t, round)
		sets, holders := make([]Collection, 1+r.IntN(5)), map[string]int{}
		for i := range sets {
			members, onlyIntegers := make([]string, r.IntN([]int{3, 40, 600}[r.IntN(3)])), r.IntN(2) == 0
			for j := range members {
				members[j] = randomName(r, 200, onlyIntegers)
			}
			if sets[i] = setOf(members...); r.IntN(5) == 0 {
				sets[i] = sets[r.IntN(i+1)]
			}
			for _, member := range namesOf(&sets[i]) {
				holders[member]++
			}
		}
		check := func(got Collection, wanted func(member string) bool) {
			want := model{}
			for member := range holders {
				if wanted(member) {
					want[member] = content{}
				}
			}
			require.Equal(t, want, modelOf(&got), "round %d", round)
		}
		check(Union(slices.Clone(sets), usual), func(string) bool { return true })
		check(Difference(slices.Clone(sets), usual), func(m string) bool { return holders[m] == 1 && sets[0].Has(text(m)) })
		check(SetOf(slices.Collect(Intersection(slices.Clone(sets))), usual), func(m string) bool { return holders[m] == len(sets) })
	}
}

func TestALargeSetOfIDsTakesUnderEighteenBytesForEach(t *testing.T) {
	r, set := seeded.Rand(t), New(Set)
	for _, count := range []int{50_000, 100_000, 150_000} {
		for set.Len() < count {
			set.Put(Entry{Name: text(strconv.FormatUint(1e16+r.Uint64N(1e19-1e16), 10))}, usual)
		}
		assert.Less(t, set.Object().Size(), 18*count)
	}
}

func TestASmallHashTakesLittleMoreThanItsBytes(t *testing.T) {
	hash := New(Hash)
	hash.Put(Entry{Name: text("current"), Value: []byte("12")}, usual)
	hash.Put(Entry{Name: text("longest"), Value: []byte("45")}, usual)
	assert.Equal(t, 32, hash.Object().Size())
}

func TestASetCanBeFilledInTheOrderOfAnother(t *testing.T) {
	source, filled := setOf(numbered(strings.Repeat("m", 200), 30_000)...), New(Set)
	for e := range source.All {
		filled.Put(e, usual)
	}
	require.Equal(t, source.Len(), filled.Len())
	for e := range source.All {
		require.True(t, filled.Has(e.Name))
	}
}
