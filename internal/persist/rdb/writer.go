package rdb

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A Writer writes a file. It buffers, and keeps its first error.
type Writer struct{ e encoder }

// NewWriter starts a file with the given auxiliary fields.
func NewWriter(w io.Writer, f Format, aux map[string]string) *Writer {
	writer := &Writer{encoder{out: w, format: f}}
	e := &writer.e
	e.buffer = fmt.Appendf(make([]byte, 0, bufferLen+pieceLen), "%s%04d", redisMagic, f.Version)
	for _, name := range slices.Sorted(maps.Keys(aux)) {
		e.byte(opAux)
		e.string([]byte(name))
		e.string([]byte(aux[name]))
	}
	return writer
}

// SetCompression is the setting rdbcompression, which is on at first. Long strings of
// nearly all zeros or ones are compressed regardless.
func (w *Writer) SetCompression(on bool) { w.e.packer.skewedOnly = !on }

// SelectDB starts a database with about so many keys, of which so many expire.
func (w *Writer) SelectDB(db, keys, expiring int) {
	w.e.byte(opSelect)
	w.e.length(db)
	w.e.byte(opResize)
	w.e.length(keys)
	w.e.length(expiring)
}

// Write adds a key. It only reads the item's object, but forces a Lazy.
func (w *Writer) Write(key []byte, item table.Item) error {
	e := &w.e
	if item.Expiry != 0 {
		e.byte(opExpiryMillis)
		e.uint64(uint64(item.Expiry))
	}
	e.item(item, func(kind byte) {
		e.byte(kind)
		e.string(key)
	})
	e.spill()
	return e.err
}

// Close ends the file and flushes it. It does not close the underlying writer.
func (w *Writer) Close() error {
	w.e.byte(opEnd)
	return w.e.finish()
}

// item writes a value, once it has told begin the type.
func (e *encoder) item(item table.Item, begin func(kind byte)) {
	e.untried = 0
	switch o := item.Object.(type) {
	case nil:
		begin(typeString)
		e.string(item.Bytes)
	case value.String, *value.Lazy:
		if b := bitmapOf(o); e.format.Compact && isSparse(b) {
			begin(typeModule)
			e.compactBitmap(b)
		} else {
			begin(typeString)
			e.bitmap(b)
		}
	case value.HLL:
		begin(typeString)
		e.scratch = o.AppendBytes(e.scratch[:0])
		e.string(e.scratch)
	case *list.List:
		begin(typeList)
		e.list(o)
	case *zset.Set:
		begin(typeZset)
		e.zset(o)
	case value.Dict:
		begin(typeModule)
		e.dict(o.Dict)
	case value.Bloom:
		begin(typeModule)
		e.bloom(o.Filter)
	case value.Cuckoo:
		begin(typeModule)
		e.cuckoo(o.Filter)
	case value.CountMin:
		begin(typeModule)
		e.countMin(o.Sketch)
	case value.TopK:
		begin(typeModule)
		e.topK(o.Sketch)
	default:
		if c, ok := collection.Open(o); ok {
			e.collection(&c, begin)
		} else {
			e.fail(unsupported("%T", o))
		}
	}
}
