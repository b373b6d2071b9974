package rdb

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/internal/types/cmsketch"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/list"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// A Writer writes a file. It buffers, and keeps its first error.
type Writer struct{ e codec.Encoder }

// NewWriter starts a file with the given auxiliary fields.
func NewWriter(w io.Writer, f codec.Format, aux map[string]string) *Writer {
	writer := new(Writer)
	e := &writer.e
	e.StartFile(w, f)
	e.Raw(fmt.Appendf(nil, "%s%04d", redisMagic, f.Version))
	for _, name := range slices.Sorted(maps.Keys(aux)) {
		e.Byte(opAux)
		e.String([]byte(name))
		e.String([]byte(aux[name]))
	}
	return writer
}

// SetCompression is the setting rdbcompression, which is on at first. Long strings of
// nearly all zeros or ones are compressed regardless.
func (w *Writer) SetCompression(on bool) { w.e.SetCompression(on) }

// SelectDB starts a database with about so many keys, of which so many expire.
func (w *Writer) SelectDB(db, keys, expiring int) {
	w.e.Byte(opSelect)
	w.e.Length(db)
	w.e.Byte(opResize)
	w.e.Length(keys)
	w.e.Length(expiring)
}

// Write adds a key. It only reads the item's object, but forces a Lazy.
func (w *Writer) Write(key []byte, item table.Item) error {
	e := &w.e
	if item.Expiry != 0 {
		e.Byte(opExpiryMillis)
		e.Uint64(uint64(item.Expiry))
	}
	encodeItem(e, item, func(kind byte) {
		e.Byte(kind)
		e.String(key)
	})
	e.Spill()
	return e.Err()
}

// Close ends the file and flushes it. It does not close the underlying writer.
func (w *Writer) Close() error {
	w.e.Byte(opEnd)
	return w.e.Finish()
}

// encodeItem writes a value, once it has told begin the type.
func encodeItem(e *codec.Encoder, item table.Item, begin func(kind byte)) {
	e.BeginValue()
	switch o := item.Object.(type) {
	case nil:
		begin(str.TypeString)
		e.String(item.Bytes)
	case str.String, *str.Lazy:
		if b := bitmapOf(o); e.Format.Compact && str.IsSparse(b) {
			begin(codec.TypeModule)
			str.EncodeCompact(e, b)
		} else {
			begin(str.TypeString)
			e.Bitmap(b)
		}
	case str.HLL:
		begin(str.TypeString)
		e.Scratch = o.AppendBytes(e.Scratch[:0])
		e.String(e.Scratch)
	case *list.List:
		begin(list.TypeList)
		list.EncodeList(e, o)
	case *zset.Set:
		begin(zset.TypeZset)
		zset.EncodeZset(e, o)
	case iddict.Value:
		begin(codec.TypeModule)
		iddict.EncodeDict(e, o.Dict)
	case bloomfilter.Value:
		begin(codec.TypeModule)
		bloomfilter.EncodeBloom(e, o.Filter)
	case cuckoofilter.Value:
		begin(codec.TypeModule)
		cuckoofilter.EncodeCuckoo(e, o.Filter)
	case cmsketch.Value:
		begin(codec.TypeModule)
		cmsketch.EncodeCountMin(e, o.Sketch)
	case topksketch.Value:
		begin(codec.TypeModule)
		topksketch.EncodeTopK(e, o.Sketch)
	default:
		if c, ok := collection.Open(o); ok {
			collection.EncodeCollection(e, &c, begin)
		} else {
			e.Fail(codec.Unsupported("%T", o))
		}
	}
}
