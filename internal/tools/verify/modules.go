package verify

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/topksketch"
)

// listWhole lists a value that is one piece. Its size keeps large ones from arriving all at once.
func listWhole(read func(s *server, key string, size int64, f *fact)) lister {
	whole := &aspect{name: called("the value"), read: oneByOne(func(s *server, p *piece, f *fact) {
		s.ask(func(size any) { read(s, p.key.name, number(size), f) }, "MEMORY", "USAGE", p.key.name)
	})}
	return func(_ *server, _ string, _ uint64, found func(uint64, ...place)) { found(0, place{aspect: whole}) }
}

func readBloom(s *server, key string, size int64, f *fact) {
	// Each link's bits per item follow from its error rate, but for rounding in the last bit.
	const chainLen, linkLen, bitsPerItemAt = 20, 53, 32
	s.ask(func(reply any) {
		header := []byte(text(at(reply, 1)))
		for link := chainLen; link+linkLen <= len(header); link += linkLen {
			clear(header[link+bitsPerItemAt:][:8])
		}
		sum := xxh3.New()
		_, _ = sum.Write(header) // a hash never fails
		readChunks(s, "BF.SCANDUMP", key, number(at(reply, 0)), size, sum, f)
	}, "BF.SCANDUMP", key, 0)
}

// readCuckoo starts with CF.INFO, because an empty filter dumps as nothing.
func readCuckoo(s *server, key string, size int64, f *fact) {
	s.ask(func(reply any) {
		sum := xxh3.New()
		for field := range slices.Chunk(items(reply), 2) {
			if field[0] != "Size" { // which is the server's own memory
				_, _ = fmt.Fprintln(sum, field...)
			}
		}
		readChunks(s, "CF.SCANDUMP", key, 0, size, sum, f)
	}, "CF.INFO", key)
}

// readChunks adds the rest of a filter to a sum, wherever the server cuts it.
func readChunks(s *server, scan, key string, iterator, size int64, sum *xxh3.Hasher, f *fact) {
	s.askLarge(size, func(reply any) {
		_, _ = sum.WriteString(text(at(reply, 1)))
		if next := number(at(reply, 0)); next != 0 {
			readChunks(s, scan, key, next, size, sum, f)
		} else {
			f.value = spell(sum.Sum128())
		}
	}, scan, key, iterator)
}

var payloadOptions = rdb.Options{Settings: config.Default()}

// readDump decodes a DUMP before it takes its digest, because each server compresses in its own way.
func readDump(digestOf func(table.Item) string) func(s *server, key string, size int64, f *fact) {
	return func(s *server, key string, size int64, f *fact) {
		s.askLarge(size, func(payload any) {
			if payload == nil {
				return
			}
			if item, err := rdb.ReadPayload([]byte(text(payload)), payloadOptions); err != nil {
				*f = fact{value: "its DUMP cannot be read: " + err.Error(), unreadable: true}
			} else {
				f.value = digestOf(item)
			}
		}, "DUMP", key)
	}
}

func digestItem(item table.Item) string { return strconv.FormatUint(rdb.Digest(item, 0), 16) }

// digestTopK leaves out the state of the generator, which RedisBloom does not keep.
func digestTopK(item table.Item) string {
	sketch, ok := item.Object.(topksketch.Value)
	if !ok { // the key has been replaced since its type was read
		return digestItem(item)
	}
	layout, cells, sum := sketch.Layout(), sketch.Storage(), xxh3.New()
	_, _ = fmt.Fprintln(sum, layout.Shape, layout.Heap)
	for offset := 0; cells.Len(offset) > 0; {
		n, _ := sum.Write(cells.View(offset, cells.Len(offset)))
		offset += n
	}
	return spell(sum.Sum128())
}
