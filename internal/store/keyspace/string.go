package keyspace

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// String returns the string that key holds, for reading until the next call of a
// method of tx. Clone it to keep it for longer.
func (tx *Tx) String(key Key) (s *bitmap.Bitmap, found bool, err error) {
	_, e, object := tx.find(key)
	s, err = tx.stringOf(e, object)
	return s, e.Exists(), err
}

// Bitmap is String for commands to which a missing key is an empty string.
func (tx *Tx) Bitmap(key Key) (*bitmap.Bitmap, error) {
	_, e, object := tx.find(key)
	return tx.stringOf(e, object)
}

// SourceBitmap is Bitmap that counts as a hit or a miss, even in a command that writes.
func (tx *Tx) SourceBitmap(key Key) (*bitmap.Bitmap, error) {
	was := tx.reading
	tx.reading = true
	_, e, object := tx.find(key)
	tx.reading = was
	return tx.stringOf(e, object)
}

func (tx *Tx) stringOf(e table.Entry, object value.Object) (*bitmap.Bitmap, error) {
	var flat []byte
	switch object := object.(type) {
	case str.String:
		return object.Bitmap, nil
	case *str.Lazy:
		return nil, object.Err()
	case str.HLL:
		tx.scratch = object.AppendBytes(tx.scratch[:0])
		flat = tx.scratch
	case nil:
		if e.Exists() {
			flat = e.Bytes()
		}
	default:
		return nil, ErrWrongType
	}
	tx.view.Wrap(flat)
	return &tx.view, nil
}

// EditBitmap returns the string that key holds, created or padded with zeros to at
// least minLen bytes, and whether that made it longer. It may be changed within its
// length until the next lookup. Call Changed if it grew or then does change.
func (tx *Tx) EditBitmap(key Key, minLen int) (s *bitmap.Bitmap, grew bool, err error) {
	t, e, object := tx.find(key)
	if s, err = tx.stringOf(e, object); err != nil {
		return nil, false, err
	}
	grew = s.Len() < minLen
	if _, long := object.(str.String); long || object == nil && e.Exists() && !grew {
		e, object = tx.editFound(t, e, key, object)
	} else {
		if !e.Exists() {
			tx.Notify(key, notify.New)
		}
		e = tx.put(key, tx.padded(e, s, max(minLen, s.Len())))
		object = e.Object()
	}
	if long, ok := object.(str.String); ok {
		tx.schedule(t, e, tx.Now()+repackAfter)
		if grew {
			long.Grow(minLen)
		}
		long.SetWriteTime(tx.Now())
		return long.Bitmap, grew, nil
	}
	tx.view.Wrap(e.Bytes())
	return &tx.view, grew, nil
}

// padded returns an item with the view's bytes that can be edited at the given length.
func (tx *Tx) padded(e table.Entry, view *bitmap.Bitmap, length int) (item Item) {
	if e.Exists() {
		item.Expiry = e.Expiry()
	}
	if length > table.MaxInline {
		item.Object = str.String{Bitmap: view.Clone()}
		return item
	}
	tx.scratch = append(view.AppendRange(tx.scratch[:0], 0, view.Len()), make([]byte, length-view.Len())...)
	item.Bytes, item.Growing = tx.scratch, true
	return item
}

// PutString is Put for a copy of p. Reserve its length first.
func (tx *Tx) PutString(key Key, p []byte, expiry int64) { tx.Put(key, stringItem(p, expiry)) }

// UpdateString is PutString for a change to the string that key may hold, rather
// than a new value: the key keeps its expiry, which is returned.
func (tx *Tx) UpdateString(key Key, p []byte) (expiry int64) {
	if _, e, _ := tx.find(key); e.Exists() {
		expiry = e.Expiry()
	} else {
		tx.Notify(key, notify.New)
	}
	tx.put(key, stringItem(p, expiry))
	return expiry
}

func stringItem(p []byte, expiry int64) Item {
	if len(p) > table.MaxInline {
		return Item{Object: str.String{Bitmap: bitmap.FromBytes(p)}, Expiry: expiry}
	}
	return Item{Bytes: p, Expiry: expiry}
}

// PutBitmap is Put for s, which now belongs to the keyspace.
func (tx *Tx) PutBitmap(key Key, s *bitmap.Bitmap) {
	if s.Len() > table.MaxInline {
		tx.Put(key, Item{Object: str.String{Bitmap: s}})
		return
	}
	tx.scratch = s.AppendRange(tx.scratch[:0], 0, s.Len())
	tx.Put(key, Item{Bytes: tx.scratch})
}

// Decimal spells n in bytes that are valid until the next call of a method of tx.
func (tx *Tx) Decimal(n int64) []byte {
	tx.scratch = strconv.AppendInt(tx.scratch[:0], n, 10)
	return tx.scratch
}
