package rdb

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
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

// SetIdle says for how many seconds the next key has not been written.
func (w *Writer) SetIdle(seconds int64) {
	w.e.Byte(opIdle)
	w.e.Number(uint64(max(seconds, 0)))
}

// Write adds a key. It only reads the item's object, but forces a Lazy.
func (w *Writer) Write(key []byte, item table.Item) error {
	e := &w.e
	if item.Expiry != 0 {
		e.Byte(opExpiryMillis)
		e.Uint64(uint64(item.Expiry))
	}
	form := beginValue(e, item.Object)
	e.String(key)
	finishValue(e, form, &item)
	e.Spill()
	return e.Err()
}

// Close ends the file and flushes it. It does not close the underlying writer.
func (w *Writer) Close() error {
	w.e.Byte(opEnd)
	return w.e.Finish()
}
