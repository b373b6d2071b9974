package importer

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

const (
	// batchSize is about how many bytes are gathered before they are sent. It leaves dozens
	// of ids for each command even if rows come in no order and name thousands of keys.
	batchSize = 4 << 20
	// groupSize is what a group costs beyond its key and ids, and memberSize what an id costs in each group.
	groupSize, memberSize = 256, 8
	// commandIDs keeps each command short, so that the server's other clients do not wait.
	commandIDs = 1000
)

// A batch gathers the ids of many rows by key.
type batch struct {
	text   strings.Builder // the ids, end to end
	groups []*group
	byName map[string]*group // by what the key's name is made of
	size   int
}

// A group is some ids for one part of a key.
type group struct {
	key  string // with any placeholder of the part
	part int
	hll  bool
	ids  []span
}

// A span is where an id lies in a batch's text.
type span struct{ start, end uint32 }

func newBatch() *batch {
	b := &batch{byName: map[string]*group{}}
	b.text.Grow(batchSize)
	return b
}

func (b *batch) keep(id string) span {
	start := b.text.Len()
	b.text.WriteString(id)
	b.size += len(id)
	return span{uint32(start), uint32(b.text.Len())}
}

// chunks yields a group's ids for one command at a time.
func (b *batch) chunks(g *group) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		text := b.text.String()
		for spans := range slices.Chunk(g.ids, commandIDs) {
			ids := make([]string, len(spans))
			for i, s := range spans {
				ids[i] = text[s.start:s.end]
			}
			if !yield(ids) {
				return
			}
		}
	}
}

// appendCounted appends text after its length in two bytes.
func appendCounted(dst []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint16(dst, uint16(len(text))), text...)
}

// cutCounted undoes appendCounted.
func cutCounted(list string) (text, rest string) {
	end := 2 + (int(list[0]) | int(list[1])<<8)
	return list[2:end], list[end:]
}
