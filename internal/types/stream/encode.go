package stream

import (
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
)

// An encoder writes a stream in one of its forms. Brackets mark what only the later forms have.
//
//	stream    nodes, length, last ID, [first ID, greatest deleted ID, entries added], groups, [dedup]
//	node      its base ID as a string of 16 bytes, and a listpack
//	listpack  live entries, deleted entries, and the node's data with a count after the names and each entry
//	group     name, last ID, [entries read], pending entries, consumers, [released IDs]
//	pending   ID, time, deliveries
//	consumer  name, time seen, [time active], pending IDs
//	dedup     seconds, size, producers, IDs added, duplicates
//	producer  name, and pairs of an idempotent ID and an entry's ID
//
// Each plural starts with its count.
type encoder struct {
	*codec.Encoder
	form codec.Tag
}

const rawIDLen = 16

func (e encoder) id(id ID) {
	e.Number(id.Millis)
	e.Number(id.Seq)
}

func (e encoder) rawID(id ID) {
	e.Raw(be.AppendUint64(be.AppendUint64(e.Digits[:0], id.Millis), id.Seq))
	e.Spill()
}

func (e encoder) name(called string) {
	e.Scratch = append(e.Scratch[:0], called...)
	e.String(e.Scratch)
	e.Spill()
}

func (e encoder) stream(s *Stream) {
	e.nodes(s)
	e.Length(s.length)
	e.id(s.LastID)
	if e.form >= formCounters {
		e.id(s.firstID)
		e.id(s.MaxDeletedID)
		e.Number(uint64(s.Added))
	}
	e.Length(s.groups.count)
	for called, g := range s.Groups {
		e.name(called)
		e.group(g)
	}
	if e.form >= formProducers {
		e.dedup(&s.dedup)
	}
}

// nodes leaves out those that trimming has emptied, which Redis would not load.
func (e encoder) nodes(s *Stream) {
	count := 0
	for _, n := range s.nodes.all {
		count += min(int(n.live), 1)
	}
	e.Length(count)
	for _, n := range s.nodes.all {
		if n.live == 0 {
			continue
		}
		e.Length(rawIDLen)
		e.rawID(n.base)
		if e.Scratch = n.appendListpack(e.Scratch[:0]); len(e.Scratch) > codec.MaxString {
			e.PlainString(e.Scratch)
		} else {
			e.String(e.Scratch)
		}
		if !e.Spill() {
			break
		}
	}
	if cap(e.Scratch) > codec.PieceLen { // the Encoder is kept for the next payload
		e.Scratch = nil
	}
}

func (n *node) appendListpack(dst []byte) []byte {
	size, start := n.listpackSize(), len(dst)
	dst = le.AppendUint16(le.AppendUint32(slices.Grow(dst, size), uint32(size)), 0)
	dst = appendPackedInt(appendPackedInt(dst, int(n.live)), n.len()-int(n.live))
	dst, total := appendPacked(dst, n.data.items[:n.starts.items[0]])
	dst, total = appendPackedInt(dst, 0), total+3
	for i, from := range n.starts.items {
		to, count := len(n.data.items), 0
		if i+1 < n.len() {
			to = int(n.starts.items[i+1])
		}
		dst, count = appendPacked(dst, n.data.items[from:to])
		dst, total = appendPackedInt(dst, count), total+count+1
	}
	le.PutUint16(dst[start+4:], uint16(min(total, math.MaxUint16)))
	return append(dst, 0xff)
}

func (e encoder) group(g *Group) {
	e.id(g.LastID)
	if e.form >= formCounters {
		e.Number(uint64(g.Read))
	}
	e.Length(g.pending.count)
	for id, p := range g.pending.all {
		e.rawID(id)
		e.Uint64(uint64(p.Time))
		e.Number(uint64(p.Count))
	}
	e.Length(g.consumers.count)
	for c := range g.Consumers {
		e.name(c.Name)
		e.Uint64(uint64(c.Seen))
		if e.form >= formActivity {
			e.Uint64(uint64(c.Active))
		}
		e.Length(c.pending.count)
		for id := range c.pending.all {
			e.rawID(id)
		}
	}
	if e.form >= formReleases {
		e.Length(g.released)
		for id, d := range g.Queue {
			if !d.Released {
				break
			}
			e.rawID(id)
		}
	}
}

func (e encoder) dedup(d *dedup) {
	e.Length(d.window.Seconds)
	e.Length(d.window.Size)
	e.Length(d.producers.count)
	for sender, p := range d.producers.all {
		e.name(string(sender))
		e.Length(p.records.count)
		for _, iid := range p.queue.all {
			e.name(string(*iid))
			e.id(p.records.get(*iid).id)
		}
	}
	e.Number(uint64(d.added))
	e.Number(uint64(d.duplicates))
}
