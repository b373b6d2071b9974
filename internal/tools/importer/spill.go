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

type extent struct{ offset, length int64 }

func newSpill() (*spill, error) {
	file, err := cli.TempFile()
	return &spill{file: file, keys: map[string]spilledKey{}}, err
}

func (s *spill) add(b *batch) error {
	joined := make([]byte, 0, b.size)
	for _, g := range b.groups {
		s.keys[g.key] = spilledKey{g.hll, append(s.keys[g.key].extents, extent{s.size, int64(len(g.ids))})}
		joined, s.size = append(joined, g.ids...), s.size+int64(len(g.ids))
	}
	_, err := s.file.Write(joined)
	return err
}

// each visits a key's ids, as many at a time as one command takes.
func (s *spill) each(key string, visit func(ids []string) error) error {
	var list idList
	extents := s.keys[key].extents
	for i, e := range extents {
		list = append(list, make([]byte, e.length)...)
		if _, err := s.file.ReadAt(list[len(list)-int(e.length):], e.offset); err != nil {
			return err
		}
		if len(list) < batchSize && i < len(extents)-1 {
			continue
		}
		for ids := range list.chunks() {
			if err := visit(ids); err != nil {
				return err
			}
		}
		list = list[:0]
	}
	return nil
}
