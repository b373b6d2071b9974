package importer

import (
	"os"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// A spill keeps batches in a temporary file, so that the ids of one key can be read without the others.
type spill struct {
	file *os.File
	size int64
	keys map[string]spilledKey
}

type spilledKey struct {
	hll     bool
	extents []extent
}

type extent struct {
	part   int
	offset int64
	length int
}

func newSpill() (*spill, error) {
	file, err := cli.TempFile()
	return &spill{file: file, keys: map[string]spilledKey{}}, err
}

func (s *spill) add(b *batch) error {
	joined := make([]byte, 0, b.size)
	for _, g := range b.groups {
		start := len(joined)
		for ids := range b.chunks(g) {
			for _, id := range ids {
				joined = appendCounted(joined, id)
			}
		}
		added := extent{g.part, s.size + int64(start), len(joined) - start}
		s.keys[g.key] = spilledKey{g.hll, append(s.keys[g.key].extents, added)}
	}
	s.size += int64(len(joined))
	_, err := s.file.Write(joined)
	return err
}

// each visits the ids of one part of a key, as many at a time as one command takes.
func (s *spill) each(key string, part int, visit func(ids []string) error) error {
	var ids []string
	for _, e := range s.keys[key].extents {
		if e.part != part {
			continue
		}
		stored := make([]byte, e.length)
		if _, err := s.file.ReadAt(stored, e.offset); err != nil {
			return err
		}
		for list := string(stored); list != ""; {
			if len(ids) == commandIDs {
				if err := visit(ids); err != nil {
					return err
				}
				ids = ids[:0]
			}
			var id string
			id, list = cutCounted(list)
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return visit(ids)
}
