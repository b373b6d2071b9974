package stream

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/value"
)

var usualLimits = NodeLimits{Bytes: 4096, Entries: 100}

func texts(words ...string) (all [][]byte) {
	for _, word := range words {
		all = append(all, []byte(word))
	}
	return all
}

// A twin is a stream with one group, and plain maps that should hold the same.
type twin struct {
	*Stream
	entries map[ID]string
	pending map[ID]Delivery
}

var groupName = []byte("g")

func (w *twin) change(r *rand.Rand) {
	g, id := w.EditGroup(groupName), ID{r.Uint64N(w.LastID.Millis + 1), r.Uint64N(2)}
	switch n := r.IntN(1000); {
	case n < 400:
		id, pairs := ID{w.LastID.Millis + 1, r.Uint64N(2)}, []string{strconv.Itoa(r.IntN(2)), strconv.FormatInt(r.Int64()>>r.IntN(64)-99, 10)}
		if r.IntN(4) == 0 {
			pairs = append(pairs, "text", strings.Repeat("x", r.IntN(200)))
		}
		w.Add(id, texts(pairs...), NodeLimits{Bytes: 300, Entries: 4})
		w.entries[id] = strings.Join(pairs, " ") + " "
	case n < 500:
		w.Delete(id)
		delete(w.entries, id)
	case n < 800:
		c, _ := g.Join([]byte{byte(r.IntN(3))}, 0)
		w.pending[id] = Delivery{Consumer: c.Name, Time: r.Int64N(50), Count: 1}
		if r.IntN(10) == 0 {
			w.pending[id] = Delivery{Released: true}
		}
		g.SetPending(id, w.pending[id])
	case n < 900:
		g.Ack(id)
		delete(w.pending, id)
	case n < 995:
		w.Remember([]byte{byte(r.IntN(2))}, []byte(strconv.Itoa(r.IntN(300))), id)
	case n < 997:
		w.forgetExpired(int64(id.Millis) + 1000*int64(w.Window().Seconds))
	case n < 998:
		gone := string([]byte{byte(r.IntN(3))})
		g.RemoveConsumer([]byte(gone))
		maps.DeleteFunc(w.pending, func(_ ID, d Delivery) bool { return d.Consumer == gone })
	default:
		id.Millis /= 4
		w.Trim(Trim{ByID: true, MinID: id})
		maps.DeleteFunc(w.entries, func(old ID, _ string) bool { return old.Before(id) })
	}
}

func (w *twin) requireEqual(t *testing.T) {
	t.Helper()
	require.NoError(t, w.Check())
	entries, ids := map[ID]string{}, []ID(nil)
	var room Digits
	for e := range w.Forward(Everything) {
		for range e.Fields {
			entries[e.ID] += string(e.Name(&room)) + " "
			entries[e.ID] += string(e.Value(&room)) + " "
		}
	}
	for e := range w.Backward(Everything) {
		ids = append(ids, e.ID)
	}
	slices.Reverse(ids)
	require.True(t, maps.Equal(w.entries, entries), "the entries")
	require.True(t, slices.Equal(slices.SortedFunc(maps.Keys(entries), ID.Compare), ids), "their order")
	require.True(t, maps.Equal(w.pending, maps.Collect(w.Group(groupName).Queue)), "the pending entries")
}

func encoded(s *Stream) (tag codec.Tag, body []byte) {
	var out bytes.Buffer
	var e codec.Encoder
	form := value.FormOf(s, codec.Format{})
	e.StartPayload(&out, codec.Format{Version: form.Version})
	e.SetCompression(false)
	form.Encode(&e, s)
	_ = e.Finish() // a Buffer never fails
	return form.Tag, out.Bytes()[:out.Len()-8]
}

func decoded(tag codec.Tag, body []byte) (*Stream, error) {
	var d codec.Decoder
	d.FromBytes(body)
	s := decode(&d, tag).(*Stream)
	return s, d.Err()
}

func TestClonesAndReloadsAgreeWithPlainMaps(t *testing.T) {
	r := seeded.Rand(t)
	twins := []*twin{{New(DefaultWindow), map[ID]string{}, map[ID]Delivery{}}}
	twins[0].AddGroup(groupName, ID{}, 0)
	for range 60 {
		for range 300 {
			twins[r.IntN(len(twins))].change(r)
		}
		for _, w := range twins {
			w.requireEqual(t)
		}
		switch w := twins[r.IntN(len(twins))]; {
		case r.IntN(5) == 0:
			loaded, err := decoded(encoded(w.Stream))
			require.NoError(t, err)
			require.Equal(t, w.DedupStats(), loaded.DedupStats())
			w.Stream = loaded
		case len(twins) == 3 || len(twins) == 2 && r.IntN(2) == 0:
			w.Release()
			twins = slices.DeleteFunc(twins, func(other *twin) bool { return other == w })
		default:
			twins = append(twins, &twin{w.Clone().(*Stream), maps.Clone(w.entries), maps.Clone(w.pending)})
		}
	}
}

func TestAnEntryMayFollowTrimmedOnesWithGreaterIDs(t *testing.T) {
	s := New(DefaultWindow)
	g := s.AddGroup(groupName, MaxID, Unknown)
	for i := range uint64(6) {
		s.Add(ID{i + 1, 0}, texts("a", "b"), NodeLimits{Bytes: 4096, Entries: 4})
	}
	g.SetPending(ID{1, 0}, Delivery{Released: true})
	removed, _ := s.Trim(Trim{Policy: OnlyAcked})
	require.Equal(t, 5, removed)
	s.LastID = ID{1, 0}
	s.Add(ID{2, 0}, texts("c", "d"), usualLimits)
	require.NoError(t, s.Check())
	assert.True(t, s.Has(ID{2, 0}))
	assert.Equal(t, 2, s.Count(Everything, 10))
}

func TestAWriteAfterACloneCopiesLittleAndSizeFollowsTheHeap(t *testing.T) {
	const entries = 100_000
	allocated := func() (live, total int) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc), int(stats.TotalAlloc)
	}
	empty, _ := allocated()
	s, pairs := New(DefaultWindow), texts("event", "login")
	g := s.AddGroup(groupName, ID{}, 0)
	c, _ := g.Join([]byte("ann"), 0)
	for i := range uint64(entries) {
		s.Add(ID{i + 1, 0}, pairs, usualLimits)
		g.SetPending(s.LastID, Delivery{Consumer: c.Name})
	}
	full, before := allocated()
	assert.InEpsilon(t, full-empty, s.Size(), 0.05)

	clone := s.Clone().(*Stream)
	s.Add(MaxID, pairs, usualLimits)
	s.EditGroup(groupName).Ack(ID{entries / 2, 0})
	_, after := allocated()
	assert.Less(t, after-before, s.Size()/50)
	assert.Equal(t, entries, clone.Group(groupName).PendingCount())
}

func TestAReloadTakesNoMoreMemory(t *testing.T) {
	s := New(DefaultWindow)
	g := s.AddGroup(groupName, ID{}, 0)
	for i := range uint64(20_000) {
		s.Add(ID{i + 1, 0}, texts("a", "b"), usualLimits)
		c, _ := g.Join([]byte{byte(i % 7)}, 0)
		g.SetPending(s.LastID, Delivery{Consumer: c.Name, Time: int64(i / 3)})
	}
	loaded, err := decoded(encoded(s))
	require.NoError(t, err)
	assert.LessOrEqual(t, loaded.Size(), s.Size())
}

// samples returns a stream for each form, from the oldest.
func samples() (all []*Stream) {
	s := New(DefaultWindow)
	for _, change := range []func(){
		func() {
			s.Add(ID{1, 5}, texts("a", "1"), usualLimits)
			s.Add(ID{2, 0}, texts("a", "-5000", "b", "text"), usualLimits)
			s.Add(ID{3, 0}, texts("a", ""), NodeLimits{})
		},
		func() {
			s.Delete(ID{1, 5})
			s.AddGroup(groupName, ID{2, 0}, 2)
		},
		func() {
			c, _ := s.EditGroup(groupName).Join([]byte("ann"), 7)
			s.EditGroup(groupName).SetPending(ID{2, 0}, Delivery{Consumer: c.Name, Time: 7, Count: 1})
		},
		func() { s.Remember([]byte("p"), []byte("i"), ID{3, 0}) },
		func() { s.EditGroup(groupName).SetPending(ID{3, 0}, Delivery{Released: true}) },
	} {
		change()
		all = append(all, s.Clone().(*Stream))
	}
	return all
}

func TestAStreamIsWrittenInTheOldestFormThatHoldsItAndNoPartOfThatLoads(t *testing.T) {
	for i, s := range samples() {
		tag, body := encoded(s)
		assert.Equal(t, Type.Forms[i].Tag, tag)
		for end := range body {
			_, err := decoded(tag, body[:end])
			require.Error(t, err)
		}
		for at := range body {
			for _, b := range []byte{0, 1, 0x7f, 0xc1, 0xff, body[at] + 1, body[at] - 1} {
				requireRefusedOrSound(t, tag, slices.Concat(body[:at], []byte{b}, body[at+1:]))
			}
		}
	}
}

func requireRefusedOrSound(t *testing.T, tag codec.Tag, body []byte) {
	t.Helper()
	s, err := decoded(tag, body)
	if err != nil {
		return
	}
	require.NoError(t, s.Check())
	again, err := decoded(encoded(s))
	require.NoError(t, err)
	require.Equal(t, digest(s, 0), digest(again, 0))
	if next, ok := s.LastID.Next(); ok {
		s.Add(next, texts("a", "b"), usualLimits)
	}
	s.Trim(Trim{MaxLen: 1, Policy: DeleteRefs})
	require.NoError(t, s.Check())
}

func FuzzAStreamIsRefusedOrSound(f *testing.F) {
	for i, s := range samples() {
		_, body := encoded(s)
		f.Add(uint8(i), body)
	}
	f.Fuzz(func(t *testing.T, form uint8, body []byte) {
		requireRefusedOrSound(t, Type.Forms[int(form)%len(Type.Forms)].Tag, body)
	})
}

func TestStoredCountersComeBackWithinWhatTheLogCanSay(t *testing.T) {
	for added, want := range map[int64]int64{-5: math.MaxInt64, 0: 1} {
		s, id := New(DefaultWindow), ID{1, 1}
		s.Add(id, texts("a", "b"), usualLimits)
		s.Added = added
		g := s.AddGroup([]byte("g"), id, -7)
		g.SetPending(id, Delivery{Count: -3, Released: true})
		loaded, err := decoded(encoded(s))
		require.NoError(t, err)
		delivery, _ := loaded.Group([]byte("g")).Pending(id)
		assert.Equal(t, []int64{want, Unknown, math.MaxInt64}, []int64{loaded.Added, loaded.Group([]byte("g")).Read, delivery.Count})
	}
}
