package rdb

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
)

// WriteLibraries adds the sources of function libraries. They come before any database.
func (w *Writer) WriteLibraries(sources []string) { encodeLibraries(&w.e, sources) }

func encodeLibraries(e *codec.Encoder, sources []string) {
	for _, source := range sources {
		e.Byte(opFunction)
		e.BeginValue()
		e.String([]byte(source))
		e.Spill()
	}
}

// LibrariesPayload returns the sources as FUNCTION DUMP does, in a version that Redis 7.0 reads.
func LibrariesPayload(sources []string) []byte {
	var payload bytes.Buffer
	var e codec.Encoder
	e.StartPayload(&payload, codec.Format{Version: redis7Version})
	encodeLibraries(&e, sources)
	e.Uint16(redis7Version)
	_ = e.Finish() // a buffer never fails
	return payload.Bytes()
}

// ReadLibraries gives o.Library each source in a payload of FUNCTION DUMP.
func ReadLibraries(payload []byte, o Options) error {
	body, _, err := openPayload(payload)
	if err != nil {
		return err
	}
	d := codec.Decoder{Admit: o.Admit}
	for d.FromBytes(body); d.OK() && d.Buffered() > 0; {
		if op := d.Byte(); d.Check(op == opFunction || op == opDraftFunction, "given type is not a function") {
			decodeLibrary(&d, op, o.Library)
		}
	}
	return d.Err()
}

func decodeLibrary(d *codec.Decoder, op byte, visit func(source []byte) error) {
	if op == opDraftFunction {
		d.Fail(codec.Unsupported("function from a release candidate of Redis 7.0"))
	}
	d.BeginValue()
	if source := d.String(&d.Text); d.OK() && visit != nil {
		d.Fail(visit(source))
	}
}
