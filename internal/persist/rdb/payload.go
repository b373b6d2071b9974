package rdb

import (
	"errors"
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// ErrFooter reports a payload of an unknown version, or with the wrong checksum.
var ErrFooter = errors.New("wrong version or checksum")

const versionLen, checksumLen = 2, 8

var (
	encoders scratch.Pool[encoder]
	decoders scratch.Pool[decoder]
)

// WritePayload writes the value of item as DUMP returns it, in the oldest version that
// can hold it. The same object always gives the same bytes.
func WritePayload(w io.Writer, item table.Item) error {
	var survey Survey
	survey.Add(item.Object)
	e := encoders.Get()
	defer encoders.Put(e)
	e.out, e.format, e.crc, e.err = w, survey.Portable(), 0, nil
	// Until it is nearly empty, a Bloom filter is slow to compress and shrinks little.
	_, e.packer.skewedOnly = item.Object.(value.Bloom)
	e.item(item, e.byte)
	e.buffer = le.AppendUint16(e.buffer, uint16(e.format.Version))
	err := e.finish()
	e.out = nil
	return err
}

// ReadPayload returns the value in a payload of DUMP. Its Bytes may alias the payload.
func ReadPayload(payload []byte, o Options) (item table.Item, err error) {
	end := len(payload) - versionLen - checksumLen
	if end < 0 {
		return item, ErrFooter
	}
	version, stored := int(le.Uint16(payload[end:])), le.Uint64(payload[end+versionLen:])
	if !knownVersion(version) || stored != 0 && stored != simd.CRC64(0, payload[:end+versionLen]) {
		return item, ErrFooter
	}
	d := decoders.Get()
	d.buffer, d.Options, d.version = payload[:end], o, version
	defer func() { d.recycle(item.Object == nil) }()
	if !d.check(d.item(d.byte(), &item), "empty collection") {
		return table.Item{}, fmt.Errorf("at offset %d: %w", d.offset(), d.err)
	}
	return item, nil
}

// recycle keeps only the window, and room for strings that is small and has not been given away.
func (d *decoder) recycle(textInUse bool) {
	if textInUse || cap(d.text) > pieceLen {
		d.text = nil
	}
	if cap(d.field) > pieceLen {
		d.field = nil
	}
	*d = decoder{window: d.window, text: d.text, field: d.field}
	decoders.Put(d)
}
