package rdb

import (
	"errors"
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
)

// ErrFooter reports a payload of an unknown version, or with the wrong checksum.
var ErrFooter = errors.New("wrong version or checksum")

const versionLen, checksumLen = 2, 8

var (
	encoders scratch.Pool[codec.Encoder]
	decoders scratch.Pool[codec.Decoder]
)

// WritePayload writes the value of item as DUMP returns it, in the oldest version that
// can hold it. The same object always gives the same bytes.
func WritePayload(w io.Writer, item table.Item) error { return writePayload(w, item, false) }

// WriteReplicaPayload is WritePayload for a replica that may be as old as Redis 7.0.
func WriteReplicaPayload(w io.Writer, item table.Item) error {
	return writePayload(w, item, true)
}

func writePayload(w io.Writer, item table.Item, forOldReplica bool) error {
	var survey Survey
	survey.Add(item.Object)
	format := survey.Portable()
	if forOldReplica {
		format = survey.ForOldReplica()
	}
	return encodePayload(w, item, format)
}

// WriteCompactPayload is WritePayload for another Bitloom. It leaves out the zeros of a sparse
// bitmap, and spends no time on compression.
func WriteCompactPayload(w io.Writer, item table.Item) error {
	var survey Survey
	survey.Add(item.Object)
	return encodePayload(w, item, codec.Format{Version: survey.Portable().Version, Compact: true})
}

func encodePayload(w io.Writer, item table.Item, format codec.Format) error {
	e := encoders.Get()
	defer encoders.Put(e)
	e.StartPayload(w, format)
	e.SetCompression(!format.Compact)
	finishValue(e, beginValue(e, item.Object), &item)
	e.Uint16(uint16(e.Format.Version))
	return e.Finish()
}

// ReadPayload returns the value in a payload of DUMP. Its Bytes may alias the payload.
func ReadPayload(payload []byte, o Options) (item table.Item, err error) {
	body, version, err := openPayload(payload)
	if err != nil {
		return item, err
	}
	d := decoders.Get()
	d.FromBytes(body)
	d.Settings, d.Admit, d.Version = o.Settings, o.Admit, version
	defer func() {
		if item.Object == nil {
			d.Text = nil // the item may be using it
		}
		d.Reset()
		decoders.Put(d)
	}()
	if !d.Check(decodeItem(d, d.Byte(), &item), "empty collection") {
		return table.Item{}, fmt.Errorf("at offset %d: %w", d.Offset(), d.Err())
	}
	return item, nil
}

// openPayload checks the footer, and returns what comes before it.
func openPayload(payload []byte) (body []byte, version int, err error) {
	end := len(payload) - versionLen - checksumLen
	if end < 0 {
		return nil, 0, ErrFooter
	}
	version, stored := int(le.Uint16(payload[end:])), le.Uint64(payload[end+versionLen:])
	if !knownVersion(version) || stored != 0 && stored != simd.CRC64(0, payload[:end+versionLen]) {
		return nil, 0, ErrFooter
	}
	return payload[:end], version, nil
}
