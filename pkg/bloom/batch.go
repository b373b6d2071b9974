package bloom

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
)

const (
	// batchSize items are hashed and probed together.
	batchSize = 512
	// With no more than fewItems, there are too few cache misses to overlap in one probe of each.
	fewItems = 24
	// probesAhead bits are on their way before the first of them is set. They fit the nearest cache.
	probesAhead = 512
)

// A batch is the working memory of the methods that take many items.
type batch struct {
	starts, steps    [batchSize]uint64 // the items' hashes
	next, step, item [batchSize]uint64 // the room of a simd.Probes
	bits             [max(batchSize, probesAhead, maxHashes)]uint64
}

var batches scratch.Pool[batch]

// ContainsEach appends to dst what [Filter.Contains] says of each item.
// It is several times as fast as asking for one at a time.
func (f *Filter) ContainsEach(dst []bool, items [][]byte) []bool {
	f.mustBeUsable()
	b := batches.Get()
	for some := range slices.Chunk(items, batchSize) {
		b.hash(some)
		dst = append(dst, make([]bool, len(some))...)
		b.find(f.links, dst[len(dst)-len(some):], 0)
	}
	batches.Put(b)
	return dst
}

// AddEach adds the items in order, and appends to dst what [Filter.Add] would say of each. It stops
// at the first error, and appends nothing for that item. It asks the budgets only if the filter has to grow.
func (f *Filter) AddEach(dst []bool, items [][]byte, budgets ...Budget) ([]bool, error) {
	if len(f.links) == 0 {
		return dst, ErrUnusable
	}
	b := batches.Get()
	defer batches.Put(b)
	for some := range slices.Chunk(items, batchSize) {
		b.hash(some)
		before := len(dst)
		dst = append(dst, make([]bool, len(some))...)
		if done, err := f.addBatch(b, dst[before:], budgets); err != nil {
			return dst[:before+done], err
		}
	}
	return dst, nil
}

// addBatch adds the hashed items, and returns how many it has answered.
func (f *Filter) addBatch(b *batch, added []bool, budgets []Budget) (done int, err error) {
	var room [batchSize]bool
	found := room[:len(added)]
	b.find(f.links[:len(f.links)-1], found, 0)
	for {
		absent := b.absent(found, done)
		rest := absent.Item[b.fill(f, absent, added):]
		if len(rest) == 0 {
			return len(added), nil
		}
		// The newest link is full. The filter grows at the first item that this link lacks too.
		done = int(rest[0])
		b.find(f.links[len(f.links)-1:], found, done)
		if absent = b.absent(found, done); len(absent.Item) == 0 {
			return len(added), nil
		}
		if err := f.grow(budgets); err != nil {
			return int(absent.Item[0]), err
		}
	}
}

func (b *batch) hash(items [][]byte) {
	starts, steps := b.starts[:len(items)], b.steps[:len(items)]
	for i := range starts {
		starts[i] = hashSeed
	}
	simd.Murmur64(starts, items)
	copy(steps, starts)
	simd.Murmur64(steps, items)
}

// absent returns the probes of the items, from the first on, that have not been found.
func (b *batch) absent(found []bool, first int) simd.Probes {
	n := 0
	for i := first; i < len(found); i++ {
		b.next[n], b.step[n], b.item[n] = b.starts[i], b.steps[i], uint64(i)
		if !found[i] {
			n++
		}
	}
	return simd.Probes{Next: b.next[:n], Step: b.step[:n], Item: b.item[:n]}
}

// find marks the items, from the first on, that one of the links holds. Each probe is made
// for all the items before the next, and half of those that the link lacks drop out each time.
func (b *batch) find(links []link, found []bool, first int) {
	for i := range slices.Backward(links) {
		l, p := &links[i], b.absent(found, first)
		left := l.hashes
		for ; left > 0 && len(p.Item) > fewItems; left-- {
			p.Sift(b.bits[:], &l.array, &l.modulus)
		}
		if left > 1 && l.array.OutgrowsCache() {
			for j := range p.Item {
				l.prefetch(Hash{p.Next[j], p.Step[j]}, left)
			}
		}
		for ; left > 0 && len(p.Item) > 0; left-- {
			p.Sift(b.bits[:], &l.array, &l.modulus)
		}
		for _, item := range p.Item {
			found[item] = true
		}
	}
}

// fill adds items to the newest link until it is full, and returns how many it got through.
// They go in one by one, since whether an item is new depends on those before it.
func (b *batch) fill(f *Filter, p simd.Probes, added []bool) (done int) {
	l := f.newest()
	for done < len(p.Item) && l.items < l.capacity {
		n := min(max(probesAhead/l.hashes, 1), len(p.Item)-done, l.capacity-l.items)
		some := simd.Probes{Next: p.Next[done:][:n], Step: p.Step[done:]}
		for probe := range l.hashes {
			some.Locate(b.bits[probe*n:], &l.array, &l.modulus)
		}
		for i, item := range p.Item[done:][:n] {
			added[item] = l.addLocated(&f.owner, b.bits[i:l.hashes*n], n)
		}
		done += n
	}
	return done
}
