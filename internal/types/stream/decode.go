package stream

import (
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A decoder reads what an encoder writes, and trusts none of it.
type decoder struct {
	*codec.Decoder
	form     codec.Tag
	s        *Stream
	elements []byte // of the current listpack
}

func decode(in *codec.Decoder, form codec.Tag) value.Object {
	s := New(DefaultWindow)
	d := decoder{Decoder: in, form: form, s: s}
	d.repeat(d.node)
	d.Check(d.Number() == uint64(s.length), "a stream's length is not that of its nodes")
	s.firstID, s.LastID, s.Added = s.firstIn(Everything), d.id(), int64(s.length)
	d.Check(!s.LastID.Before(s.TopID()), "a stream has an entry after its last ID")
	if form >= formCounters {
		d.id() // the first ID follows from the entries
		s.MaxDeletedID, s.Added = d.id(), max(d.counter(), s.Added)
	}
	d.repeat(d.group)
	if form >= formProducers {
		d.dedup()
	}
	return s
}

// repeat reads a count, and calls read as often for as long as there is memory.
func (d *decoder) repeat(read func()) {
	for n := d.Number(); n > 0 && d.Reserve(d.s.Size()); n-- {
		read()
	}
}

// counter reads a count that Redis lets grow past the limit of its own commands.
func (d *decoder) counter() int64 { return int64(min(d.Number(), math.MaxInt64)) }

func (d *decoder) id() ID { return ID{d.Number(), d.Number()} }

func (d *decoder) rawID() ID { return idOf(d.Take(rawIDLen)) }

func idOf(raw []byte) ID { return ID{be.Uint64(raw), be.Uint64(raw[8:])} }

// name reads a string that the stream will keep a copy of.
func (d *decoder) name(room *[]byte) []byte {
	called := d.String(room)
	d.Reserve(d.s.Size() + len(called))
	return called
}

func (d *decoder) node() {
	raw := d.View(&d.Field)
	if !d.Check(len(raw) == rawIDLen, "a stream's node has no ID") {
		return
	}
	n := node{base: idOf(raw)}
	listpack := d.Gather(d.StringHeader(math.MaxInt32), &d.Text)
	if !d.Reserve(d.s.Size() + 2*len(listpack)) {
		return
	}
	d.elements = slices.Grow(d.elements[:0], len(listpack))
	sound := codec.Listpack(listpack, func(text []byte) { d.elements = appendText(d.elements, text) })
	if !d.Check(sound && n.load(&d.s.ledger, d.elements), codec.BadPacked) {
		return
	}
	if n.live == 0 {
		d.s.bytes -= n.size()
		return
	}
	if d.Check(d.s.nodes.count == 0 || d.s.TopID().Before(n.base), "a stream's nodes are out of order") {
		d.s.dropTombstones(n.base)
		d.s.nodes.insert(&d.s.ledger, n.base, n)
		d.s.length += int(n.live)
	}
}

// An elementReader takes elements whose number and kinds are not to be trusted. Once it is broken it reads zeros.
type elementReader struct {
	rest   []byte
	broken bool
}

func (r *elementReader) take(count int64) []byte {
	all := r.rest
	for ; count > 0 && len(r.rest) > 0; count-- {
		size, _ := measure(r.rest)
		r.rest = r.rest[size:]
	}
	r.broken = r.broken || count != 0
	return all[:len(all)-len(r.rest)]
}

func (r *elementReader) int() (n int64) {
	if element := r.take(1); !r.broken {
		if _, textAt := measure(element); textAt == 0 {
			n, _ = cutInt(element)
			return n
		}
	}
	r.broken = true
	return 0
}

// load fills an empty node from the elements of a listpack, and reports whether they were sound.
func (n *node) load(l *ledger, elements []byte) bool {
	r := elementReader{rest: elements}
	live, dead, shared := r.int(), r.int(), r.int()
	names := r.take(shared)
	if r.int() != 0 || r.broken {
		return false
	}
	n.data.grow(l, len(elements)+1+3*maxIntElement)
	n.extend(append(appendInt(n.data.items, shared), names...))
	base, seen := n.base, int64(0)
	for ; len(r.rest) > 0; seen++ {
		flags, id := r.int(), ID{base.Millis + uint64(r.int()), base.Seq + uint64(r.int())}
		fields, count := r.rest, shared
		if flags&sharesNames == 0 {
			count = 1 + 2*min(max(r.int(), -1), math.MaxInt32)
			r.take(count - 1)
		} else {
			r.take(count)
		}
		fields = fields[:len(fields)-len(r.rest)]
		if r.int() != 3+count || r.broken || flags&^(deleted|sharesNames) != 0 || !n.admits(l, id) {
			return false
		}
		n.extend(append(n.beginEntry(l, byte(flags), id, len(fields)), fields...))
	}
	n.data.reallocate(l, len(n.data.items))
	n.starts.reallocate(l, n.len())
	return live == int64(n.live) && dead == seen-live
}

// admits reports whether an entry may come next. After XSETID, Redis adds entries behind deleted ones with
// greater IDs. Those are dropped here.
func (n *node) admits(l *ledger, id ID) bool {
	if id == (ID{}) {
		return false
	}
	kept := n.len()
	for kept > 0 && !n.id(kept-1).Before(id) {
		if kept--; !n.isDeleted(kept) {
			return false
		}
	}
	n.truncate(l, kept)
	if n.len() == 0 && id.Before(n.base) {
		n.base = id
	}
	return true
}

func (d *decoder) group() {
	called, lastID := d.name(&d.Field), d.id()
	read := d.s.addedUpTo(lastID)
	if d.form >= formCounters {
		read = max(int64(d.Number()), Unknown)
	}
	if !d.Check(d.s.Group(called) == nil, "a stream has two groups of one name") {
		return
	}
	g, l := d.s.AddGroup(called, lastID, read), &d.s.ledger

	// Entries are queued in the order of their IDs, which is nearly that of their times and so fills the pages.
	d.repeat(func() {
		id := d.rawID()
		g.turns++
		p := pending{Delivery{Time: int64(d.Uint64()), Count: d.counter()}, g.turns}
		if d.Check(g.pending.count == 0 || g.PendingRange().Last.Before(id), "a group's pending entries are out of order") {
			g.pending.insert(l, id, p)
			g.queue.insert(l, p.turn(), id)
		}
	})
	owned := 0
	d.repeat(func() { owned += d.consumer(g) })
	if d.form >= formReleases {
		d.repeat(func() {
			if id, p := d.unclaimed(g); p != nil {
				g.queue.remove(l, p.turn())
				g.turns++
				*p = pending{Delivery{Count: p.Count, Released: true}, g.turns}
				g.queue.insert(l, p.turn(), id)
				g.released++
			}
		})
	}
	d.Check(owned+g.released == g.pending.count, "a pending entry has no consumer")
}

// unclaimed reads the ID of a pending entry that has no consumer yet. It fails and returns nil for any other.
func (d *decoder) unclaimed(g GroupEditor) (ID, *pending) {
	id := d.rawID()
	p := g.pending.edit(&d.s.ledger, id)
	free := p != nil && !p.Released
	if free { // a consumer's name may be empty
		c := g.consumers.get(name(p.Consumer))
		free = c == nil || c.pending.get(id) == nil
	}
	if !d.Check(free, "an entry is not pending, or has two consumers") {
		return id, nil
	}
	return id, p
}

// consumer returns the number of its pending entries.
func (d *decoder) consumer(g GroupEditor) int {
	called := d.name(&d.Field)
	if !d.Check(g.Consumer(called) == nil, "a group has two consumers of one name") {
		return 0
	}
	c, _ := g.Join(called, int64(d.Uint64()))
	if c.Active = c.Seen; d.form >= formActivity {
		c.Active = int64(d.Uint64())
	}
	d.repeat(func() {
		if id, p := d.unclaimed(g); p != nil {
			p.Consumer = c.Name
			c.pending.insert(&d.s.ledger, id, struct{}{})
		}
	})
	return c.pending.count
}

func (d *decoder) dedup() {
	window := Window{d.AtMost(d.Number(), MaxWindow.Seconds, "a stream's IDMP-DURATION"), d.AtMost(d.Number(), MaxWindow.Size, "a stream's IDMP-MAXSIZE")}
	d.Check(window.Seconds > 0 && window.Size > 0, "a stream remembers no idempotent IDs")
	d.s.SetWindow(window)
	d.repeat(func() {
		sender := d.name(&d.Field)
		d.repeat(func() {
			if iid, id := d.name(&d.Text), d.id(); d.OK() {
				d.s.Remember(sender, iid, id)
			}
		})
	})
	d.s.dedup.added, d.s.dedup.duplicates = int64(d.Number()), int64(d.Number())
}
