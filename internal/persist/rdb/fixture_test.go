package rdb

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/cmsketch"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/stream"
	"github.com/bitloom/bitloom/internal/types/tdigestsketch"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/bloom"
	"github.com/bitloom/bitloom/pkg/cuckoo"
	"github.com/bitloom/bitloom/pkg/hll"
)

const farOff = 4102444800000

var defaults = Options{Settings: config.Default()}

// A dataset maps keys to items. Outside database 0, a key starts with "3/" or the like.
type dataset map[string]table.Item

func (s dataset) described() map[string]string {
	descriptions := map[string]string{}
	for key, item := range s {
		descriptions[key] = describe(item)
	}
	return descriptions
}

// describe returns the same text for items that no command can tell apart.
func describe(item table.Item) string {
	kind, contents := value.TypeName(item.Object), item.Bytes
	switch o := item.Object.(type) {
	case str.String, *str.Lazy:
		b := str.BitmapOf(o)
		if b.Len() > 1<<24 {
			contents = fmt.Append(nil, b.Len(), setBits(b))
		} else {
			contents = b.AppendRange(nil, 0, b.Len())
		}
	case str.HLL:
		contents = o.AppendBytes(nil)
	case bloomfilter.Value:
		contents = pagedtest.Dump(o.Filter)
	case cuckoofilter.Value:
		contents = pagedtest.Dump(o.Filter)
	case cmsketch.Value, topksketch.Value, iddict.Value, *list.List, *tdigestsketch.Value:
		var payload bytes.Buffer
		_ = WritePayload(&payload, item) // a buffer never fails
		contents = payload.Bytes()
	case *zset.Set:
		contents = []byte(listZset(item))
	case *stream.Stream:
		contents = fmt.Append(nil, Digest(item, 0), o.Added, o.MaxDeletedID)
	case nil:
	default: // a hash or a set
		var entries []string
		c, _ := collection.Open(o)
		for e := range c.All {
			entries = append(entries, fmt.Sprintf("%s=%s@%d", e.Name.Bytes(new(collection.Digits)), e.Value, e.Expiry))
		}
		contents = fmt.Append(nil, slices.Sorted(slices.Values(entries)))
	}
	return fmt.Sprintf("%s until %d: %.100q %x", kind, item.Expiry, contents, sha256.Sum256(contents))
}

func setBits(b *bitmap.Bitmap) (offsets []int) {
	for at := b.Find(true, 0, 8*b.Len()); at >= 0; at = b.Find(true, at+1, 8*b.Len()) {
		offsets = append(offsets, at)
	}
	return offsets
}

func text(s string) table.Item {
	if len(s) <= table.MaxInline {
		return table.Item{Bytes: []byte(s)}
	}
	return table.Item{Object: str.String{Bitmap: bitmap.FromBytes([]byte(s))}}
}

func bits(offsets ...uint32) table.Item {
	b := new(bitmap.Bitmap)
	for _, offset := range offsets {
		b.Set(offset, true)
	}
	return table.Item{Object: str.String{Bitmap: b}}
}

// collect takes words of the form name, name=value or name=value@expiry.
func collect(kind collection.Kind, words string) table.Item {
	c := collection.New(kind)
	for word := range strings.FieldsSeq(words) {
		name, rest, _ := strings.Cut(word, "=")
		contents, time, _ := strings.Cut(rest, "@")
		expiry, _ := strconv.ParseInt(time, 10, 64)
		entry := collection.Entry{Name: collection.Text([]byte(name)), Value: []byte(contents), Expiry: expiry}
		c.Put(entry, collection.Limits{Entries: 128, Length: 64, Integers: 512})
	}
	return table.Item{Object: c.Object()}
}

func hash(words string) table.Item { return collect(collection.Hash, words) }
func set(words string) table.Item  { return collect(collection.Set, words) }

func numbered(format string, n int) string {
	var words strings.Builder
	for i := range n {
		fmt.Fprintf(&words, format+" ", i)
	}
	return words.String()
}

func noise(seed byte, n int) string {
	p := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(p)
	return string(p)
}

// patchwork joins stretches of every texture, with ends that fall anywhere in a chunk.
func patchwork(r *rand.Rand, patches, longest int) table.Item {
	var all []byte
	for range patches {
		patch := make([]byte, 1+r.IntN(longest))
		switch r.IntN(7) {
		case 0:
			copy(patch, noise(byte(r.Uint32()), len(patch)))
		case 1:
			patch = bytes.Repeat([]byte{0xff}, len(patch))
		case 2:
			copy(patch, numbered("user:%d", len(patch)/6))
		case 3:
			for range len(patch) >> r.IntN(12) {
				patch[r.IntN(len(patch))] |= 1 << r.IntN(8)
			}
		}
		all = append(all, patch...)
	}
	return text(string(all))
}

func filters(tb testing.TB, capacity, items int) (b, c table.Item) {
	tb.Helper()
	bf, err := bloom.New(capacity, 0.01)
	require.NoError(tb, err)
	cf, err := cuckoo.New(capacity, cuckoo.Expansion(2))
	require.NoError(tb, err)
	for i := range items {
		_, err := bf.Add(pagedtest.Item(i))
		require.NoError(tb, err)
		require.NoError(tb, cf.Add(pagedtest.Item(i)))
	}
	return table.Item{Object: bloomfilter.Value{Filter: bf}}, table.Item{Object: cuckoofilter.Value{Filter: cf}}
}

// smallValues has a short value of every kind.
func smallValues(tb testing.TB) dataset {
	tb.Helper()
	sketch := hll.New()
	sketch.Add([]byte("alice"))
	s := dataset{
		"": text(""), "-129": text("-129"), "70000": text("2147483648"), "padded": text("007"), "3/other": text("-0"),
		"expiring": {Bytes: []byte("1"), Expiry: farOff}, "words": text(strings.Repeat("the quick brown fox ", 30)),
		"sparse": bits(3, 70_000, 70_001, 300_000), "hll": {Object: str.HLL{Sketch: sketch}},
		"hash": hash("a=1 b= 12=xyz"), "timed": hash("a=1@4102444800005 b=2 c=3@4102444800000"),
		"integers": set("1 -70000 77000000000000001"), "set": set("a 1"),
	}
	s["bloom"], s["cuckoo"] = filters(tb, 8, 30)
	return s
}

func allValues(tb testing.TB) dataset {
	tb.Helper()
	s := smallValues(tb)
	longest := bits(0, 1<<32-1)
	str.BitmapOf(longest.Object).SetField(1<<32-1, 64, 1<<63|1)
	lazy := str.NewLazy(0, func() *bitmap.Bitmap { return str.BitmapOf(bits(1 << 20).Object) })
	maps.Copy(s, dataset{
		"longest": longest, "lazy": {Object: lazy}, "zeros": text(string(make([]byte, 2<<20+1))),
		strings.Repeat("long key", 2000): text(noise(1, 300_000)),
		"large hash":                     hash(numbered("%d=v@4102444800000", 300) + numbered("90000000%d=w", 300) + "long=" + strings.Repeat("x", 70_000)),
		"large set":                      set(numbered("%d", 600) + numbered("m%d", 10)),
	})
	s["empty bloom"], s["empty cuckoo"] = filters(tb, 1_000_000, 10)
	s["full bloom"], s["full cuckoo"] = filters(tb, 70_000, 150_000)
	r := seeded.Rand(tb)
	for i := range 40 {
		s["patchwork"+strconv.Itoa(i)] = patchwork(r, 1+r.IntN(12), 1<<(3+i%15))
	}
	return s
}

func (s dataset) format() codec.Format {
	var survey Survey
	for _, item := range s {
		survey.Add(item.Object)
	}
	return survey.Portable()
}

func (s dataset) file(tb testing.TB, compact bool, adjust ...func(*Writer)) []byte {
	tb.Helper()
	var file bytes.Buffer
	w := NewWriter(&file, codec.Format{Version: s.format().Version, Compact: compact}, map[string]string{"redis-bits": "64"})
	for _, apply := range adjust {
		apply(w)
	}
	selected := -1
	for _, name := range slices.Sorted(maps.Keys(s)) {
		db, key := 0, name
		if number, rest, found := strings.Cut(name, "/"); found {
			db, key = int(number[0]-'0'), rest
		}
		if db != selected {
			w.SelectDB(db, len(s), 0)
			selected = db
		}
		require.NoError(tb, w.Write([]byte(key), s[name]))
	}
	require.NoError(tb, w.Close())
	return file.Bytes()
}

// keep is a visitor.
func (s dataset) keep(e Entry) error {
	key := string(e.Key)
	if e.DB != 0 {
		key = fmt.Sprintf("%d/%s", e.DB, key)
	}
	e.Item.Bytes = bytes.Clone(e.Item.Bytes)
	s[key] = e.Item
	return nil
}

func ignore(Entry) error { return nil }

func load(tb testing.TB, file []byte) dataset {
	tb.Helper()
	s := dataset{}
	consumed, err := Read(bytes.NewReader(file), defaults, s.keep)
	require.NoError(tb, err)
	require.EqualValues(tb, len(file), consumed)
	return s
}

func readError(file string) error {
	_, err := Read(strings.NewReader(file), defaults, ignore)
	return err
}

func testdata(tb testing.TB, name string) []byte {
	tb.Helper()
	file, err := os.ReadFile("testdata/" + name + ".rdb")
	require.NoError(tb, err)
	return file
}

// fileOf and payloadOf frame their contents with a zero for a checksum.
func fileOf(records string) string { return "REDIS0017" + records + "\xff" + string(make([]byte, 8)) }
func payloadOf(body string) []byte { return payloadIn(newestVersion, body) }

func payloadIn(version uint16, body string) []byte {
	return append(le.AppendUint16([]byte(body), version), make([]byte, checksumLen)...)
}
