package importer

import (
	"encoding/binary"
	"iter"
)

const (
	// batchSize is about how many bytes are gathered before they are sent. It leaves dozens
	// of ids for each command even if rows come in no order and name thousands of keys.
	batchSize = 4 << 20
	// groupSize is what a group costs beyond its key and ids.
	groupSize = 256
	// commandIDs keeps each command short, so that the server's other clients do not wait.
	commandIDs = 1000
)

// A batch gathers the ids of many rows by key.
type batch struct {
	groups []*group
	byName map[string]*group // by what the key's name is made of
	size   int
}

func newBatch() *batch { return &batch{byName: map[string]*group{}} }

// A group is some ids for one key.
type group struct {
	key string
	hll bool
	ids idList
}

// An idList has ids end to end, each after its length in two bytes.
type idList []byte

func (l idList) with(id string) idList {
	return append(binary.LittleEndian.AppendUint16(l, uint16(len(id))), id...)
}

// chunks yields the ids for one command at a time.
func (l idList) chunks() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for rest := string(l); rest != ""; {
			chunk := make([]string, 0, min(commandIDs, len(rest)/16+1))
			for rest != "" && len(chunk) < commandIDs {
				end := 2 + (int(rest[0]) | int(rest[1])<<8)
				chunk, rest = append(chunk, rest[2:end]), rest[end:]
			}
			if !yield(chunk) {
				return
			}
		}
	}
}

// command points at the ids, because putting a string itself into an interface allocates.
func command(ids []string, head ...any) []any {
	words := append(make([]any, 0, len(head)+len(ids)), head...)
	for i := range ids {
		words = append(words, &ids[i])
	}
	return words
}
